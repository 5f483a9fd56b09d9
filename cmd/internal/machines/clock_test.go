package machines

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

func (b *box) clockTrouble() string {
	var all strings.Builder
	for _, m := range b.sync().Machines {
		all.WriteString(m.ClockTrouble(b.Now))
	}
	return all.String()
}

// Two machines see a figure climb from 10 to 50 in turns.
func TestAWrongClockNeverAddsPoints(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		off, step time.Duration
		prompt    bool   // whether they sync after each reading, or only at the end
		want      string // A file waits for one step, which hides that much of the error.
	}{
		{-time.Hour, 2 * time.Minute, true, "at least 58m behind"},
		{-time.Hour, 2 * time.Minute, false, "seemed to differ"},
		{-time.Hour, 10 * time.Minute, false, "seemed to differ"},
		{time.Hour, 10 * time.Minute, true, "at least 50m ahead"},
		{time.Hour, 10 * time.Minute, false, "ahead"},
		{4 * time.Minute, 2 * time.Minute, true, "at least 2m ahead"},
		{0, 2 * time.Minute, false, ""},
	} {
		t.Run(fmt.Sprint(c.off, c.step, c.prompt), func(t *testing.T) {
			dir := t.TempDir()
			laptop, remote := newBox(t, "laptop", dir), newBox(t, "remote", dir)
			for i := range 11 {
				laptop.Now = laptop.Now.Add(c.step)
				remote.Now = laptop.Now.Add(c.off)
				b := []*box{laptop, remote}[i%2]
				if b.redraw("s", float64(10+4*i), twoDays); c.prompt {
					b.sync()
				}
			}
			remote.sync()
			if got := laptop.clockTrouble(); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
				t.Errorf("the trouble is %q, want %q", got, c.want)
			}
			if laptop.wantPoints(40); laptop.week().Used != 50 {
				t.Errorf("the week is %v", laptop.week())
			}
			// The other machine has not seen the ends of the climb itself.
			remote.sync()
			if got := remote.table(ledger.ByMachine).Total.Points; got < 32 || got > 40.001 {
				t.Errorf("the other machine counts %g points", got)
			}
			laptop.Now = laptop.Now.Add(clockReach + time.Minute)
			if got := laptop.clockTrouble(); got != "" {
				t.Errorf("a day later, the trouble is still %q", got)
			}
		})
	}
}

func TestAReadingFromAClockThatIsAheadCountsAtOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	laptop, remote := newBox(t, "laptop", dir), newBox(t, "remote", dir)
	laptop.redraw("s", 10, twoDays)
	laptop.Now, remote.Now = laptop.Now.Add(time.Minute), laptop.Now.Add(5*time.Minute)
	remote.redraw("s", 50, twoDays)
	remote.sync()
	laptop.sync()
	if laptop.wantPoints(40); laptop.week().Used != 50 {
		t.Errorf("the week is %v", laptop.week())
	}
}

func TestReadingsWaitWhileThisClockIsDaysBehind(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	laptop, remote := newBox(t, "laptop", dir), newBox(t, "remote", dir)
	remote.read(30)
	remote.sync()
	laptop.Now = laptop.Now.AddDate(-1, 0, 0)
	if got := laptop.clockTrouble(); !strings.Contains(got, "ahead") || laptop.history() != nil {
		t.Errorf("the trouble is %q, and the history %v", got, laptop.history())
	}
	laptop.Now = remote.Now
	if got := laptop.clockTrouble(); got != "" || laptop.week().Used != 30 {
		t.Errorf("the trouble is %q, and the week %v", got, laptop.week())
	}
}

func TestAnEarlyResetOnAnotherMachineIsNoWrongClock(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	laptop, remote := newBox(t, "laptop", dir), newBox(t, "remote", dir)
	for _, used := range []float64{70, 80} {
		laptop.read(used)
	}
	remote.Now = laptop.Now.Add(time.Hour)
	for _, used := range []float64{8, 15} {
		remote.read(used)
	}
	laptop.Now = remote.Now
	syncAll(laptop, remote)
	for _, b := range []*box{laptop, remote} {
		if b.wantPoints(17); b.clockTrouble() != "" || b.week().Used != 15 {
			t.Errorf("%s has the trouble %q and the week %v", b.cfg.Sync.Machine, b.clockTrouble(), b.week())
		}
	}
}

func TestReadingsMeetTheLimitsOfAReply(t *testing.T) {
	t.Parallel()
	b, now := newBox(t, "laptop", t.TempDir()), testkit.Noon()
	b.read(10)
	for n := range 3 {
		flood := readings(
			usage.Reading{Key: usage.FiveHour, Used: 99, At: now, ResetsAt: now.Add(twoDays)},
			usage.Reading{Key: usage.Key("seven_day_" + strings.Repeat("x", 25)), At: now},
		)
		for i := range 2000 {
			flood = append(flood, usage.Reading{Key: usage.Key(fmt.Sprintf("seven_day_m%d_%d", n, i)), Used: 1, At: now})
		}
		b.put(fmt.Sprintf("another-machine/%d.jsonl.gz", n), File{Header: Header{Machine: "another-machine"}, Accounts: []Account{{b.store().Account.Key, "", flood}}})
		b.sync()
	}
	all, err := b.store().Readings()
	must(t, err)
	if limits := b.store().Read(usage.Query{}).Limits; len(limits) != 1+maxCaps || len(all) != 1+maxCaps {
		t.Errorf("there are %d limits, and %d readings in the history", len(limits), len(all))
	}
}
