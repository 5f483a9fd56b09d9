// Package scope is what report, why and history share: it turns their flags into
// a query, reads an up-to-date ledger, and says what the answer covers.
package scope

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/machines"
	"github.com/glidepath/glidepath/cmd/internal/refresh"
	"github.com/glidepath/glidepath/cmd/internal/terminal"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// Flags choose the requests to look at. They are as typed.
type Flags struct{ Since, Until, Limit, Project, Session string }

// Scope is the user's account, and the part of its ledger that a command is about.
type Scope struct {
	Env    host.Env
	Config config.Config
	Store  *usage.Store
	// Ask sets the Query and the Snapshot.
	ledger.Query
	Snapshot usage.Snapshot
	// Read sets what damage to the ledger has cost in the range of the Query.
	Missing ledger.Missing

	transcripts  map[string]string // paths, by session id
	accountNames map[string]string // by key, and nil until AccountName needs them
}

// Open returns the scope of the user's account, with what other machines have shared.
func Open(env host.Env, cfg config.Config) *Scope {
	s := &Scope{Env: env, Config: cfg}
	s.Warn(machines.Pull(env, cfg))
	s.Store = usage.Open(env, cfg)
	return s
}

// Warn tells of trouble, if there is any, that the command goes on after.
func (s *Scope) Warn(err error) {
	if err == nil {
		return
	}
	fmt.Fprintln(s.Env.Err, "warning:", text.Clean(err.Error()))
	if _, hint := host.Explain(err); hint != "" {
		fmt.Fprintln(s.Env.Err, "hint:", text.Clean(hint))
	}
}

// Ask turns flags into the scope's Query, and then calls answer with the ledger.
func (s *Scope) Ask(flags Flags, by ledger.By, answer func(*ledger.View)) (err error) {
	s.Snapshot = s.Store.Snapshot(usage.Query{Passive: true})
	s.Query, err = flags.query(by, s.Snapshot)
	if err != nil {
		return err
	}
	var notFound error
	err = s.Read(func(view *ledger.View) {
		notFound = s.filter(flags, view)
		if notFound == nil {
			answer(view)
			s.transcripts = view.Transcripts(false)
		}
	})
	return cmp.Or(err, notFound)
}

// Read brings the ledger up to date and calls read with it. A long scan shows its progress.
func (s *Scope) Read(read func(*ledger.View)) error {
	debug.SetGCPercent(400) // The command ends soon, so it trades a few megabytes for a tenth of its time.
	records := ledger.New(s.Env, s.Config, s.Store)
	shown := progress{out: s.Env.Err, look: terminal.Look(s.Env, s.Config, s.Env.Err), width: page.Width(s.Env, s.Env.Err), now: s.Env.RealNow}
	shown.next = shown.now().Add(progressDelay)
	defer shown.clear()
	if terminal.Is(s.Env.Err) {
		records.Progress = shown.draw
	}
	records.Warn = func(err error) {
		shown.clear()
		s.Warn(err)
	}
	err := records.Read(func(view *ledger.View) {
		read(view)
		s.Missing = view.Missing(s.Since, s.Until)
	})
	if err == nil && s.Env.IsGlidepath && records.CopyIsDue() {
		state.LogFault(s.Env, "ledger", s.Env.Detach("refresh", "--"+refresh.CopyFlag))
	}
	return err
}

// WarnOfMissing says on stderr what damage has cost, for output that has no place for it.
func (s *Scope) WarnOfMissing() {
	if sentence := s.Missing.Sentence(text.Clock(s.Config.Clock), s.Env.Now()); sentence != "" {
		fmt.Fprintln(s.Env.Err, "warning:", sentence)
	}
}

// Data is the scope as programs get it.
type Data struct {
	Limit   usage.Key `json:"limit"`
	Since   *string   `json:"since"`
	Until   *string   `json:"until"`
	Project string    `json:"project,omitempty"`
	Session string    `json:"session,omitempty"`
	// Missing is null unless damage to the ledger has cost something in the range.
	Missing *missingData `json:"missing"`
}

type missingData struct {
	Requests        int64   `json:"requests"`
	From            *string `json:"from"`
	To              *string `json:"to"`
	Unnamed         int64   `json:"unnamed_requests"`
	UncountedBefore *string `json:"uncounted_before"`
}

// Data returns the scope as programs get it.
func (s *Scope) Data() Data {
	data := Data{Limit: s.Limit, Since: page.Stamp(s.Since), Until: page.Stamp(s.Until), Project: s.Project, Session: s.Session}
	if m := s.Missing; m != (ledger.Missing{}) {
		data.Missing = &missingData{m.Requests, page.Stamp(m.From), page.Stamp(m.To), m.Unnamed, page.Stamp(m.UncountedBefore)}
	}
	return data
}
