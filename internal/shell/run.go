package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/glidepath/glidepath/internal/host"
)

const (
	maxOutput = 64 << 10 // bytes
	// A command that has ended can leave a child behind that holds its stdout.
	linger = 200 * time.Millisecond
)

// ErrTimeout is in the error of a job that outlasted its timeout.
var ErrTimeout = errors.New("did not end")

// Job is a command line to run.
type Job struct {
	Line string
	// Args, if set, are a program and its arguments, which run without a shell in place of Line.
	Args  []string
	Input []byte
	// Vars are NAME=VALUE pairs that override the environment's.
	Vars    []string
	Timeout time.Duration
}

// Run returns what the job printed. One that outlasts its timeout or prints
// over 64 KB is ended, with its children, and that is an error. Its stderr is
// dropped: errors end up in bug reports, and a user's script can print secrets.
func (j Job) Run(env host.Env) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), j.Timeout)
	defer cancel()
	stdout := &capped{full: cancel}
	args := j.Args
	if args == nil {
		args = shellArgs(env, j.Line)
	}
	cmd := command(ctx, args)
	cmd.Env = append(env.Environ(), j.Vars...)
	cmd.Stdin, cmd.Stdout = bytes.NewReader(j.Input), stdout
	cmd.WaitDelay = linger
	err := cmd.Run()
	switch {
	case len(stdout.data) > maxOutput:
		return "", errors.New("printed over 64 KB")
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return string(stdout.data), nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("%w within %s", ErrTimeout, j.Timeout)
	}
	return "", err
}

// capped keeps what is written to it until that is over maxOutput.
type capped struct {
	data []byte
	full func()
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.data) <= maxOutput {
		c.data = append(c.data, p...)
	}
	if len(c.data) > maxOutput {
		c.full()
	}
	return len(p), nil
}
