package tui

import (
	"charm.land/lipgloss/v2"

	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

// drawToday draws what the day has taken of the week against its allowance.
func drawToday(s *styles, snap usage.Snapshot, width int) string {
	today := snap.Today
	if today == nil {
		return ""
	}
	ink, share := theme.Green, 0.0
	if today.Over() {
		ink, share = theme.Yellow, 100
	} else if today.Allowance > 0 {
		share = 100 * today.Used / today.Allowance
	}
	name, figures := s.bold(theme.Plain, "today"), s.bold(ink, today.String())
	figures = firstFit(width/2-2, figures+s.dim(" points of the week"), figures+s.dim(" points"), figures)
	return name + " " + bar.Thin(share, width-lipgloss.Width(name+figures)-2, ink, s.look) + " " + figures
}

// drawExpiring says when much of the week is about to go unused.
func drawExpiring(s *styles, snap usage.Snapshot, width int) string {
	if snap.Expiring() == 0 {
		return ""
	}
	return s.notice(width, theme.Green, wording.Expiring(snap)+".", "`glidepath run --spare` can use it")
}
