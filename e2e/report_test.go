//go:build e2e

package e2e

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

func TestReportAndGateLearnFromRealTranscripts(t *testing.T) {
	t.Parallel()
	const agents = 5
	a := newAccount(t)
	s := a.Start()
	a.reply(s, 2, 5)
	a.API.On("FAN-OUT", lab.Call(slices.Repeat([]lab.Tool{lab.Agent("count the files")}, agents)...))
	s.Say("FAN-OUT")
	report := func() gjson.Result {
		return gjson.Parse(a.Glidepath("report", "--by", "agent", "--limit", "five_hour", "--format", "json"))
	}
	a.Eventually("the agents' replies", func() bool { return report().Get(`rows.#(key=="general-purpose").requests`).Int() == agents })
	a.API.Await("<task-notification>")
	s.AwaitIdle()
	a.reply(s, 12, 6)
	s.Quit()

	got := report()
	each := got.Get(`rows.#(key=="general-purpose").points`).Num / agents
	if math.Abs(got.Get("total.points").Num-10) > 1e-6 || got.Get("rows.#").Int() != 2 || each <= 0 {
		t.Errorf("want 10 points, shared by main and general-purpose; got %s", got.Raw)
	}

	a.Setenv("GLIDEPATH_NOW", time.Now().Add(10*time.Minute).Format(time.RFC3339))
	a.Glidepath("refresh")
	if explained := a.Glidepath("explain", "--model", "opus"); !strings.Contains(explained, "learned from 5 agents") {
		t.Errorf("want a learned cost of %.2f points; got\n%s", each, explained)
	}
}
