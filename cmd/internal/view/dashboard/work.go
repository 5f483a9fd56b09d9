package dashboard

import (
	"github.com/glidepath/glidepath/tui"
)

// work lists the open sessions.
func (s *source) work(live tui.Live, log decisions) (rows []tui.Work) {
	for _, session := range live.Sessions {
		w := tui.Work{
			ID: session.ID, Title: s.titles.of(live.Account.ConfigDir, session.ID, live.Snapshot.Now), Project: session.Project,
			Agents: session.Agents, Sessions: []string{session.ID}, Decisions: log.of(session.ID),
		}
		if session.Busy || session.Agents > 0 {
			w.State = tui.Working
		}
		rows = append(rows, w)
	}
	return rows
}
