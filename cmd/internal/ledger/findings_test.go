package ledger

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/usage"
)

// turn is a request of the session "a", on Opus 5.6 unless it names a model. That
// lists a million tokens at $8 written, $0.20 read and $20 of output.
type turn struct {
	at, written, read, output int
	model                     string
}

func (u turn) line(id string) string {
	return fmt.Sprintf(`{"type":"assistant","timestamp":%q,"cwd":"a","sessionId":"s","message":{"id":%q,"model":%q,"usage":{`+
		`"cache_creation_input_tokens":%d,"cache_creation":{"ephemeral_1h_input_tokens":%[4]d},"cache_read_input_tokens":%d,"output_tokens":%d}}}`+"\n",
		minute(u.at).Format(time.RFC3339), id, cmp.Or(u.model, "claude-opus-5-6"), u.written, u.read, u.output)
}

func turns(prefix string, list ...turn) (lines []string) {
	for i, u := range list {
		lines = append(lines, u.line(fmt.Sprint(prefix, i)))
	}
	return lines
}

func (r *rig) findings(q Query) (found Findings) {
	r.t.Helper()
	q.Limit = usage.FiveHour
	r.must(r.ledger().Read(func(v *View) { found = v.Findings(q) }))
	return found
}

func (f Findings) of(kind Kind) Finding {
	if i := slices.IndexFunc(f.List, func(one Finding) bool { return one.Kind == kind }); i >= 0 {
		return f.List[i]
	}
	return Finding{}
}

func TestEachCauseIsFoundAtTheSizeThatWasPlanted(t *testing.T) {
	const sonnet, haiku = "claude-sonnet-5-6", "claude-haiku-4-5"
	opening := turn{at: 1, written: 50_000}
	grown := turn{at: 2, written: 150_000, read: 50_000}
	for name, c := range map[string]struct {
		main, agent  []turn
		since        int
		kind         Kind
		cost, saving float64
		requests     int64
		part         string
	}{
		"a long context": {
			main: []turn{opening, grown, {at: 3, read: 200_000}, {at: 4, read: 200_000}}, kind: LongContext, cost: 0.04, saving: 0.04, requests: 2,
		},
		"a context at the line": {main: []turn{{at: 1, written: 100_000}, {at: 2, read: 100_000}}, kind: LongContext},
		"a break": {
			main: []turn{opening, grown, {at: 63, written: 201_000}}, kind: CacheRebuild, cost: 1.56, saving: 1.17, requests: 1, part: AfterBreak,
		},
		"a break that began before the range": {
			main: []turn{opening, grown, {at: 63, written: 201_000}}, since: 30, kind: CacheRebuild, cost: 1.56, saving: 1.17, requests: 1, part: AfterBreak,
		},
		"a switch of model": {
			main: []turn{opening, grown, {at: 3, written: 200_000, model: sonnet}}, kind: CacheRebuild, cost: 0.78, saving: 0.585, requests: 1, part: AfterSwitch,
		},
		"a prefix lost within the cache's hour": {
			main: []turn{opening, grown, {at: 61, written: 180_000, read: 20_000}}, kind: CacheRebuild, cost: 1.404, saving: 1.404, requests: 1, part: NoReason,
		},
		"a loss too small to count": {main: []turn{opening, grown, {at: 3, written: 9000, read: 191_000}}, kind: CacheRebuild},
		"an agent beside its parent": {
			main: []turn{opening, {at: 3, read: 50_000}}, agent: []turn{{at: 2, written: 30_000, model: haiku}}, kind: CacheRebuild,
		},
		"an opening": {main: []turn{opening, grown, {at: 3, read: 200_000}}, kind: OpeningContext, cost: 0.42, saving: 0.252, requests: 3},
		"an opening before the range": {
			main: []turn{opening, grown, {at: 3, read: 200_000}}, since: 3, kind: OpeningContext, cost: 0.01, saving: 0.006, requests: 1,
		},
		"agents": {
			main: []turn{opening}, agent: []turn{{at: 2, output: 10_000}, {at: 3, output: 40_000}}, kind: Agents, cost: 1, saving: 0.5, requests: 2, part: "Explore",
		},
		"no agents":           {main: []turn{opening}, kind: Agents},
		"a dearer model":      {main: []turn{{at: 1, output: 100_000}}, kind: Model, cost: 1, saving: 1, requests: 1, part: "opus"},
		"the dearest model":   {main: []turn{{at: 1, output: 100_000, model: "claude-mythos-5-2"}}, kind: Model, cost: 2, saving: 2, requests: 1, part: "mythos"},
		"the cheapest model":  {main: []turn{{at: 1, output: 100_000, model: haiku}}, kind: Model},
		"a model, not Claude": {main: []turn{{at: 1, written: 50_000, model: "glm-5"}}, kind: OpeningContext},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.transcript("s", turns("main", c.main...)...)
			r.agent("x", "Explore", turns("agent", c.agent...)...)
			// The limit rises by 10 points for each dollar.
			r.read(0, 0, 200)
			r.read(100, 10*r.report(Query{}).Total.Cost, 200)
			f := r.findings(Query{Since: minute(c.since)}).of(c.kind)
			var part string
			if len(f.Parts) > 0 {
				part = f.Parts[0].Key
			}
			got := []float64{f.Cost, f.Points / 10, f.Saving.Cost, f.Saving.Points / 10}
			same := func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }
			if !slices.EqualFunc(got, []float64{c.cost, c.cost, c.saving, c.saving}, same) || f.Requests != c.requests || part != c.part {
				t.Errorf("got dollars and points %v in %d requests of %q", got, f.Requests, part)
			}
		})
	}
}

func TestAgentsAreGroupedByTheReplyThatStartedThem(t *testing.T) {
	r := newRig(t)
	call := func(id string, at int, calls ...string) string {
		var blocks []string
		for _, call := range calls {
			blocks = append(blocks, `{"type":"tool_use","id":"`+call+`","name":"Agent","input":{}}`)
		}
		return strings.Replace(turn{at: at, output: 1}.line(id), `"usage"`, `"content":[`+strings.Join(blocks, ",")+`],"usage"`, 1)
	}
	r.transcript("s", call("m1", 1, "toolu_1", "toolu_2", "toolu_3"), call("m2", 5, "toolu_4"))
	for i := 1; i <= 4; i++ {
		r.transcript(fmt.Sprint("s/subagents/agent-", i), turn{at: 6, output: 50_000}.line(fmt.Sprint("a", i)))
		r.Write(fmt.Sprintf(".claude/projects/p/s/subagents/agent-%d.meta.json", i), fmt.Sprintf(`{"agentType":"Explore","toolUseId":"toolu_%d"}`, i))
	}
	var got []string
	for _, fanOut := range r.findings(Query{}).of(Agents).FanOuts {
		got = append(got, fmt.Sprintf("%d for $%.0f", fanOut.Conversations, fanOut.Cost))
	}
	if want := []string{"3 for $3", "1 for $1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
