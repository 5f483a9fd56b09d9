package policy

import (
	"testing"
	"time"

	"github.com/glidepath/glidepath/usage"
)

func (w *world) observe(key usage.Key, used float64, left time.Duration) {
	w.now = w.now.Add(time.Second)
	w.Job.Observe(w.read(key, used, left).readings[len(w.readings)-1], false)
}

func TestAJobSpendsAcrossResets(t *testing.T) {
	w := newWorld()
	w.run(Job{Spend: map[usage.Key]float64{usage.FiveHour: 30}})
	w.observe(usage.FiveHour, 80, time.Hour)
	w.observe(usage.FiveHour, 97, time.Hour)
	main := request("")
	w.want(t, main, Wait)
	w.now = w.now.Add(time.Hour)
	w.observe(usage.FiveHour, 12, 5*time.Hour)
	w.want(t, main, Pass)
	if advice := w.Advice(false); advice != LeaveNote {
		t.Errorf("with one point left the model is to %s", advice)
	}
	w.observe(usage.FiveHour, 13, 5*time.Hour)
	w.want(t, main, Stop)
	w.want(t, request("a"), Stop)

	// A loop starts another session, which stands still until the first has ended and `run` ends the loop.
	w.Session.Process = "next"
	w.want(t, request(""), Queue)
	if w.Job.MustBeEnded(w.now) {
		t.Error("the command is ended while a session may be in the middle of a step")
	}
	w.Job.Leave("p")
	if !w.Job.MustBeEnded(w.now) {
		t.Error("the loop is left to spin")
	}
}

func TestADipOrAMovedResetIsNoSpending(t *testing.T) {
	w := newWorld()
	w.run(Job{Spend: map[usage.Key]float64{usage.SevenDay: 10}})
	left := 3 * day
	for used := 50.0; used < 60; used++ {
		if used == 52 {
			left += day
		}
		w.observe(usage.SevenDay, used, left)
		w.observe(usage.SevenDay, max(used-1, 50), left) // A poll is a point behind.
		w.observe(usage.SevenDay, used, left)
		if w.want(t, request(""), Pass); used < 58 && w.Advice(false) != InJob {
			t.Errorf("at %g the model is to %s", used, w.Advice(false))
		}
	}
	w.observe(usage.SevenDay, 60, left)
	w.want(t, request(""), Stop)
}

func TestAPreviewSaysWhenAJobHasRoomAndStopsNothing(t *testing.T) {
	w := newWorld().read(usage.FiveHour, 98, time.Hour).read(usage.SevenDay, 70, 3*day)
	w.run(Job{Keep: map[usage.Key]float64{usage.SevenDay: 30}})
	w.decide()
	if d := w.Preview(Step{}); d.Verdict != Stop || !d.Until.Equal(w.now.Add(3*day)) || w.Job.Stopped != "" {
		t.Errorf("the decision is %+v, and the job %+v", d, w.Job)
	}
}

func TestOverlappingWaitsCountOnce(t *testing.T) {
	now, job := newWorld().now, Job{Sessions: []JobSession{{Process: "a"}, {Process: "b"}}}
	job.NoteWait("a", now.Add(time.Hour), "", now)
	job.NoteWait("b", now.Add(time.Hour), "", now.Add(time.Minute))
	job.NoteWait("a", time.Time{}, "", now.Add(2*time.Minute))
	job.NoteWait("b", time.Time{}, "", now.Add(3*time.Minute))
	if job.Waited != 3*time.Minute || !job.WaitingSince.IsZero() {
		t.Errorf("the job is %+v", job)
	}
}
