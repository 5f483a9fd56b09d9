//go:build e2e

package lab

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Result is how a command ended.
type Result struct {
	Out, Err string
	Code     int
}

// Process is a command that runs beside the test, with no terminal. It is killed when the test ends.
type Process struct {
	lab      *Lab
	cmd      *exec.Cmd
	out, err output
	ended    chan struct{}
}

// output collects a stream that the test reads while it is being written.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Go starts a command in the project as the user, and does not wait for it.
func (l *Lab) Go(name string, args ...string) *Process {
	l.t.Helper()
	return l.keep(l.start(nil, name, args...))
}

func (l *Lab) start(input io.Reader, name string, args ...string) *Process {
	l.t.Helper()
	// env looks the name up on the lab's PATH, where exec would use the test's.
	cmd := exec.Command("/usr/bin/env", append([]string{name}, args...)...)
	p := &Process{lab: l, cmd: cmd, ended: make(chan struct{})}
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = l.Project, assignments(l.env), input, &p.out, &p.err
	cmd.WaitDelay = timeout
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Getuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	l.check(cmd.Start())
	go func() {
		_ = cmd.Wait() // The exit status is in ProcessState.
		close(p.ended)
	}()
	return p
}

// keep has a process end with the test, and logs its output if the test has failed.
func (l *Lab) keep(p *Process) *Process {
	l.t.Cleanup(func() {
		if l.t.Failed() {
			l.t.Logf("%q printed:\n%s\n%s", p.cmd.Args[1:], tail(p.Out()), tail(p.Err()))
		}
		p.kill()
	})
	return p
}

func tail(text string) string { return text[max(0, len(text)-2000):] }

func (p *Process) kill() {
	if !p.Ended() {
		_ = syscall.Kill(-p.ID(), syscall.SIGKILL) // It may just have ended.
	}
}

// ID returns the process's id.
func (p *Process) ID() int { return p.cmd.Process.Pid }

// Out returns the standard output so far.
func (p *Process) Out() string { return p.out.String() }

// Err returns the standard error so far.
func (p *Process) Err() string { return p.err.String() }

// Ended reports whether the command has ended.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Wait waits until the command has ended.
func (p *Process) Wait() Result {
	p.lab.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(2 * p.lab.Timeout):
		p.kill()
		p.lab.t.Fatalf("%q did not end\n%s%s", p.cmd.Args[1:], tail(p.Out()), tail(p.Err()))
	}
	return Result{p.Out(), p.Err(), p.cmd.ProcessState.ExitCode()}
}

// Processes returns the ids of the lab's running programs of a name, such as "claude".
func (l *Lab) Processes(name string) (ids []int) {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		// A process can end at any time, and then has neither file.
		if program, _ := os.ReadFile(dir + "/comm"); string(program) != name+"\n" {
			continue
		}
		if environ, _ := os.ReadFile(dir + "/environ"); bytes.Contains(environ, []byte("HOME="+l.Home+"\x00")) {
			id, _ := strconv.Atoi(filepath.Base(dir))
			ids = append(ids, id)
		}
	}
	return ids
}

// Signal sends a signal to the lab's running programs of a name.
func (l *Lab) Signal(signal syscall.Signal, name string) {
	for _, id := range l.Processes(name) {
		_ = syscall.Kill(id, signal) // It may just have ended.
	}
}

// Try runs a command in the project as the user, with the given standard input.
func (l *Lab) Try(input, name string, args ...string) Result {
	l.t.Helper()
	return l.start(strings.NewReader(input), name, args...).Wait()
}

// Run runs a command that must succeed, and returns its standard output.
func (l *Lab) Run(name string, args ...string) string {
	l.t.Helper()
	result := l.Try("", name, args...)
	if result.Code != 0 {
		l.t.Fatalf("%s %q: exit status %d\n%s%s", name, args, result.Code, result.Out, result.Err)
	}
	return result.Out
}

// Glidepath runs a glidepath command that must succeed, and returns its standard output.
func (l *Lab) Glidepath(args ...string) string {
	l.t.Helper()
	return l.Run("glidepath", args...)
}

// Print runs the client on one prompt with nobody attending, and returns its answer.
func (l *Lab) Print(prompt string, args ...string) string {
	l.t.Helper()
	return l.Run("claude", append([]string{"-p", prompt}, args...)...)
}
