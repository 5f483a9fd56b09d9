//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

// Polling is off, so nothing but another reply could mend the figure.
func TestAReplyUnderWayDuringAnEarlyResetLeavesTheNewFigure(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	arrive := make(chan struct{})
	s.API.SetLimits(lab.FiveHour(96, twoHours).Metered(1))
	s.API.On("FIRST", lab.Reply{Text: "FIRST-DONE"})
	s.API.On("SLOW", lab.Reply{Text: "SLOW-DONE", Context: 77_000, Hold: arrive})
	session := s.Start()
	session.Say("FIRST")
	session.Await("FIRST-DONE", "97%")
	session.Say("SLOW")
	slow := s.API.Await("SLOW")
	s.Reset()
	used := func() float64 { return s.Status().Get(`limits.#(key=="five_hour").used`).Float() }
	s.Eventually("the new window's figure", func() bool { return used() == 1 })

	close(arrive)
	session.Await("SLOW-DONE", "77k")
	record := s.Read(filepath.Join(".local/state/glidepath/sessions", slow.Session+".json"))
	if !strings.Contains(record, `"used":98`) {
		t.Fatalf("the session has not reported the old figure: %s", record)
	}
	if got := used(); got != 1 {
		t.Errorf("the figure is %g", got)
	}
	if history := s.Glidepath("history", "--format", "csv"); strings.Contains(history, "five_hour,98,") {
		t.Errorf("the history is\n%s", history)
	}
}
