package quota

import (
	"fmt"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage/config"
)

// A world is a machine on which sessions redraw and the endpoint replies. Each
// step opens the store anew, as each process does.
type world struct {
	*testkit.Machine
	t           *testing.T
	resetsAt    time.Time // of the 5-hour window that sessions report
	transcripts map[string]string
}

func newWorld(t *testing.T) *world {
	return &world{testkit.NewMachine(t), t, testkit.Noon().Add(140 * time.Minute), map[string]string{}}
}

func (w *world) store() *Store { return Open(w.Env(), config.Default()) }

func (w *world) later(d time.Duration) { w.Now = w.Now.Add(d) }

func (w *world) figures() Figures { return w.store().Figures(Query{Passive: true}) }

func (w *world) reply(body string) bool {
	w.t.Helper()
	reported, err := w.store().RecordReply([]byte(body), w.Now)
	if err != nil {
		w.t.Fatal(err)
	}
	return reported
}

func (w *world) poll(used float64) {
	w.t.Helper()
	w.reply(fmt.Sprintf(`{"five_hour":{"utilization":%g,"resets_at":%q}}`, used, w.resetsAt.Add(time.Second).Format(time.RFC3339)))
}

// redraw is a status line of a session that has had so many replies.
func (w *world) redraw(session string, replies int, used float64, edits ...func(*claudecode.Status)) Figures {
	status := claudecode.ParseStatus(gjson.Parse(testkit.Payload(session, replies, testkit.Figure{Key: "five_hour", Used: used, ResetsAt: w.resetsAt})))
	status.Transcript = w.transcripts[session]
	for _, edit := range edits {
		edit(&status)
	}
	return w.store().Figures(Query{Status: &status, Context: true, Passive: true})
}

// transcript gives a session a transcript that ends in a reply of 300k tokens.
func (w *world) transcript(session string, at time.Time) {
	w.transcripts[session] = w.Write("projects/"+session+".jsonl", fmt.Sprintf(
		`{"type":"assistant","timestamp":%q,"message":{"id":"m1","model":"claude-opus-5-6","usage":{"cache_read_input_tokens":300000}}}`+"\n",
		at.Format(time.RFC3339)))
}

func (w *world) login(account, organization string) {
	w.Write(".claude.json", fmt.Sprintf(`{"oauthAccount":{"accountUuid":%q,"organizationUuid":%q}}`, account, organization))
}

func (w *world) want(want string) {
	w.t.Helper()
	if got := spell(w.figures()); got != want {
		w.t.Errorf("at %s: got %q, want %q", w.Now.Format(time.TimeOnly), got, want)
	}
}

func (w *world) wantHistory(want ...float64) {
	w.t.Helper()
	var got []float64
	if _, err := w.store().History(0, func(r Reading) { got = append(got, r.Used) }); err != nil {
		w.t.Fatal(err)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.t.Errorf("the history is %v, want %v", got, want)
	}
}
