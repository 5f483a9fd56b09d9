// Package gate stands between the model and the budget. The settings hook and the
// mod each turn their payload into steps, and hand them to [Gate.Decide]:
//
//	hook ─┐             ┌─ policy  the rules; pure
//	      ├─► Decide ─►─┤
//	mod ──┘             └─ store   what they decide on, on disk
//
// Package job keeps a whole command to a budget, through the same store.
package gate

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// SessionTimeout is how long the gate waits for a session's record.
const SessionTimeout = time.Second

const cannotStore = "glidepath cannot store its state, so its figures may be old and it cannot count agents. `glidepath doctor` says why."

// Gate is the gate of one event's session.
type Gate struct {
	Env    host.Env
	Config config.Config
	Event  claudecode.Event
	// Session is as the adapter knows it. State adds what the environment and the store say.
	Session policy.Session
	account *usage.Store
}

// Account opens the account's store on first use, since many events need none.
func (g *Gate) Account() *usage.Store {
	if g.account == nil {
		g.account = usage.Open(g.Env, g.Config)
	}
	return g.account
}

// Snapshot returns the session's budget.
func (g *Gate) Snapshot(query usage.Query) usage.Snapshot {
	query.Event = &g.Event
	return g.Account().Snapshot(query)
}

// BaseState returns the part of the session's state that needs no lock. Its Stored, Profile and Job are empty.
func (g *Gate) BaseState(snap usage.Snapshot) policy.State {
	s, kept := store.BaseState(g.Env, g.Config, g.Account(), snap), store.ReadSession(g.Env, g.Event.SessionID)
	s.Session = g.Session
	s.Session.ID, s.Session.NobodyToAsk = g.Event.SessionID, s.Session.NobodyToAsk || !claudecode.Attended(g.Env)
	s.Session.Override, s.Session.TypedAtReserve, s.Session.TypedWithoutReading = kept.Override, kept.TypedAtReserve, kept.TypedWithoutReading
	s.Session.Spare = kept.IsSpare(g.Env, g.Config, cmp.Or(g.Env.Getenv("CLAUDE_PROJECT_DIR"), g.Event.Dir))
	return s
}

// State returns the session's whole state, for a caller that changes nothing.
func (g *Gate) State(snap usage.Snapshot) policy.State {
	s := store.WithStored(g.Account(), g.BaseState(snap))
	if id := g.JobID(); id != "" {
		job, _ := store.ReadJob(g.Env, id) // A job that cannot be read has the default lines.
		job.CatchUp(g.Account(), snap)
		s.Job = &job.Job
	}
	return s
}

// JobID returns the id of the job that the session runs under, or "". A terminal
// that a job has left open, such as a tmux pane, is the person's again once it has ended.
func (g *Gate) JobID() string {
	id := g.Env.Getenv(store.JobVariable)
	if id != "" && claudecode.Attended(g.Env) {
		if job, _ := store.ReadJob(g.Env, id); job.Ended {
			return ""
		}
	}
	return id
}

// Update stores a change that decides nothing, unless no limit applies to the session.
func (g *Gate) Update(change func(*policy.State)) error {
	return store.Update(g.Env, g.Account(), g.BaseState(g.Snapshot(usage.Query{})), func(s *policy.State) []policy.LogEntry {
		change(s)
		return nil
	})
}

// Input is what a client has to decide on. Only the mod knows more than the steps.
type Input struct {
	Steps []policy.Step
	// InFlight counts the client's requests that were let go and have not ended.
	InFlight int
	// Replies has the model of each since the last input. Overlap counts the others that ended while the latest was under way.
	Replies []string
	Overlap int
	// DoubtedAt is set if a reply has shown that a cap may be spent.
	DoubtedAt time.Time
	// Unused lists the calls that were let go and did not run.
	Unused []string
	// Ending is set for the client's last input.
	Ending bool
}

// Result is what follows from an Input.
type Result struct {
	// State has the decisions entered in it.
	State     policy.State
	Decisions []policy.Decision
	// Notices are for the person.
	Notices []string
	// Before and After are what the client had pending and has now.
	Before, After store.Client
	Permit        *policy.Permit
}

// Decide decides on an input's steps, and stores all that follows. s comes from BaseState. Where
// nothing can be stored there are decisions all the same, so a full disk does not open the gate.
func (g *Gate) Decide(s policy.State, in Input) (r Result, err error) {
	id := g.JobID()
	if id == "" {
		return g.decide(s, in)
	}
	jobErr := store.UpdateJob(g.Env, id, func(job *store.JobRecord) {
		s.Job = &job.Job
		r, err = g.decideInJob(s, in, job)
	})
	if s.Job == nil {
		r, err = g.decide(s, in)
		r.Notices = append(r.Notices, "the job's budget cannot be read, so it is not kept. `glidepath doctor` says why.")
	}
	return r, errors.Join(err, jobErr)
}

