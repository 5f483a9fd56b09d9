package report

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/cmd/internal/view/scope"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/testkit/sim"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

func TestNoCellStartsAFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-home-dev": "'-home-dev", "@x": "'@x", "\t=1": "' =1", "\r=1": "'=1", "＝1": "'＝1", "/a=b": "/a=b", "": "",
	} {
		if got := inert(cell); got != want {
			t.Errorf("%q: got %q, want %q", cell, got, want)
		}
	}
}

func TestTablesFitEveryWidth(t *testing.T) {
	now, env := testkit.Noon(), testkit.NewMachine(t).Env()
	row := ledger.Row{Key: "/home/dev/" + strings.Repeat("予算管理/", 9) + "api", First: now, Requests: 1234567, Output: 9e9, Cost: 12345, Weight: 12345, Points: 41.5}
	total := row
	total.Key, total.First = "total", time.Time{}
	table := ledger.Table{Rows: []ledger.Row{row}, Total: total, UnpricedModels: []string{strings.Repeat("long-model-", 20)}}
	windows := []window{{Window: quota.Window{Reading: usage.Reading{Key: usage.FiveHour, Used: 103, ResetsAt: now}, RanOutAt: now.Add(-time.Hour)}}}
	for width := 1; width <= 200; width++ {
		blank := func() *page.Page { return &page.Page{Look: theme.New("default", width%2 == 0, true), Width: width} }
		v := view{blank(), &scope.Scope{Env: env, Query: ledger.Query{By: ledger.ByProject, Limit: usage.SevenDay}, Snapshot: usage.Snapshot{Now: now}}, table}
		out := v.draw() + historyTable(blank(), windows, weeks{usage.FiveHour: {{Monday: now, Dollars: 0.5, Before: 1}}}, "24h", now)
		for row := range strings.Lines(out) {
			if text.Width(strings.TrimSuffix(row, "\n")) > width {
				t.Fatalf("at %d columns: %q", width, row)
			}
		}
		if width >= 20 && (strings.Count(out, "41.5") != 2 || !strings.Contains(out, "/api") || !strings.Contains(out, "103%")) {
			t.Fatalf("at %d columns a figure or the end of the name is lost:\n%s", width, out)
		}
	}
}

func TestHistorySaysWhenAPointBuysLess(t *testing.T) {
	m := testkit.NewMachine(t)
	w := sim.New(sim.Options{Charges: sim.Charges{ChangeAt: m.Now.AddDate(0, 0, -9), Change: 2}, Days: 25, End: m.Now, Alone: true})
	history := func(format string) string {
		m.Out.Reset()
		if err := History(m.Env(), config.Default(), format); err != nil {
			t.Fatal(err)
		}
		return m.Out.String()
	}
	err := errors.Join(w.Write(filepath.Join(m.Home, ".claude"), ""), state.Append(usage.Open(m.Env(), config.Default()).Dir().History(), w.Readings...))
	if err != nil {
		t.Fatal(err)
	}
	// The limit halves in the middle of the third week.
	if out := history("table"); len(regexp.MustCompile(`A point buys (4[89]|5[012])% less than before the week of Dec 14`).FindAllString(out, -1)) != 2 {
		t.Errorf("got:\n%s", out)
	}
	got := gjson.Get(history("json"), `weeks.#(limit=="seven_day")#.[week,changed]|@ugly`).Raw
	if want := `[["2026-11-30",false],["2026-12-07",false],["2026-12-14",true]`; !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want it to start with %s", got, want)
	}
}
