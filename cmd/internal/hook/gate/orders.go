package gate

import (
	"cmp"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// A modReply is what the mod is to do and to show.
type modReply struct {
	// Orders has one for each step, by its id.
	Orders map[string]order `json:"orders"`
	// Permits has, by model, the requests that may go without a message.
	Permits  map[string]permit `json:"permits,omitempty"`
	Question *question         `json:"question,omitempty"`
	// Status is pinned under the prompt, and each of Notices is shown once.
	Status  string   `json:"status,omitempty"`
	Notices []string `json:"notices,omitempty"`
	// Released is the answer to the slash command.
	Released string `json:"released,omitempty"`
}

type order struct {
	Do string `json:"do"`
	// Text is for the step's thread, and Label for its row on the screen.
	Text  string      `json:"text,omitempty"`
	Label string      `json:"label,omitempty"`
	Model string      `json:"model,omitempty"`
	Memo  policy.Memo `json:"memo,omitzero"`
}

// What the mod does with a step.
const (
	doGo     = "go"
	doHold   = "hold"
	doRefuse = "refuse"
)

type permit struct {
	InFlight int   `json:"inFlight"`
	Millis   int64 `json:"ms"`
}

type question struct {
	Text    string   `json:"text"`
	Choices []choice `json:"choices"`
	Steps   []string `json:"steps"`
}

type choice struct {
	Label  string        `json:"label"`
	Answer policy.Answer `json:"answer"`
}

// A round is all that follows from one message of the mod's.
type round struct {
	reply   modReply
	client  gatestore.Client
	records []policy.Record
	// refused counts the spawns that were refused, and cutOff has the agents that a job's stop has ended.
	refused int
	cutOff  []policy.Agent
}

func (h *handler) decide(s *policy.State, steps []policy.Step) (r round) {
	session, now := h.event.SessionID, s.Snapshot.Now
	r.reply = modReply{Orders: map[string]order{}, Permits: map[string]permit{}}
	outcomes := s.Schedule(session, steps)
	for i, step := range steps {
		o := outcomes[i]
		r.reply.Orders[step.ID] = orderFor(*s, step, o)
		if step.Launch != nil && o.Verdict != step.Memo.Verdict && o.Decision.Spawn.Agents > 0 {
			r.records = append(r.records, o.Decision.Record(now, session, cmp.Or(step.Tool, "Workflow")))
			// The mod's own dialog has a choice for whatever `allow` is for.
			if o.Verdict != policy.Ask {
				if notice := s.Notice(session, o.Decision); notice != "" {
					r.reply.Notices = append(r.reply.Notices, notice)
				}
			}
		}
		switch {
		case o.Holds(step):
			step.Memo, step.Answer = o.Memo, ""
			r.client.Steps, r.client.Reason = append(r.client.Steps, step), cmp.Or(r.client.Reason, o.Reason)
		case step.Launch != nil && (o.Verdict == policy.Deny || o.Verdict == policy.Stop):
			r.refused++
		case o.Verdict == policy.Stop && step.Agent != "":
			r.cutOff = append(r.cutOff, policy.Agent{ID: step.Agent, Type: s.Book.TypeOf(step.Agent)})
		}
	}
	r.client.Waiting = policy.WaitingOf(r.client.Steps)
	r.reply.Status = waitingLine(r.client, now, usage.ReleaseCommand, s.Job.HasOwnLine())

	for i, step := range steps {
		// Steps that are held must not be overtaken.
		if step.Launch == nil && !step.Failed && outcomes[i].Verdict == policy.Pass && len(r.client.Steps) == 0 {
			if p, granted := s.Permit(session, step); granted {
				r.reply.Permits[step.Model] = permit{p.InFlight, p.For.Milliseconds()}
			}
		}
	}
	if dialog, needed := s.Dialog(steps, outcomes, int(h.Payload.Get("unseen").Int())); needed {
		r.reply.Question = questionFor(dialog, now)
	}
	return r
}

func orderFor(s policy.State, step policy.Step, o policy.Outcome) order {
	out := order{Do: doGo, Text: s.ForThread(step, o), Memo: o.Memo}
	switch {
	case o.Holds(step):
		out.Do = doHold
		if o.Verdict == policy.Wait {
			out.Label = "waits until " + text.Clock(o.Until, s.Snapshot.Now)
		}
	case o.Verdict == policy.Deny, o.Verdict == policy.Stop:
		out.Do = doRefuse
	case o.Verdict == policy.Downgrade:
		out.Model = o.Decision.Model
	}
	return out
}

func questionFor(dialog policy.Dialog, now time.Time) *question {
	q := &question{Text: dialog.Decision.Question(), Steps: dialog.Steps, Choices: []choice{{"Go on", policy.AnswerGo}}}
	if !dialog.Reset.IsZero() {
		q.Choices = append(q.Choices, choice{"Wait for the reset at " + text.Clock(dialog.Reset, now), policy.AnswerWait})
	}
	no := "No"
	if spawn := dialog.Decision.Spawn; spawn.Type == policy.WorkflowType && !spawn.Workflow {
		no = "Start no more"
	}
	q.Choices = append(q.Choices, choice{no, policy.AnswerNo})
	return q
}

// waitingLine says who waits and why, and names the command that lets them go,
// unless it cannot lift the line. It is "" if nobody waits.
func waitingLine(c gatestore.Client, now time.Time, command string, firm bool) string {
	if c.Waiting.Agents == 0 {
		return ""
	}
	line := c.Waiting.Sentence(now) + ", " + c.Reason + "."
	if firm {
		return line
	}
	return line + " To go on now: " + command
}
