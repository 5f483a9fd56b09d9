package ledger

import (
	"flag"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// meterLog names a log of a real weekly meter, which is not part of the project. A
// row is a time, a reading and, after each "|", the list dollars so far of one model:
//
//	# time used | Fable5.2 cw5m cw1h read out | Opus5.5 cw5m read out
//	16:02:37 2|0 5.185 .902 3.332|11.151 1.134 .323
//	16:07:17 3|=|18.714 1.938 .542
//
// The last comment names the columns, "=" repeats a model's figures, and hours go on past 24.
var meterLog = flag.String("meter", "", "the `file` with a real meter's log, for TestRealMeter")

// A loggedRise is a reading, with each model's tokens since the reading before.
type loggedRise struct {
	usage.Reading
	tokens  map[string]profile.Tokens
	dollars float64
}

func readMeterLog(r *rig) (rises []loggedRise) {
	data, err := os.ReadFile(*meterLog)
	r.must(err)
	number := func(s string) float64 {
		n, err := strconv.ParseFloat(s, 64)
		r.must(err)
		return n
	}
	var columns []string
	sums := map[string]float64{}
	r.cfg.Prices = map[string]config.Price{}
	for row := range strings.Lines(string(data)) {
		cells := strings.Split(strings.TrimSpace(row), "|")
		if strings.HasPrefix(row, "#") {
			columns = cells
			continue
		}
		var hour, minute, second time.Duration
		rise := loggedRise{Reading: usage.Reading{Key: usage.SevenDay, ResetsAt: r.Now.AddDate(0, 0, 7)}, tokens: map[string]profile.Tokens{}}
		_, err := fmt.Sscanf(cells[0], "%d:%d:%d %g", &hour, &minute, &second, &rise.Used)
		r.must(err)
		rise.At = r.Now.Add(hour*time.Hour + minute*time.Minute + second*time.Second)
		for i := 1; i < len(cells); i++ {
			names := strings.Fields(columns[i])
			version := strings.IndexAny(names[0], "0123456789")
			id := "claude-" + strings.ToLower(names[0][:version]) + "-" + strings.ReplaceAll(names[0][version:], ".", "-")
			// A rise's tokens are put into one request, which must not get the price of a long prompt.
			p := priceOf(id, nil).short
			r.cfg.Prices[id] = config.Price{Input: &p[input], CacheWrite5m: &p[cacheWrite5m], CacheWrite1h: &p[cacheWrite1h], CacheRead: &p[cacheRead], Output: &p[output]}
			var tokens [kinds]int64
			for j, figure := range strings.Fields(strings.TrimPrefix(cells[i], "=")) {
				kind := map[string]int{"cw5m": cacheWrite5m, "cw1h": cacheWrite1h, "read": cacheRead, "out": output}[names[j+1]]
				dollars := number(figure) - sums[id+names[j+1]]
				sums[id+names[j+1]], rise.dollars, tokens[kind] = number(figure), rise.dollars+dollars, int64(1e6*dollars/p[kind])
			}
			rise.tokens[id] = profile.Tokens{CacheWrite5m: tokens[cacheWrite5m], CacheWrite1h: tokens[cacheWrite1h], CacheRead: tokens[cacheRead], Output: tokens[output]}
		}
		rises = append(rises, rise)
	}
	return rises
}

// TestRealMeter plays the log as transcripts and readings. After each reading, the
// profile predicts the next five points from their tokens.
func TestRealMeter(t *testing.T) {
	if *meterLog == "" {
		t.Skip("-meter names no log")
	}
	const ahead, most = 5, 12
	r := newRig(t)
	rises := readMeterLog(r)
	var learned, listed, spent float64
	var count int
	for i, rise := range rises {
		var rows []string
		for id, n := range rise.tokens {
			rows = append(rows, fmt.Sprintf(`{"type":"assistant","timestamp":%q,"sessionId":"s","message":{"id":"%d-%s","model":%[3]q,"usage":{`+
				`"cache_creation_input_tokens":%d,"cache_creation":{"ephemeral_1h_input_tokens":%d},"cache_read_input_tokens":%d,"output_tokens":%d}}}`+"\n",
				rise.At.Add(-time.Minute).Format(time.RFC3339), i, id, n.CacheWrite5m+n.CacheWrite1h, n.CacheWrite1h, n.CacheRead, n.Output))
		}
		r.Now, spent = rise.At, spent+rise.dollars
		r.transcript(strconv.Itoa(i), rows...)
		r.must(state.Append(r.store().Dir().History(), rise.Reading))
		r.report(Query{})
		r.must(r.ledger().Update())

		p := profile.Load(r.store())
		var predicted, dollars, points float64
		for _, next := range rises[i+1:] {
			if points >= ahead {
				break
			}
			for id, tokens := range next.tokens {
				more, _ := p.Points(usage.SevenDay, id, tokens)
				predicted += more
			}
			dollars, points = dollars+next.dollars, next.Used-rise.Used
		}
		if predicted > 0 && points >= ahead {
			t.Logf("from %2.0f%%: %.1f points were predicted, and %v came", rise.Used, predicted, points)
			learned, listed, count = learned+math.Abs(predicted/points-1), listed+math.Abs(dollars*rise.Used/spent/points-1), count+1
		}
	}
	learned, listed = 100*learned/float64(count), 100*listed/float64(count)
	t.Logf("the mean error of %d predictions is %.1f%%, and by list price %.1f%%", count, learned, listed)
	if !(learned <= most) {
		t.Errorf("want at most %d%%", most)
	}
}
