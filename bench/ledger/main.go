//go:build unix

// Command ledger measures `glidepath report` beside `ccusage claude daily`, on
// made-up transcripts in a scratch home, and checks both against the true totals.
//
//	go run ./bench/ledger           1 GB
//	go run ./bench/ledger -gb 10
//
// It needs npm, for the pinned ccusage. Times are with a warm file cache.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/bench/internal/rig"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit/gen"
)

const (
	peerVersion = "20.0.24"
	month       = 30 * 24 * time.Hour
)

func main() {
	gb := flag.Float64("gb", 1, "size of the transcripts")
	rounds := flag.Int("rounds", 5, "how often each program runs")
	peer := flag.String("ccusage", "", "the native ccusage `program`, instead of installing it")
	flag.Parse()
	rig.Main(func(home string) error { return run(home, *gb, max(*rounds, 1), *peer) })
}

// A contestant is one command, and what each of its runs took.
type contestant struct {
	name   string
	args   []string
	totals string // a gjson path to input, output, cache write and cache read
	fresh  bool   // whether it starts without a ledger

	wall, cpu, memory []float64
}

func run(home string, gb float64, rounds int, peer string) error {
	program := filepath.Join(home, "glidepath")
	err := rig.Build(home, "cmd/glidepath")
	if err != nil {
		return err
	}
	if peer == "" {
		if peer, err = installPeer(home); err != nil {
			return err
		}
	}
	env := rig.Env(home)
	truth, err := gen.Write(filepath.Join(home, ".claude"), gen.Options{
		Bytes: int64(gb * 840e6), Sessions: int(gb * 300), Agents: 3, Span: month, End: time.Now(), Seed: 1,
	})
	if err = errors.Join(err, rig.History(env, month)); err != nil {
		return err
	}
	syscall.Sync() // or the first run's own sync would wait for the generator's writes

	report := []string{program, "report", "--by", "day", "--since", "all", "--format", "json"}
	const ours = "total.[input,output,cache_write,cache_read]"
	field := []*contestant{
		{name: "ccusage " + peerVersion, args: []string{peer, "claude", "daily", "--offline", "--json"},
			totals: "totals.[inputTokens,outputTokens,cacheCreationTokens,cacheReadTokens]"},
		{name: "glidepath, first report", args: report, totals: ours, fresh: true},
		{name: "glidepath, next report", args: report, totals: ours},
	}
	for range rounds {
		for _, c := range field {
			if err := c.run(env, truth); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}

	fmt.Printf("%.2f GB in %d files, %d requests; %d cores; medians of %d runs; all totals exact\n\n",
		float64(truth.Bytes)/1e9, truth.Files, truth.Requests, runtime.NumCPU(), rounds)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\ttime\tratio\tCPU time\tratio\tpeak memory\tratio")
	for _, c := range field {
		fmt.Fprintf(table, "%s\t%.3f s\t%.3f\t%.3f s\t%.3f\t%.0f MB\t%.2f\n", c.name,
			rig.Median(c.wall), rig.Median(c.wall)/rig.Median(field[0].wall), rig.Median(c.cpu), rig.Median(c.cpu)/rig.Median(field[0].cpu),
			rig.Median(c.memory), rig.Median(c.memory)/rig.Median(field[0].memory))
	}
	return table.Flush()
}

func (c *contestant) run(env host.Env, truth gen.Truth) error {
	if c.fresh {
		if err := os.RemoveAll(state.In(env).Ledger().Path); err != nil {
			return err
		}
	}
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Env, cmd.Dir, cmd.Stderr = []string{"HOME=" + env.Home(), "TZ=UTC"}, env.Home(), struct{ io.Writer }{os.Stderr} // no terminal, so no progress
	start := time.Now()
	out, err := cmd.Output()
	if err != nil {
		return err
	}
	c.wall = append(c.wall, time.Since(start).Seconds())
	c.cpu = append(c.cpu, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
	c.memory = append(c.memory, rig.Megabytes(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss))
	if got, want := gjson.GetBytes(out, c.totals).Raw, fmt.Sprintf("[%d,%d,%d,%d]", truth.Input, truth.Output, truth.CacheWrite, truth.CacheRead); got != want {
		return fmt.Errorf("totals are %s, want %s", got, want)
	}
	return nil
}

func installPeer(dir string) (string, error) {
	if err := rig.Install(dir, "ccusage@"+peerVersion); err != nil {
		return "", err
	}
	// The native program, without the start-up of Node.
	native := "ccusage-" + runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	program := filepath.Join(dir, "node_modules", "@ccusage", native, "bin", "ccusage")
	return program, os.Chmod(program, 0o700)
}
