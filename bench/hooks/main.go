//go:build unix

// Command hooks measures whole processes of statusline, gate and brief beside an
// empty Go program and two other status lines, in scratch homes.
//
//	go run ./bench/hooks
//
// The programs take turns, so that a busy machine slows them alike. It needs npm
// for CCometixLine, and oh-my-posh on the PATH; -peers=false leaves both out.
// -against names a checkout of another version, whose hooks then run in turn with these.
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
)

const cclineVersion = "1.1.2"

// A contestant is one command, and what each of its runs took.
type contestant struct {
	name  string
	home  *home
	args  []string
	stdin func() []byte
	want  string // in its output, to show that it did the work
	every int    // a slow one runs only in every so many rounds

	wall, cpu, memory []float64
}

type options struct {
	rounds          int
	peers, aged     bool
	ccline, against string
}

func main() {
	var o options
	flag.IntVar(&o.rounds, "rounds", 500, "how often each program runs")
	flag.BoolVar(&o.peers, "peers", true, "measure the other status lines too")
	flag.BoolVar(&o.aged, "aged", true, "measure in an aged home too, which takes 500 MB of disk")
	flag.StringVar(&o.ccline, "ccline", "", "the CCometixLine `program`, instead of installing it")
	flag.StringVar(&o.against, "against", "", "measure the glidepath checkout in this `folder` too")
	flag.Parse()
	o.rounds = max(o.rounds, 1)
	rig.Main(o.run)
}

func (o options) run(dir string) error {
	err := rig.Build(dir, "cmd/glidepath", "cmd/glidepath-hook", "bench/hooks/testdata/empty", "bench/hooks/testdata/peak")
	if err == nil && o.against != "" {
		err = rig.BuildFrom(o.against, filepath.Join(dir, "other"), "cmd/glidepath", "cmd/glidepath-hook")
	}
	var peers map[string][]string
	if err == nil && o.peers {
		peers, err = findPeers(dir, o.ccline)
	}
	if err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores; medians of %d rounds\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), o.rounds)
	titles := []string{"A new user, 0.2 MB transcript"}
	if o.aged {
		titles = append(titles, "500 MB transcript, a year of history, 1,000 past sessions, 5 MB .claude.json")
	}
	for i, title := range titles {
		field, err := o.contestants(dir, i > 0, peers)
		if err == nil {
			err = race(filepath.Join(dir, "peak"), field, o.rounds)
		}
		if err != nil {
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

// contestants returns every contestant, the empty program first. Each version of
// glidepath has a home of its own, since their stored formats can differ.
func (o options) contestants(dir string, aged bool, peers map[string][]string) ([]*contestant, error) {
	h, err := newHome(dir, aged)
	if err != nil {
		return nil, err
	}
	payload := func() []byte { return h.status(1, true) }
	field := append([]*contestant{{name: "empty Go program", home: h, args: []string{filepath.Join(dir, "empty")}, stdin: payload}}, contestants(dir, h)...)
	if o.against != "" {
		other := filepath.Join(dir, "other")
		theirHome, err := newHome(other, aged)
		if err != nil {
			return nil, err
		}
		for _, c := range contestants(other, theirHome) {
			c.name = filepath.Base(o.against) + ": " + c.name
			field = append(field, c)
		}
	}
	for _, name := range []string{"oh-my-posh", "CCometixLine"} {
		if peers[name] != nil {
			field = append(field, &contestant{name: name, home: h, args: peers[name], stdin: payload, want: "Opus", every: 25})
		}
	}
	return field, nil
}

// contestants returns the commands of the glidepath whose programs are in dir.
func contestants(dir string, h *home) []*contestant {
	hook, replies := filepath.Join(dir, "glidepath-hook"), 1
	redraw := func() []byte { return h.status(replies, true) }
	event := func(fields object) func() []byte { return func() []byte { return h.payload(fields) } }
	field := []*contestant{
		{name: "statusline", args: []string{hook, "statusline"}, stdin: redraw, want: "35%"},
		{name: "statusline, storing a reply", args: []string{hook, "statusline"}, want: "35%",
			stdin: func() []byte { replies++; return redraw() }},
		{name: "statusline, tailing the transcript", args: []string{hook, "statusline"}, want: "ctx",
			stdin: func() []byte { return h.status(replies, false) }},
		{name: "gate, reserving", args: []string{hook, "gate"}, stdin: func() []byte {
			h.emptyGate() // or the rounds would add up to a swarm
			return h.payload(object{"hook_event_name": "PreToolUse", "tool_name": "Agent", "tool_use_id": "toolu_1", "tool_input": object{"prompt": "job"}})
		}},
		{name: "gate, answering the mod", args: []string{hook, "gate"}, want: `"go"`, stdin: event(object{
			"hook_event_name": "GlidepathMod", "v": 2, "process": "bench", "steps": []object{{"id": "1", "agentId": "a1", "model": "claude-opus-5-6"}},
		})},
		{name: "brief, session start", args: []string{hook, "brief"}, want: "35%", stdin: event(object{"hook_event_name": "SessionStart", "source": "startup"})},
		{name: "brief, no news", args: []string{hook, "brief"}, stdin: event(object{"hook_event_name": "UserPromptSubmit", "prompt": "go on"})},
		{name: "statusline in the full program", args: []string{filepath.Join(dir, "glidepath"), "statusline"}, stdin: redraw, want: "35%"},
	}
	for _, c := range field {
		c.home = h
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

// race runs the contestants in turn. peak is the program that measures their memory.
func race(peak string, field []*contestant, rounds int) error {
	syscall.Sync()
	for round := range rounds {
		for _, c := range field {
			if round%max(c.every, 1) != 0 {
				continue
			}
			cmd, wall, err := c.home.exec(c.stdin(), c.args...)
			if out := fmt.Sprint(cmd.Stdout); err != nil || !strings.Contains(out, c.want) {
				return errors.Join(err, fmt.Errorf("%s printed %q, want %q in it", c.name, out, c.want))
			}
			c.wall = append(c.wall, wall.Seconds())
			c.cpu = append(c.cpu, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
			if round%100 == 0 {
				cmd, _, err := c.home.exec(c.stdin(), append([]string{peak}, c.args...)...)
				maxRSS, parseErr := strconv.ParseInt(fmt.Sprint(cmd.Stderr), 10, 64)
				if err = errors.Join(err, parseErr); err != nil {
					return err
				}
				c.memory = append(c.memory, rig.Megabytes(maxRSS))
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
