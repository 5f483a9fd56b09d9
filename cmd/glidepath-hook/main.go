// Command glidepath-hook is glidepath's statusline, gate and brief alone, in a
// program that starts faster. It is optional, and needs glidepath beside it.
//
// It lives for a millisecond, so the runtime need not watch the CPU count.
//
//go:debug updatemaxprocs=0
package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/glidepath/glidepath/cmd/internal/hook/dispatch"
	"github.com/glidepath/glidepath/internal/host"
)

const help = `usage: glidepath-hook statusline|gate|brief

Claude Code starts this program; "glidepath install" sets that up.
Every other command is in glidepath, which must be in the same folder. To get both:

  go install github.com/glidepath/glidepath/cmd/...@latest
`

func main() {
	env, _ := host.System() // a hook goes on with the real clock
	switch args := os.Args[1:]; {
	case dispatch.Run(env, args):
	case slices.Equal(args, []string{"--version"}):
		fmt.Fprintln(env.Out, "glidepath-hook", host.Version())
	case slices.Contains(args, "--help"), slices.Contains(args, "-h"):
		fmt.Fprint(env.Out, help)
	default:
		fmt.Fprint(env.Err, help)
		os.Exit(1) // not 2, which would block a tool call
	}
}
