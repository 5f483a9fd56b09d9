package mod

import (
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/gate"
	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/hook/brief"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/text"
)

// A question that nobody answers in this time is settled as with nobody to ask.
const questionTimeout = 2 * time.Minute

// A response is what the mod is to do and to show.
type response struct {
	// Orders has one for each step, by its id.
	Orders   map[string]order `json:"orders"`
	Permit   *policy.Permit   `json:"permit,omitempty"`
	Question *question        `json:"question,omitempty"`
	// Status is pinned under the prompt, and each of Notices is shown once.
	Status  string   `json:"status,omitempty"`
	Notices []string `json:"notices,omitempty"`
	// Briefs has news for the model, by thread.
	Briefs map[string]string `json:"briefs,omitempty"`
	// Output is that of a slash command.
	Output string `json:"output,omitempty"`
}

// An order is a decision as the mod carries it out.
type order struct {
	Do string `json:"do"`
	// Text is for the step's thread, and Label for its row on the screen while it waits.
	// The mod tells a wait from any other hold by that Label.
	Text  string `json:"text,omitempty"`
	Label string `json:"label,omitempty"`
	Model string `json:"model,omitempty"`
}

const (
	doGo     = "go"
	doHold   = "hold"
	doRefuse = "refuse"
)

type question struct {
	Text string `json:"text"`
	// Choices has each label with its answer.
	Choices [][2]string `json:"choices"`
	// Steps are the ids of those that the answer is for.
	Steps   []string `json:"steps"`
	Timeout int64    `json:"timeoutMs"`
}

func respond(g *gate.Gate, r gate.Result, message gjson.Result) (response, error) {
	s := r.State
	out := response{Orders: map[string]order{}, Permit: r.Permit, Notices: r.Notices}
	for _, d := range r.Decisions {
		out.Orders[d.Step.ID] = orderFor(s, d)
	}
	if d, steps := s.Together(r.Decisions, int(message.Get("unseen").Int())); steps != nil {
		out.Question = questionFor(g, s, d, steps)
	}

	if s.Session.Script && s.Job == nil { // `run` prints a job's, and the watch says who waits.
		for _, notice := range r.Notices {
			tellScript(g.Env, notice)
		}
	}
	if wait := r.After; wait.Waiting.Agents > 0 && !s.Session.Script {
		// Pin the sentence if the session has no status line, which alone gives APIMillis,
		// or if the main turn waits, which would otherwise look stuck.
		if record, _ := session.Read(g.Env, s.Session.ID); record.APIMillis == nil || wait.Waiting.Turns > 0 {
			out.Status = wait.Waiting.On(s.Snapshot.Clock).Sentence(s.Snapshot.Now) + whyAndHow(s, wait)
		}
		// A row in the conversation reaches an editor and Remote Control too.
		if wait.Reason != r.Before.Reason || wait.Waiting.Turns > r.Before.Waiting.Turns {
			out.Notices = append(out.Notices, "work waits until "+s.Snapshot.When(wait.Waiting.Until)+whyAndHow(s, wait))
		}
	}

	var err, briefErr error
	threads := stringsOf(message.Get("threads"))
	if s.Job == nil { // An agent that its job has just ended is still among them.
		err = brief.NoteGoingOn(g, threads...)
	}
	// Work that waits, or is about to, would read a brief only after the wait, when that is no longer true.
	if r.After.Waiting.Agents == 0 && (r.Permit != nil || s.Preview(policy.Step{Agent: "any"}).Verdict != policy.Wait) {
		out.Briefs, briefErr = brief.News(g, s, threads)
	}
	return out, errors.Join(err, briefErr)
}

// whyAndHow ends a sentence about a wait with its reason, and adds how to end the wait.
func whyAndHow(s policy.State, wait store.Client) string {
	if wait.Firm {
		return ", " + wait.Reason + "."
	}
	return ", " + wait.Reason + ". " + s.HowToGoOn()
}

func orderFor(s policy.State, d policy.Decision) order {
	out := order{Do: doGo, Text: s.ForModel(d)}
	switch {
	case d.IsPending():
		out.Do = doHold
	case d.Verdict == policy.Deny, d.Verdict == policy.Stop:
		out.Do = doRefuse
	case d.Verdict == policy.Downgrade:
		out.Model = d.Model
	}
	if d.Verdict == policy.Wait {
		out.Label = "waits until " + s.Snapshot.When(d.Until)
	}
	return out
}

func questionFor(g *gate.Gate, s policy.State, d policy.Decision, steps []string) *question {
	timeout, isSet := text.ParseSpan(g.Env.Getenv("GLIDEPATH_QUESTION_TIMEOUT"))
	if !isSet {
		timeout = questionTimeout
	}
	q := &question{Text: s.Question(d), Steps: steps, Timeout: timeout.Milliseconds(), Choices: [][2]string{{"Yes, go on", string(policy.AnswerYes)}}}
	if !d.Until.IsZero() {
		q.Choices = append(q.Choices, [2]string{"Wait for the reset at " + s.Snapshot.When(d.Until), string(policy.AnswerWait)})
	}
	q.Choices = append(q.Choices, [2]string{"No, work without agents", string(policy.AnswerNo)})
	return q
}
