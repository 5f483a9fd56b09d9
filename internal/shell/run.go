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

// ErrTimeout is in the error of a command that outlasted its timeout.
var ErrTimeout = errors.New("did not end")

// Command is a command line, or a program, to run.
type Command struct {
	// Text is the command line, for the shell.
	Text string
	// Args, if set, are a program and its arguments, which run without a shell in place of Text.
	Args  []string
	Input []byte
	// Vars are NAME=VALUE pairs that override the environment's.
	Vars    []string
	Timeout time.Duration
}

// Run returns what the command printed. One that outlasts its timeout or prints
// over 64 KB is ended, with its children, and that is an error. Its stderr is
// dropped: errors end up in bug reports, and a user's script can print secrets.
func (c Command) Run(env host.Env) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), c.Timeout)
	defer cancel()
	stdout := &capped{full: cancel}
	args := c.Args
	if args == nil {
		args = shellArgs(env, c.Text)
	}
	cmd := command(ctx, args)
	cmd.Env = append(env.Environ(), c.Vars...)
	cmd.Stdin, cmd.Stdout = bytes.NewReader(c.Input), stdout
	cmd.WaitDelay = linger
	err := cmd.Run()
	switch {
	case len(stdout.data) > maxOutput:
		return "", errors.New("printed over 64 KB")
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return string(stdout.data), nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("%w within %s", ErrTimeout, c.Timeout)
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
