//go:build unix

package job

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage/config"
)

// A runningJob is a job whose command goes on until the test ends it.
type runningJob struct {
	*testkit.Machine
	t   *testing.T
	env host.Env
	id  string
	// ahead is how far the job's clock has been set.
	ahead atomic.Int64
	ended chan error
}

func startJob(t *testing.T) *runningJob {
	j := &runningJob{Machine: testkit.NewMachine(t), t: t, ended: make(chan error, 1)}
	for _, name := range []string{"systemd-inhibit", "caffeinate"} {
		script := "#!/bin/sh\ntrap '' TERM; echo awake >>\"$HOME/machine\"; cat; echo asleep >>\"$HOME/machine\"\n"
		if err := os.Chmod(j.Write("bin/"+name, script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	j.Vars["PATH"] = filepath.Join(j.Home, "bin") + ":/usr/bin:/bin"
	t.Setenv("PATH", j.Vars["PATH"])
	j.env = j.Env()
	j.env.Now = func() time.Time { return testkit.Noon().Add(time.Duration(j.ahead.Load())) }
	setup := Setup{func(host.Env, string, []string) error { return nil }, func(host.Env, string) bool { return false }}
	errFile, err := os.Create(filepath.Join(j.Home, "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	j.env.Err = errFile
	go func() {
		defer errFile.Close()
		j.ended <- Run(j.env, config.Default(), setup, policy.Job{}, j.Home, []string{"sh", "-c", "until test -e end; do sleep 0.02; done"})
	}()
	j.awaitMachine("awake")
	j.id = gatestore.Jobs(j.env)[0].ID
	return j
}

func (j *runningJob) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(j.Home, name))
	return string(data)
}

func (j *runningJob) awaitMachine(states string) {
	j.t.Helper()
	testkit.Await(j.t, "the machine to be "+states, func() bool { return strings.Join(strings.Fields(j.read("machine")), " ") == states })
}

func (j *runningJob) update(change func(*gatestore.JobRecord)) {
	j.t.Helper()
	if err := gatestore.UpdateJob(j.env, j.id, change); err != nil {
		j.t.Fatal(err)
	}
}

func (j *runningJob) end() (status int) {
	j.Write("end", "")
	if err := <-j.ended; err != nil {
		status, _ = host.Explain(err)
	}
	return status
}

func TestTheMachineSleepsOnlyInALongWait(t *testing.T) {
	j := startJob(t)
	j.update(func(job *gatestore.JobRecord) { job.WaitingUntil = testkit.Noon().Add(13 * time.Hour) })
	j.awaitMachine("awake asleep")
	j.ahead.Store(int64(2 * time.Hour))
	j.awaitMachine("awake asleep awake")
	j.end()
	j.awaitMachine("awake asleep awake asleep")
}

func TestAJumpOfTheClockIsNoWork(t *testing.T) {
	for _, jump := range []time.Duration{-48 * time.Hour, 48 * time.Hour} {
		j := startJob(t)
		j.ahead.Store(int64(jump))
		if status, worked := j.end(), gatestore.Jobs(j.env)[0].Worked; status != 0 || worked <= 0 || worked > time.Hour {
			t.Errorf("after a jump of %v the status is %d, and it worked for %v", jump, status, worked)
		}
		j.awaitMachine("awake asleep")
	}
}

func TestAStopCountsWhileTheLockStaysBusy(t *testing.T) {
	j := startJob(t)
	unlock, err := state.Lock(state.In(j.env).JobLock(j.id), time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	if err := gatestore.UpdateJob(j.env, j.id, func(job *gatestore.JobRecord) { job.Stopped = "its time is up" }); !errors.Is(err, state.ErrBusy) {
		t.Errorf("with the lock busy, got %v", err)
	}
	if status := j.end(); status != statusUnfinished || !strings.Contains(j.read("stderr"), "stopped, as its time is up") || !gatestore.Jobs(j.env)[0].Unfinished {
		t.Errorf("the status is %d after %q", status, j.read("stderr"))
	}
	j.awaitMachine("awake asleep")
}

func TestALostRecordIsStoredAgain(t *testing.T) {
	j := startJob(t)
	if err := os.RemoveAll(j.env.StateDir()); err != nil {
		t.Fatal(err)
	}
	testkit.Await(t, "the record", func() bool { job, _ := gatestore.ReadJob(j.env, j.id); return len(job.Command) == 3 })
	j.end()
	j.awaitMachine("awake asleep")
}
