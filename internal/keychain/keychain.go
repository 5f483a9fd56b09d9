// Package keychain reads Claude Code's login from the macOS Keychain, with go-keyring.
//
// That library starts macOS's security program, as the client does, so macOS
// does not prompt after each renewal of the token. But the program can hang, and
// the library cannot end it. So glidepath makes the call in a child process of
// its own, which answers over a pipe, and ends that process group at the timeout.
package keychain

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
	"github.com/glidepath/glidepath/internal/text"
)

const (
	// Command is the child's first argument. The service and the account follow it.
	Command = "read-keychain"
	// parentVariable holds the process id of the glidepath that asks.
	parentVariable = "GLIDEPATH_KEYCHAIN_PARENT"
)

// Exit statuses of the security program.
const (
	statusLocked   = 36
	statusNotFound = 44
)

// ErrTimeout is the error of a Keychain that did not answer in time.
var ErrTimeout = errors.New("the Keychain did not answer; it may be locked, or asking for permission")

var errUnreadable = errors.New("the Keychain could not be read")

// An answer is what the child prints. An item also holds the secrets of MCP
// servers, which are left out.
type answer struct {
	Login  json.RawMessage `json:"claudeAiOauth,omitempty"`
	Locked bool            `json:"locked,omitempty"`
	Failed bool            `json:"failed,omitempty"`
}

// Login returns the item's login in the form of a credentials file. It has no
// token if there is no such item or no Keychain. No error holds a secret.
func Login(env host.Env, service, account string, timeout time.Duration) ([]byte, error) {
	if !env.HasKeychain {
		return nil, nil
	}
	ask := askHere
	if env.IsGlidepath {
		ask = askChild
	}
	got, err := ask(env, service, account, timeout)
	switch {
	case err != nil:
		return nil, err
	case got.Locked:
		return nil, errors.New("the Keychain is locked")
	case got.Failed:
		return nil, errUnreadable
	}
	return json.Marshal(got)
}

func askChild(env host.Env, service, account string, timeout time.Duration) (answer, error) {
	self, err := env.Program()
	if err != nil {
		return answer{}, errUnreadable
	}
	output, err := shell.Command{
		Args:    []string{self, Command, service, account},
		Vars:    []string{parentVariable + "=" + strconv.Itoa(os.Getpid())},
		Timeout: timeout,
	}.Run(env)
	if errors.Is(err, shell.ErrTimeout) {
		return answer{}, ErrTimeout
	}
	var got answer
	if err != nil || json.Unmarshal([]byte(output), &got) != nil {
		return answer{}, errUnreadable
	}
	return got, nil
}

// askHere is for a program that imports glidepath as a library, and so would not
// understand Command. It returns at the timeout, but cannot end the security program.
func askHere(_ host.Env, service, account string, timeout time.Duration) (answer, error) {
	done := make(chan answer, 1)
	go func() { done <- get(service, account) }()
	select {
	case got := <-done:
		return got, nil
	case <-time.After(timeout):
		return answer{}, ErrTimeout
	}
}

// Serve does the child's work if args are the child's, and reports whether they
// were. It answers only a parent that names itself, and only into a pipe, so that
// no command that a person or an agent types prints the token by accident.
func Serve(env host.Env, args []string) bool {
	if !env.HasKeychain || len(args) != 3 || args[0] != Command ||
		env.Getenv(parentVariable) != strconv.Itoa(os.Getppid()) || !isPipe(env.Out) {
		return false
	}
	_ = json.NewEncoder(env.Out).Encode(get(args[1], args[2])) // the parent notices a missing answer
	return true
}

func isPipe(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

func get(service, account string) answer {
	item, err := keyring.Get(service, account)
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	}
	switch {
	case err == nil:
		return answer{Login: loginIn(item)}
	case errors.Is(err, keyring.ErrNotFound), status == statusNotFound:
		return answer{}
	}
	return answer{Locked: status == statusLocked, Failed: true}
}

// loginIn finds the login in what keyring.Get returned. That has the security
// program's warnings in rows before or after the item, and the item is bare hex
// if it has any byte outside printable ASCII.
func loginIn(output string) json.RawMessage {
	for output != "" {
		row, rest, _ := strings.Cut(output, "\n")
		item, err := hex.DecodeString(strings.TrimSpace(row))
		if err != nil {
			item = []byte(output)
		}
		var found answer
		if json.NewDecoder(bytes.NewReader(text.Decode(item))).Decode(&found) == nil && found.Login != nil {
			return found.Login
		}
		output = rest
	}
	return nil
}
