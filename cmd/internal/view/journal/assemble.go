package journal

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/journalfile"
	"github.com/glidepath/glidepath/usage"
)

// A session is a journal, put in order.
type session struct {
	project string
	turns   []*turn
	// events are its starts, ends and compactions, and the changes between turns.
	events []journalfile.Entry
}

// A turn is all that followed from one prompt.
type turn struct {
	start time.Time
	// prompt is zero if no hook told of one.
	prompt journalfile.Entry
	// during holds the queued messages, the questions and the compactions.
	during []journalfile.Entry
	// unread is how many of the last of those are messages that no tool call
	// followed, which is when the client hands them to the model.
	unread        int
	lastCall      time.Time
	stop          journalfile.Entry
	model, effort string
	calls, agents []journalfile.Entry
	files         []journalfile.Change
	// filesUnknown is set if git failed during the turn, so that files can lack some.
	filesUnknown  bool
	before, after []usage.Reading
}

// assemble puts a journal's entries together, in whatever order they were written.
func assemble(entries []journalfile.Entry) session {
	slices.SortStableFunc(entries, func(a, b journalfile.Entry) int { return a.At.Compare(b.At) })
	nameTurns(entries)
	var s session
	byID, byAgent := map[string]*turn{}, map[string]*turn{}
	answers, seen := map[string][]journalfile.Question{}, map[string]bool{}
	for _, e := range entries {
		if byID[e.Turn] == nil && (e.Kind == journalfile.KindPrompt || e.Kind == journalfile.KindStop || e.Kind == journalfile.KindTool && e.Agent == "") {
			byID[e.Turn] = &turn{start: e.At}
			s.turns = append(s.turns, byID[e.Turn])
		}
		if slices.ContainsFunc(e.Questions, func(q journalfile.Question) bool { return q.Answer != "" }) {
			answers[e.ToolUseID] = e.Questions
		}
	}

	latest, model := &turn{}, ""
	for _, e := range entries {
		s.project = cmp.Or(s.project, e.Project)
		// An agent's work belongs to the turn that started it, however long it goes on.
		t := cmp.Or(byID[e.Turn], latest)
		if e.Kind == journalfile.KindTool && e.Agent != "" {
			t = cmp.Or(byAgent[e.Agent], t)
		} else {
			latest = t
		}
		if e.Agent == "" && e.Kind == journalfile.KindStart {
			model = cmp.Or(e.Model, model)
		}
		switch {
		case e.Kind == journalfile.KindCompact && byID[e.Turn] != nil && t.stop.Kind == "":
			t.during = slices.Insert(t.during, len(t.during)-t.unread, e)
		case e.Kind == journalfile.KindFiles && e.Name == journalfile.BetweenTurns: // before the start or end that found them
			s.events = slices.Insert(s.events, sort.Search(len(s.events), func(i int) bool { return !s.events[i].At.Before(e.At) }), e)
		case e.Kind == journalfile.KindStart, e.Kind == journalfile.KindEnd, e.Kind == journalfile.KindCompact:
			s.events = append(s.events, e)
		case e.Kind == journalfile.KindTool && seen[e.ToolUseID]: // a question has two events
		default:
			if e.Kind == journalfile.KindAgent {
				byAgent[e.Agent] = t
			}
			if answered := answers[e.ToolUseID]; e.ToolUseID != "" && answered != nil {
				e.Questions = answered
			}
			seen[e.ToolUseID] = e.ToolUseID != ""
			t.model = cmp.Or(t.model, model)
			t.add(e)
		}
	}
	for i := 1; i < len(s.turns); i++ {
		s.turns[i].follow(s.turns[i-1])
	}
	return s
}

// nameTurns gives ids to the turns of a client that sends none.
func nameTurns(entries []journalfile.Entry) {
	n, stopped := 0, true
	for i, e := range entries {
		if e.Turn != "" {
			continue
		}
		if e.Kind == journalfile.KindPrompt && stopped {
			n, stopped = n+1, false
		}
		stopped = stopped || e.Kind == journalfile.KindStop || e.Kind == journalfile.KindEnd
		entries[i].Turn = strconv.Itoa(n)
	}
}

func (t *turn) add(e journalfile.Entry) {
	switch e.Kind {
	case journalfile.KindPrompt:
		if t.prompt.Kind == "" {
			t.prompt, t.before = e, e.Limits
		} else {
			t.during, t.unread = append(t.during, e), t.unread+1
		}
	case journalfile.KindTool:
		t.calls = append(t.calls, e)
		if e.Questions != nil {
			t.during = append(t.during, e)
		}
		if e.Agent == "" || e.Questions != nil {
			t.unread, t.lastCall = 0, e.At
		}
	case journalfile.KindAgent:
		t.agents = append(t.agents, e)
	case journalfile.KindStop:
		t.stop = e
	case journalfile.KindFiles:
		t.files, t.filesUnknown = append(t.files, e.Files...), t.filesUnknown || e.Failed
	case journalfile.KindLimits:
		t.after = e.Limits
	}
	// The model that the status line names only counts where no hook has named one.
	if e.Agent == "" && (e.Kind != journalfile.KindLimits || t.stop.Model == "") {
		t.model, t.effort = cmp.Or(e.Model, t.model), cmp.Or(e.Effort, t.effort)
	}
}

// follow moves the messages that the previous turn did not read to this one, if they began it.
func (t *turn) follow(previous *turn) {
	kept := len(previous.during) - previous.unread
	switch unread := previous.during[kept:]; {
	case len(unread) == 0:
	case t.opensUnprompted(previous):
		// They start a turn under a new id, and the client does not submit them again.
		if t.prompt.Kind != "" && t.lastCall.After(t.prompt.At) {
			t.during = slices.Insert(t.during, 0, t.prompt)
		} else if t.prompt.Kind != "" {
			t.during, t.unread = slices.Insert(t.during, len(t.during)-t.unread, t.prompt), t.unread+1
		}
		t.prompt, t.during, t.before = unread[0], slices.Concat(unread[1:], t.during), previous.after
		previous.during = previous.during[:kept]
		if previous.stop.Kind != "" {
			t.start = previous.stop.At
		}
	case t.prompt.Text == unread[0].Text: // an interruption put it back in the input box
		previous.during = slices.Delete(previous.during, kept, kept+1)
	}
	// A turn that follows at once begins before the last one's figures are in.
	for i, r := range t.before {
		if late, found := reading(previous.after, r.Key); found && late.At.After(r.At) {
			t.before[i] = late
		}
	}
}

// opensUnprompted reports whether the turn was under way before any prompt of its own.
func (t *turn) opensUnprompted(previous *turn) bool {
	if began := t.stop.Began; t.prompt.Kind != "" && !began.IsZero() && previous.stop.Kind != "" {
		return began.Sub(previous.stop.At).Abs() < t.prompt.At.Sub(began)
	}
	return t.prompt.Kind == "" || t.prompt.At.After(t.start)
}

func reading(readings []usage.Reading, key usage.Key) (usage.Reading, bool) {
	if i := slices.IndexFunc(readings, func(r usage.Reading) bool { return r.Key == key }); i >= 0 {
		return readings[i], true
	}
	return usage.Reading{}, false
}

// changes returns what git saw, then the paths that only a tool told of.
func (t *turn) changes() []journalfile.Change {
	all, listed := slices.Clone(t.files), map[string]bool{}
	for _, c := range all {
		listed[c.Path] = true
	}
	for _, call := range t.calls {
		for _, c := range call.Files {
			if !listed[c.Path] {
				all, listed[c.Path] = append(all, c), true
			}
		}
	}
	return all
}
