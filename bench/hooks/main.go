//go:build unix

// Command hooks measures whole processes of statusline, gate and brief beside an
// empty Go program and two other status lines, in scratch homes.
//
//	go run ./bench/hooks
//
// The programs take turns, so that a busy machine slows them alike. It needs npm
// for CCometixLine, and oh-my-posh on the PATH; -peers=false leaves both out.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/glidepath/glidepath/bench/internal/rig"
	"github.com/glidepath/glidepath/internal/state"
)

const cclineVersion = "1.1.2"

// A contestant is one command, and what each of its runs took.
type contestant struct {
	name  string
	args  []string
	stdin func() []byte
	want  string // in its output, to show that it did the work
	every int    // a slow one runs only in every so many rounds

	wall, cpu, memory []float64
}

func main() {
	rounds := flag.Int("rounds", 500, "how often each program runs")
	peers := flag.Bool("peers", true, "measure the other status lines too")
	ccline := flag.String("ccline", "", "the CCometixLine `program`, instead of installing it")
	flag.Parse()
	rig.Main(func(dir string) error { return run(dir, max(*rounds, 1), *peers, *ccline) })
}

func run(dir string, rounds int, withPeers bool, ccline string) error {
	if err := rig.Build(dir, "cmd/glidepath", "cmd/glidepath-hook", "bench/hooks/testdata/empty", "bench/hooks/testdata/peak"); err != nil {
		return err
	}
	var peers map[string][]string
	if withPeers {
		var err error
		if peers, err = findPeers(dir, ccline); err != nil {
			return err
		}
	}
	fmt.Printf("%s/%s, %d cores; medians of %d rounds\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), rounds)
	for i, title := range []string{"A new user, 0.2 MB transcript", "500 MB transcript, a year of history, 1,000 past sessions, 5 MB .claude.json"} {
		h, err := newHome(filepath.Join(dir, "home"+strconv.Itoa(i)), i > 0)
		if err != nil {
			return err
		}
		field := contestants(dir, h, peers)
		if err := race(dir, h, field, rounds); err != nil {
			return err
		}
		fmt.Printf("\n%s\n", title)
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "\ttime\tratio\tCPU ratio\tpeak memory")
		for _, c := range field {
			fmt.Fprintf(table, "%s\t%.2f ms\t%.2f\t%.2f\t%.1f MB\n", c.name, 1000*rig.Median(c.wall),
				rig.Median(c.wall)/rig.Median(field[0].wall), rig.Median(c.cpu)/rig.Median(field[0].cpu), rig.Median(c.memory))
		}
		if err := table.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func contestants(dir string, h *home, peers map[string][]string) []*contestant {
	hook, replies := filepath.Join(dir, "glidepath-hook"), 1
	redraw := func() []byte { return h.status(replies, true) }
	event := func(fields object) func() []byte { return func() []byte { return h.payload(fields) } }
	field := []*contestant{
		{name: "empty Go program", args: []string{filepath.Join(dir, "empty")}, stdin: redraw},
		{name: "statusline", args: []string{hook, "statusline"}, stdin: redraw, want: "35%"},
		{name: "statusline, storing a reply", args: []string{hook, "statusline"}, want: "35%",
			stdin: func() []byte { replies++; return redraw() }},
		{name: "statusline, tailing the transcript", args: []string{hook, "statusline"}, want: "ctx",
			stdin: func() []byte { return h.status(replies, false) }},
		{name: "gate, reserving", args: []string{hook, "gate"}, stdin: func() []byte {
			_ = state.Write(h.store.Dir().Book(), struct{}{}) // or the rounds would add up to a swarm
			return h.payload(object{"hook_event_name": "PreToolUse", "tool_name": "Agent", "tool_use_id": "toolu_1", "tool_input": object{"prompt": "job"}})
		}},
		{name: "brief, session start", args: []string{hook, "brief"}, want: "35%", stdin: event(object{"hook_event_name": "SessionStart", "source": "startup"})},
		{name: "brief, no news", args: []string{hook, "brief"}, stdin: event(object{"hook_event_name": "UserPromptSubmit", "prompt": "go on"})},
		{name: "statusline in the full program", args: []string{filepath.Join(dir, "glidepath"), "statusline"}, stdin: redraw, want: "35%"},
	}
	for _, name := range []string{"oh-my-posh", "CCometixLine"} {
		if peers[name] != nil {
			field = append(field, &contestant{name: name, args: peers[name], stdin: redraw, want: "Opus", every: 25})
		}
	}
	return field
}

func findPeers(dir, ccline string) (map[string][]string, error) {
	posh, err := exec.LookPath("oh-my-posh")
	if ccline == "" {
		pkg := "@cometix/ccline-" + runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
		ccline = filepath.Join(dir, "node_modules", pkg, "ccline")
		err = errors.Join(err, rig.Install(dir, pkg+"@"+cclineVersion), os.Chmod(ccline, 0o700))
	}
	return map[string][]string{"oh-my-posh": {posh, "claude"}, "CCometixLine": {ccline}}, err
}

func race(dir string, h *home, field []*contestant, rounds int) error {
	// The refresh that a first status line would start is done beforehand.
	if _, _, err := h.exec(nil, filepath.Join(dir, "glidepath"), "refresh"); err != nil {
		return err
	}
	syscall.Sync()
	for round := range rounds {
		for _, c := range field {
			if round%max(c.every, 1) != 0 {
				continue
			}
			cmd, wall, err := h.exec(c.stdin(), c.args...)
			if out := fmt.Sprint(cmd.Stdout); err != nil || !strings.Contains(out, c.want) {
				return errors.Join(err, fmt.Errorf("%s printed %q, want %q in it", c.name, out, c.want))
			}
			c.wall = append(c.wall, wall.Seconds())
			c.cpu = append(c.cpu, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
			if round%100 == 0 {
				cmd, _, err := h.exec(c.stdin(), append([]string{filepath.Join(dir, "peak")}, c.args...)...)
				peak, parseErr := strconv.ParseInt(fmt.Sprint(cmd.Stderr), 10, 64)
				if err = errors.Join(err, parseErr); err != nil {
					return err
				}
				c.memory = append(c.memory, rig.Megabytes(peak))
			}
		}
	}
	return nil
}

func (h *home) exec(stdin []byte, args ...string) (*exec.Cmd, time.Duration, error) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Dir = h.environ(), h.project
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), new(bytes.Buffer), new(bytes.Buffer)
	start := time.Now()
	err := cmd.Run()
	return cmd, time.Since(start), err
}
