package ledger

import (
	"testing"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

// The ledger first reads the transcript when the session is on its second account.
func TestRequestsBeforeALoginStayWithTheirAccount(t *testing.T) {
	for name, between := range map[string]*usage.Query{
		"the next payload has a reply": nil,
		"a prompt's hook comes first":  {Event: &usage.Event{Name: "UserPromptSubmit", SessionID: "s-a"}},
		"the session is resumed":       {Event: &usage.Event{Name: "SessionStart", SessionID: "s-a"}, Resumed: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			redraw := func(at, replies int, used float64, resets int) {
				r.Now = minute(at)
				status := usage.ParseStatus([]byte(testkit.Payload("s-a", replies, testkit.Figure{Key: "five_hour", Used: used, ResetsAt: minute(resets)})))
				r.must(r.store().Record(usage.Query{Status: &status}))
			}
			r.login(".claude", "first")
			redraw(1, 1, 90, 100)
			redraw(2, 2, 95, 100)
			r.login(".claude", "the second")
			if r.Now = minute(4); between != nil {
				r.must(r.store().Record(*between))
			}
			redraw(5, 3, 1, 200)
			redraw(6, 4, 2, 200)
			r.transcript("a", reply("m1", "a", 1, 1), reply("m2", "a", 2, 2), reply("m3", "a", 5, 40), reply("m4", "a", 6, 80))
			r.expect(Query{}, outputs, "a=120")
			r.login(".claude", "first")
			r.expect(Query{}, outputs, "a=3")
		})
	}
}
