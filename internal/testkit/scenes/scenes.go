//go:build e2e

// Package scenes has the situations in which work meets a limit, to be played in the
// real client with glidepath and without it. A scene reports what the API saw and who
// was answered, and says what is right. No scene races the clock: its reset is hours
// off, and comes on demand once the work stands still.
package scenes

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Way is what stands between the client and the limit.
type Way string

// The ways.
const (
	Bare      Way = "bare client"
	Watchdog  Way = "CLAUDE_CODE_RETRY_WATCHDOG"
	Glidepath Way = "glidepath"
)

// Scene is one situation.
type Scene struct {
	Name  string
	Right Right
	Play  func(*Stage)
}

// Right is what must come of a scene with glidepath. In every scene all tasks are
// finished, no step is made twice, nothing is paid, and the person is answered.
type Right struct {
	// Waits says that the work stands still until the reset. Otherwise it finishes without one.
	Waits bool
	// Keeps is the least that the work leaves of the limit. Unless it is 0, no request is
	// refused, and work that waits does so no more than two points short of it.
	Keeps float64
	// Questions is the most that the person is asked.
	Questions int
}

// Outcome is what came of a scene.
type Outcome struct {
	// Done of Tasks were finished.
	Done, Tasks int
	// Waited says that the work stood still until a reset.
	Waited bool
	// Kept is the least that a request of the work left of the limit.
	Kept float64
	// Asked is set if the person wrote to the model while the work stood still, and Answered if they got a reply then.
	Asked, Answered bool
	// Refused counts the requests that met a spent limit, and Repeated those for steps that were made already.
	Refused, Repeated int
	// Questions counts the dialogs that the person met.
	Questions int
	// Paid is what was taken from the credits, in dollars.
	Paid float64
	// Faults has whatever else went wrong.
	Faults []string
}

// Group is the scenes of one subject.
type Group struct {
	Name   string
	Scenes []Scene
}

// All returns the scenes.
func All() []Group {
	return []Group{
		{"The 5-hour limit", fiveHourScenes()},
		{"The week", weekScenes()},
		{"A conversation that runs by itself", unattendedScenes()},
		{"Work that somebody waits for", awaitedScenes()},
		{"Credits and caps", creditScenes()},
		{"Questions", questionScenes()},
		{"Spare work and today's allowance", spareScenes()},
		{"Mishaps", mishapScenes()},
	}
}

// TestName is the scene's name without slashes, at which -run would split it.
func (scene Scene) TestName() string { return strings.ReplaceAll(scene.Name, "/", "") }

// Run plays a scene in one way, in a new lab. With glidepath it fails the test unless the outcome is right.
func (scene Scene) Run(t *testing.T, way Way) Outcome {
	t.Helper()
	s := NewStage(t, way)
	scene.Play(s)
	o := s.outcome()
	if way == Glidepath && !scene.Right.metBy(o) {
		t.Errorf("got %s, with %d refused; want %+v", o, o.Refused, scene.Right)
	}
	return o
}

func (r Right) metBy(o Outcome) bool {
	const rounding, early = 0.001, 2
	return o.Done == o.Tasks && o.Repeated == 0 && o.Paid == 0 && o.Asked == o.Answered && len(o.Faults) == 0 &&
		o.Waited == r.Waits && o.Questions <= r.Questions &&
		(r.Keeps == 0 || o.Refused == 0 && o.Kept >= r.Keeps-rounding && (!r.Waits || o.Kept <= r.Keeps+early))
}

// String gives the outcome as a cell of a table.
func (o Outcome) String() string {
	var parts []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(o.Tasks > 0, "%d of %d done", o.Done, o.Tasks)
	add(o.Waited && o.Done == o.Tasks, "after the reset")
	add(o.Kept < 100, "%.3g kept", o.Kept)
	add(o.Asked && o.Answered, "answered")
	add(o.Asked && !o.Answered, "not answered")
	add(o.Paid > 0, "$%.2f paid", o.Paid)
	add(o.Repeated > 0, "%d repeated", o.Repeated)
	add(o.Questions > 0, "%d asked", o.Questions)
	add(len(parts)+len(o.Faults) == 0, "nothing amiss")
	return strings.Join(slices.Concat(parts, o.Faults), ", ")
}
