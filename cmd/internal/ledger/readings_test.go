package ledger

import (
	"fmt"
	"math"
	"testing"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

func TestReadingsDatedAheadAddNoPoints(t *testing.T) {
	for _, ahead := range []int{120, 24 * 60} {
		for _, updateEachTime := range []bool{false, true} {
			r := newRig(t)
			for i := range 31 {
				at := i - 40
				r.transcript(fmt.Sprint(i), reply(fmt.Sprint("m", i), "a", at, 100))
				if i == 10 || i == 11 {
					at += ahead
				}
				r.read(at, float64(2*i), 200)
				if updateEachTime && i >= 10 && i <= 12 {
					r.report(Query{})
				}
			}
			if got := r.report(Query{}).Total.Points; math.Abs(got-60) > 1e-6 {
				t.Errorf("%d minutes ahead, updating each time %v: %g points, want 60", ahead, updateEachTime, got)
			}
		}
	}
}

func TestASecondAccountsReadingsAddNoPoints(t *testing.T) {
	r := newRig(t)
	r.transcript("a", reply("m1", "a", -20, 100))
	r.read(-30, 10, 200)
	r.read(-16, 95, 260) // before it was known to be a second account's
	r.must(state.Append(r.store().Dir().History(), usage.Reading{Key: usage.FiveHour, Used: 96, ResetsAt: minute(260), At: minute(-15), SecondAccount: true}))
	r.read(-10, 14, 200)
	r.expect(Query{}, points, "a=4")
}

func TestAResetThatMovesAddsNoPoints(t *testing.T) {
	const day = 24 * 60
	for _, moved := range []int{day, -day} {
		r := newRig(t)
		r.transcript("a", reply("m1", "a", -25, 100), reply("m2", "a", -20, 100), reply("m3", "a", -15, 100))
		for i, used := range []float64{60, 63, 64, 66} {
			resets := 3 * day
			if used > 63 {
				resets += moved
			}
			r.must(state.Append(r.store().Dir().History(), usage.Reading{Key: usage.SevenDay, Used: used, At: minute(5*i - 28), ResetsAt: minute(resets)}))
		}
		report, err := r.ledger().Report(Query{Limit: usage.SevenDay, By: ByWindow})
		r.must(err)
		if len(report.Rows) != 1 || math.Abs(report.Total.Points-6) > 1e-6 {
			t.Errorf("moved by %d minutes: %g points in %d windows, want 6 in one", moved, report.Total.Points, len(report.Rows))
		}
	}
}
