package report

import (
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/cmd/internal/view/scope"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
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
	windows := []window{{Window: usage.Window{Reading: usage.Reading{Key: usage.FiveHour, Used: 103, ResetsAt: now}, RanOutAt: now.Add(-time.Hour)}}}
	for width := 1; width <= 200; width++ {
		blank := func() *page.Page { return &page.Page{Look: theme.New("default", width%2 == 0, true), Width: width} }
		v := view{blank(), &scope.Scope{Env: env, Query: ledger.Query{By: ledger.ByProject, Limit: usage.SevenDay}, Snapshot: usage.Snapshot{Now: now}}, table}
		out := v.draw() + historyTable(blank(), windows, weeks{usage.FiveHour: {{Monday: now, Dollars: 0.5, Before: 1}}}, now)
		for line := range strings.Lines(out) {
			if text.Width(strings.TrimSuffix(line, "\n")) > width {
				t.Fatalf("at %d columns: %q", width, line)
			}
		}
		if width >= 20 && (strings.Count(out, "41.5") != 2 || !strings.Contains(out, "/api") || !strings.Contains(out, "103%")) {
			t.Fatalf("at %d columns a figure or the end of the name is lost:\n%s", width, out)
		}
	}
}
