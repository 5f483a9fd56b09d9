// Package hook runs the commands that Claude Code starts.
//
// They must exit 0 whatever happens: status 2 blocks the user's tool call, and
// any other blanks the status line. Their stdout is the client's to read. So
// Run returns nothing, and every fault goes to the log that doctor shows.
package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"syscall"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
)

const maxPayload = 16 << 20 // bytes

// Invocation is one run of a hook.
type Invocation struct {
	Env    host.Env
	Config config.Config
	Args   []string
	// Payload is the JSON object on stdin. If there was none to read, it does
	// not exist, and every path in it is missing.
	Payload gjson.Result
}

// Run reads the payload and the config, and calls command with them.
func Run(env host.Env, name string, args []string, command func(Invocation) error) {
	defer func() {
		if cause := recover(); cause != nil {
			state.LogFault(env, name, fmt.Errorf("panic: %v", cause))
		}
	}()
	// Otherwise a client that has stopped reading kills the process.
	signal.Ignore(syscall.SIGPIPE)

	payload, err := readPayload(env.In)
	state.LogFault(env, name, err)
	state.LogFault(env, name, command(Invocation{env, config.Load(env), args, payload}))
}

// NoArgs returns an error if the call has arguments.
func (c Invocation) NoArgs() error {
	if len(c.Args) > 0 {
		return fmt.Errorf("unknown argument %q", c.Args[0])
	}
	return nil
}

func readPayload(in io.Reader) (gjson.Result, error) {
	if host.IsTerminal(in) { // run by hand
		return gjson.Result{}, nil
	}
	buffer := bytes.NewBuffer(make([]byte, 0, 4096)) // room for most payloads
	if _, err := buffer.ReadFrom(io.LimitReader(in, maxPayload+1)); err != nil {
		return gjson.Result{}, fmt.Errorf("reading the payload: %w", err)
	}
	data := buffer.Bytes()
	if len(data) > maxPayload {
		return gjson.Result{}, errors.New("the payload is over 16 MB")
	}
	data = bytes.TrimSpace(text.Decode(data))
	// Unlike gjson's own check, this one limits nesting, so the stack cannot overflow.
	if len(data) > 0 && (data[0] != '{' || !json.Valid(data)) {
		return gjson.Result{}, errors.New("the payload is not a JSON object, or is nested too deeply")
	}
	return gjson.ParseBytes(data), nil
}
