// Command glidepath keeps a Claude Code subscriber from hitting a usage limit
// in the middle of a task. This package only wires commands to the packages
// that do the work.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/glidepath/glidepath/cmd/internal/hook/dispatch"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/keychain"
	"github.com/glidepath/glidepath/internal/text"
)

func main() {
	env, envErr := host.System()
	if dispatch.Run(env, os.Args[1:]) || keychain.Serve(env, os.Args[1:]) {
		return
	}
	err := execute(env, envErr, os.Args[1:])
	if err == nil {
		return
	}
	status, hint := host.Explain(err)
	if !errors.Is(err, host.ErrReported) {
		fmt.Fprintln(env.Err, "error:", text.Clean(err.Error()))
	}
	if hint != "" {
		fmt.Fprintln(env.Err, "hint:", text.Clean(hint))
	}
	os.Exit(status)
}
