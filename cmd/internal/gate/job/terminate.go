package job

import (
	"time"

	system "github.com/shirou/gopsutil/v4/process"

	"github.com/glidepath/glidepath/internal/process"
)

// killAfter is how long a process that is asked to end has to do so.
const killAfter = 10 * time.Second

// A terminator asks processes to end, and kills those that do not. It has the time
// at which each was first seen to have been asked, or zero before that.
type terminator map[process.Process]time.Time

// terminate asks a process and all that it has started to end, so that no loop in a script of its own goes on.
func (t terminator) terminate(root process.Process) {
	if _, asked := t[root]; asked || !root.Running() {
		return
	}
	// The children are listed first, since they get another parent once theirs has ended.
	for _, p := range descendants(root, childrenOf) {
		t.terminateAlone(p)
	}
}

// terminateAlone asks a client to end. It ends its own children, and listing them would give it the time for more requests.
func (t terminator) terminateAlone(p process.Process) {
	if _, asked := t[p]; !asked {
		t[p] = time.Time{}
		_ = p.Terminate() // it may just have ended
	}
}

// killLate kills the processes whose time to end is up, and reports whether any is still there.
func (t terminator) killLate(now time.Time) (remain bool) {
	for p, at := range t {
		switch {
		case !p.Running():
			delete(t, p)
		case at.IsZero():
			t[p] = now
		case now.Sub(at) >= killAfter:
			_ = p.Kill() // it may just have ended
			delete(t, p)
		}
	}
	return len(t) > 0
}

// finish returns once all that were asked to end have ended or been killed.
func (t terminator) finish() {
	for now := <-time.After(0); t.killLate(now); {
		now = <-time.After(quickTick)
	}
}

func childrenOf(parent process.Process) (children []process.Process) {
	found, _ := (&system.Process{Pid: int32(parent.PID)}).Children() // one that has just ended has none
	for _, child := range found {
		children = append(children, process.Find(int(child.Pid)))
	}
	return children
}

func parentOf(child process.Process) process.Process {
	pid, _ := (&system.Process{Pid: int32(child.PID)}).Ppid() // one that has just ended has none
	return process.Find(int(pid))
}

// startedBy reports whether child can be parent's. Windows leaves an orphan the id of its
// parent, which a later process may get. So a child that is older than its parent is not its child.
func startedBy(child, parent process.Process) bool {
	return child.PID != 0 && parent.PID != 0 && child.PID != parent.PID && child.Start >= parent.Start
}

// descendants returns a process, and then all that it has started.
func descendants(root process.Process, children func(process.Process) []process.Process) []process.Process {
	all := []process.Process{root}
	for _, child := range children(root) {
		if startedBy(child, root) {
			all = append(all, descendants(child, children)...)
		}
	}
	return all
}

// descendsFrom reports whether p is root, or was started by it through any others.
func descendsFrom(p, root process.Process) bool {
	for p != root {
		parent := parentOf(p)
		if !startedBy(p, parent) {
			return false
		}
		p = parent
	}
	return p.PID != 0
}
