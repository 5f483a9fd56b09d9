package demodata

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/tui"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

func TestGoldenScreens(t *testing.T) {
	d := New(testkit.Noon(), "24h")
	draw := func(name string, look theme.Look, width, height int) {
		var screens []string
		for view := tui.NowView; view <= tui.AccountsView; view++ {
			screens = append(screens, tui.Frame(d, look, view, width, height)+"\n")
		}
		testkit.Golden(t, name, strings.Join(screens, "\n"))
	}
	for _, size := range [][2]int{{28, 12}, {28, 46}, {36, 46}, {80, 24}, {160, 45}} {
		draw(fmt.Sprintf("%dx%d", size[0], size[1]), theme.Look{}, size[0], size[1])
	}
	draw("ascii", theme.Look{ASCII: true}, 36, 46)
	draw("colors", theme.New("default", false, true), 36, 46)
}

func TestDemoAddsUpOnAnyDay(t *testing.T) {
	for day := range 9 {
		zone := time.FixedZone("", (day-4)*9000)
		d := New(testkit.Noon().AddDate(0, day, day).In(zone), "24h")
		live := d.Live("")
		if l, _ := live.Snapshot.Binding(); l.Used != 80 || l.Zone != pace.Orange || live.Gate.Next.Verdict != "ask" || live.Work[0].Agents != 3 {
			t.Errorf("day %d: %v; the gate would %s, with %d running", day, l, live.Gate.Next.Verdict, live.Work[0].Agents)
		}
		for _, key := range []usage.Key{usage.FiveHour, usage.SevenDay} {
			l, _ := live.Snapshot.Limit(key)
			b := d.Spend(live).Limits[key]
			for _, list := range [][]tuidata.Share{b.Projects, b.Sessions, b.Models, b.Agents} {
				sum := 0.0
				for _, share := range list {
					sum += math.Abs(*share.Points)
				}
				if math.Abs(sum-l.Used) > 1e-6 {
					t.Errorf("day %d: rows of %g points for %v", day, sum, l)
				}
			}
		}
	}
}
