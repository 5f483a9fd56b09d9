package quota

import (
	"fmt"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/state"
)

func manyCaps(at time.Time) (caps []Reading) {
	for i := range 2000 {
		caps = append(caps, Reading{Key: Key(fmt.Sprint(capPrefix, "m", i)), Used: 1, At: at, Source: FromEndpoint, Machine: "laptop"})
	}
	return caps
}

func TestOtherMachinesCannotAddMoreLimitsThanAReplyHas(t *testing.T) {
	for name, flood := range map[string]func(*world) error{
		"imported": func(w *world) error { return w.store().Import(manyCaps(w.Now)) },
		"stored by an earlier release": func(w *world) error {
			saved := w.store().read()
			saved.Limits = append(saved.Limits, manyCaps(w.Now)...)
			return state.Write(w.store().Dir().Readings(), saved)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.redraw("a", 1, 20)
			if err := flood(w); err != nil {
				t.Fatal(err)
			}
			snap := w.figures()
			if own, _ := find(snap.Limits, FiveHour); len(snap.Limits) != maxLimits || own.Used != 20 {
				t.Errorf("there are %d limits, and the 5-hour one is %v", len(snap.Limits), own)
			}
			w.later(SevenDay.Length() + time.Minute)
			if left := w.figures().Limits; len(left) > 0 {
				t.Errorf("after a week, %d limits are left", len(left))
			}
		})
	}
}
