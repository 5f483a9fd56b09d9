package doctor

import (
	"fmt"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/setup/install"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/session"
)

// That the commands answer does not show that Claude Code runs them. It drops a
// whole settings file for one bad value, and some managed settings are in no
// file. So these checks look for traces of glidepath in the sessions that have run.

// A recentSession is one of the last week's, with what glidepath has recorded of it.
type recentSession struct {
	install.Session
	record session.Record
}

// recentSessions returns the latest first. It leaves out those that were not
// meant to run glidepath: in a folder where it is off, or on settings of their own.
func recentSessions(env host.Env) (recent []recentSession) {
	const (
		looked = 20
		kept   = 5
		week   = 7 * 24 * time.Hour // records are kept for longer than this
	)
	for _, s := range install.RecentSessions(env, looked) {
		if len(recent) == kept || s.OwnSettings || env.Now().Sub(s.Started) > week {
			continue
		}
		record, err := session.Read(env, s.ID)
		if setup := install.Inspect(env, s.Dir); err == nil && len(setup.Commands) > 0 && len(setup.Troubles) == 0 {
			recent = append(recent, recentSession{s, record})
		}
	}
	return recent
}

func startedAfter(all []recentSession, t time.Time) []recentSession {
	return slices.DeleteFunc(slices.Clone(all), func(s recentSession) bool { return !s.Started.After(t) })
}

// ranHooks reports whether the record has anything that only the brief or the
// status line writes. The brief leaves no trace in a session without limits.
func (s recentSession) ranHooks() bool {
	return s.record.Told.Zone != "" || s.record.APIMillis != nil || s.record.Billing != ""
}

func (s recentSession) ranMod() bool { return !s.record.ModHeard.IsZero() }

func (c *checker) checkHooksAreHeard(setup install.Setup, recent []recentSession) {
	since := startedAfter(recent, setup.Changed)
	switch heard := slices.IndexFunc(since, recentSession.ranHooks); {
	case len(setup.Troubles) > 0:
	case heard >= 0:
		c.pass("hooks", "heard from in a session that started "+c.ago(since[heard].Started))
	case len(since) == 0:
		c.note("hooks", "no session has started since the settings last changed")
	default:
		c.fail("hooks", "no hook has been heard from, though "+sessionsHaveRun(since),
			"Claude Code ignores a settings file with one bad value, which `claude doctor` names; "+orPolicy)
	}
}

const orPolicy = "or your organisation's managed settings forbid it, which /status shows"

func sessionsHaveRun(since []recentSession) string {
	if len(since) == 1 {
		return "a session has run"
	}
	return "sessions have run"
}

func (c *checker) checkPlugin(dir string, setup install.Setup, recent []recentSession) {
	const so = ", so " + install.WithoutPlugin
	plugin, err := install.CheckPlugin(c.env, dir)
	if err != nil {
		_, cure := host.Explain(err)
		if c.cfg.Hold.Enabled {
			c.fail("plugin", c.scrub(err.Error())+so, cure)
		} else { // the user does without waiting
			c.warn("plugin", c.scrub(err.Error())+so, cure)
		}
		return
	}
	about := "installed and enabled"
	if plugin.Client != "" {
		about += ", for Claude Code " + plugin.Client
	}
	since := startedAfter(startedAfter(recent, setup.Changed), plugin.Changed)
	switch heard := slices.IndexFunc(since, recentSession.ranMod); {
	case len(since) > 0 && heard != 0 && install.ClientIsTooOld(since[0].Client):
		// An editor or the desktop app has a client of its own.
		c.warn("plugin", fmt.Sprintf("the last session ran Claude Code %s, and the plugin needs %s", c.scrub(since[0].Client), install.MinClient),
			"update the editor or app that ran it, and start a new session")
	case heard >= 0:
		c.pass("plugin", about+"; heard from "+c.ago(since[heard].record.ModHeard))
	case len(since) == 0:
		c.pass("plugin", about+"; no session has started with it yet")
	default:
		c.fail("plugin", "its mod has not been heard from, though "+sessionsHaveRun(since)+so,
			"`claude --debug` says why it was not loaded; "+orPolicy)
	}
}