// decideInJob also tells the job of its session, what that has lost, and what it waits for.
func (g *Gate) decideInJob(s policy.State, in Input, job *store.JobRecord) (Result, error) {
	if !s.Session.HookOnly {
		job.HeardFrom(g.Env, s.Session.ID)
		job.Join(policy.JobSession{Process: s.Session.Process, ID: s.Session.ID, Dir: g.Event.Dir})
	}
	job.CatchUp(g.Account(), s.Snapshot)
	r, err := g.decide(s, in)
	for _, d := range r.Decisions {
		if d.Step.IsSpawn() && (d.Verdict == policy.Stop || d.Verdict == policy.Deny && d.Cause != policy.CauseText) {
			job.Lose(s.Session.ID)
		}
	}
	if !s.Session.HookOnly {
		job.NoteWait(s.Session.Process, r.After.Waiting.Until, r.After.Reason, s.Snapshot.Now)
	}
	if in.Ending {
		job.Leave(s.Session.Process)
	}
	if s.Session.Script { // Otherwise the client has the terminal.
		job.Notices = append(job.Notices, r.Notices...)
	}
	return r, err
}

func (g *Gate) decide(s policy.State, in Input) (Result, error) {
	account, process, now := g.Account(), s.Session.Process, s.Snapshot.Now
	before := store.ReadClient(account, process)
	if in.Ending {
		return Result{State: s, Before: before}, store.CloseClient(g.Env, account, process)
	}
	var r Result
	var clientErr error
	err := store.Update(g.Env, account, s, func(s *policy.State) (log []policy.LogEntry) {
		others := 0
		if !s.Session.HookOnly {
			others = store.OthersInFlight(g.Env, account, process)
			s.InFlight = in.InFlight + others
			s.Replied(in.Replies, in.Overlap)
		}
		s.Doubt(in.DoubtedAt)
		for _, call := range in.Unused {
			s.DropReservations(call)
		}
		r = Result{Before: before, After: store.Client{Session: s.Session.ID, Dir: g.Event.Dir, InJob: s.Job != nil}}
		r.Decisions = s.Decide(before.Recall(in.Steps)...)
		for _, d := range r.Decisions {
			if d.IsLogged() && !s.Snapshot.OffSubscription {
				log = append(log, s.LogEntry(d))
				if notice := s.Notice(d); notice != "" {
					r.Notices = append(r.Notices, notice)
				}
			}
			if d.IsPending() {
				r.After.Add(d, now)
			}
		}
		r.State = *s
		if s.Session.HookOnly {
			return log
		}
		if len(r.After.Steps) == 0 { // Pending steps must not be overtaken.
			r.Permit = s.Permit()
		}
		if r.Permit == nil { // Under a permit the mod reports nothing, so a count would go stale.
			r.After.InFlight = s.InFlight - others
		}
		clientErr = store.WriteClient(account, process, r.After) // This is under the lock, for the next client to count.
		return log
	}, in.Steps...)
	err = cmp.Or(err, clientErr)

	for i, d := range r.Decisions {
		if d.Verdict == policy.Stop && s.Job != nil && d.Step.Agent != "" && !d.Step.IsSpawn() {
			err = errors.Join(err, g.NoteCutOff(d.Step.Agent, r.State.TypeOf(d.Step.Agent), session.Figure{}))
		}
		if d.Step.IsCall() && cmp.Or(err, s.Snapshot.StateErr) != nil {
			// Where the gate cannot write, the status line cannot store a newer figure either.
			for j := range d.Sums {
				r.Decisions[i].Sums[j].Limit.MayLag = true
			}
			if !slices.Contains(r.Notices, cannotStore) {
				r.Notices = slices.Insert(r.Notices, 0, cannotStore)
			}
		}
	}
	return r, err
}

// WouldChange reports whether Decide would now answer one of a client's pending steps differently. It stores nothing.
func (g *Gate) WouldChange(s policy.State, client store.Client) bool {
	s.Prune(s.Snapshot.Now)
	s.InFlight = client.InFlight + store.OthersInFlight(g.Env, g.Account(), g.Session.Process)
	s.Replied(nil, 0) // That takes in a new poll.
	return slices.ContainsFunc(s.Decide(client.Steps...), func(d policy.Decision) bool {
		return d.Verdict != d.Step.Verdict || d.Until.Sub(d.Step.Until).Abs() > time.Minute
	})
}

// NoteCutOff keeps an agent that was ended before its time, for the brief to name
// once it can go on. by is the limit that ended it, if one did.
func (g *Gate) NoteCutOff(id, agentType string, by session.Figure) error {
	return session.Update(g.Env, g.Event.SessionID, SessionTimeout, func(record *session.Record) error {
		record.ChangeAgent(id, func(kept *session.Agent) {
			kept.CutOff, kept.InWorkflow, kept.Limit = true, agentType == policy.WorkflowType, by
		})
		return nil
	})
}
