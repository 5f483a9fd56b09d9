//go:build unix

// Command jobs measures `glidepath jobs` with many past jobs beside `glidepath
// status`, and the status line with those jobs beside one without, in scratch homes.
//
//	go run ./bench/jobs
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/glidepath/glidepath/bench/internal/rig"
	"github.com/glidepath/glidepath/internal/testkit"
)

// A contestant is one command in one home. Its ratios are to the one at index base.
type contestant struct {
	name, home string
	args       []string
	want       string // in its output, to show that it did the work
	base       int

	wall, cpu []float64
}

func main() {
	jobs := flag.Int("jobs", 1000, "how many past jobs there are")
	stopped := flag.Int("stopped", 10, "how many of them are unfinished")
	rounds := flag.Int("rounds", 300, "how often each command runs")
	flag.Parse()
	rig.Main(func(dir string) error { return run(dir, max(*jobs, 1), *stopped, max(*rounds, 1)) })
}

func run(dir string, jobs, stopped, rounds int) error {
	if err := rig.Build(dir, "cmd/glidepath", "cmd/glidepath-hook"); err != nil {
		return err
	}
	full, hook := filepath.Join(dir, "glidepath"), filepath.Join(dir, "glidepath-hook")
	empty, used := filepath.Join(dir, "empty"), filepath.Join(dir, "used")
	for _, home := range []string{empty, used} {
		if err := os.MkdirAll(filepath.Join(home, ".claude"), 0o700); err != nil {
			return err
		}
		if err := errors.Join(command(home, full, "install", "--no-poll").Run(), command(home, hook, "statusline").Run()); err != nil {
			return err
		}
	}
	for i := range jobs {
		script, want := "true", 0
		if i < stopped {
			script, want = "kill $PPID; exec /bin/sleep 60", 143
		}
		cmd := command(used, full, "run", "--keep", "week=30", "--", "/bin/sh", "-c", script)
		if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want {
			return errors.Join(err, fmt.Errorf("a job printed %s", out))
		}
	}

	field := []*contestant{
		{name: "status, no jobs", home: empty, args: []string{full, "status"}, want: "35%"},
		{name: "status", home: used, args: []string{full, "status"}, want: "35%"},
		{name: "jobs", home: used, args: []string{full, "jobs"}, want: "worked"},
		{name: "jobs --format json", home: used, args: []string{full, "jobs", "--format", "json"}, want: "worked"},
		{name: "statusline, no jobs", home: empty, args: []string{hook, "statusline"}, want: "35%", base: 4},
		{name: "statusline", home: used, args: []string{hook, "statusline"}, want: "35%", base: 4},
	}
	for range rounds {
		for _, c := range field {
			cmd, start := command(c.home, c.args...), time.Now()
			if out, err := cmd.Output(); err != nil || !strings.Contains(string(out), c.want) {
				return errors.Join(err, fmt.Errorf("%s printed %q, want %q in it", c.name, out, c.want))
			}
			c.wall = append(c.wall, time.Since(start).Seconds())
			c.cpu = append(c.cpu, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
		}
	}
	fmt.Printf("%d past jobs, %d of them unfinished; medians of %d rounds\n", jobs, stopped, rounds)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\ttime\tratio\tCPU ratio")
	for _, c := range field {
		fmt.Fprintf(table, "%s\t%.2f ms\t%.2f\t%.2f\n", c.name, 1000*rig.Median(c.wall),
			rig.Median(c.wall)/rig.Median(field[c.base].wall), rig.Median(c.cpu)/rig.Median(field[c.base].cpu))
	}
	return table.Flush()
}

// command returns a command in a home whose clock stands still, with a status line's payload on stdin.
// It has no PATH, so that it starts no real client.
func command(home string, args ...string) *exec.Cmd {
	now := testkit.Noon()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = home, []string{"GLIDEPATH_NOW=" + now.Format(time.RFC3339)}
	for name, value := range testkit.HomeVars(home) {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Stdin = strings.NewReader(testkit.Payload("a-session", 1,
		testkit.Figure{Key: "five_hour", Used: 35, ResetsAt: now.Add(2 * time.Hour)}, testkit.Figure{Key: "seven_day", Used: 41, ResetsAt: now.Add(72 * time.Hour)}))
	return cmd
}
