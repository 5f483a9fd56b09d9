//go:build unix

// Command sync measures how `glidepath sync` merges a shared folder in which many
// machines have a year each, and then one with ten times as many machines. It
// checks the totals, and that a pass with nothing new writes nothing.
//
//	go run ./bench/sync
//	go run ./bench/sync -days 30
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/bench/internal/rig"
)

func main() {
	machines := flag.Int("machines", 20, "how many other machines there are, in the smaller folder")
	days := flag.Int("days", 365, "how long each has worked")
	flag.Parse()
	rig.Main(func(dir string) error { return run(dir, *machines, *days) })
}

// A cost is what one command took.
type cost struct {
	name              string
	wall, cpu, memory float64
}

func run(dir string, machines, days int) error {
	if err := rig.Build(dir, "cmd/glidepath"); err != nil {
		return err
	}
	var sizes [2][]cost
	for i, n := range []int{machines, 10 * machines} {
		h := home{program: filepath.Join(dir, "glidepath"), dir: filepath.Join(dir, fmt.Sprint("home-", n))}
		if err := errors.Join(h.measure(n, days), os.RemoveAll(h.dir)); err != nil {
			return err
		}
		sizes[i] = h.costs
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\n\ttime\tat 10 times\tCPU time\tat 10 times\tpeak memory\tat 10 times")
	for i, small := range sizes[0] {
		large := sizes[1][i]
		fmt.Fprintf(table, "%s\t%.2f s\t×%.1f\t%.2f s\t×%.1f\t%.0f MB\t×%.1f\n", small.name,
			small.wall, large.wall/small.wall, small.cpu, large.cpu/small.cpu, small.memory, large.memory/small.memory)
	}
	return table.Flush()
}

// A home is the machine that merges.
type home struct {
	program, dir string
	costs        []cost
}

func (h *home) measure(machines, days int) error {
	config := filepath.Join(h.dir, ".config", "glidepath", "config.toml")
	team := team{dir: filepath.Join(h.dir, "shared"), machines: machines}
	err := errors.Join(os.MkdirAll(filepath.Dir(config), 0o700), os.WriteFile(config, []byte("poll.enabled = false\nsync.dir = \"shared\"\n"), 0o600),
		os.WriteFile(filepath.Join(h.dir, ".claude.json"), []byte(login), 0o600))
	for ago := days; ago > 0 && err == nil; ago-- {
		err = team.work(ago)
	}
	if err != nil {
		return err
	}
	syscall.Sync()
	fmt.Printf("%d machines: %d files of %.0f MB, with %d requests and %d readings\n", machines, team.files, float64(team.bytes)/1e6, team.requests, team.readings)

	_, first := h.run("first merge", "sync")
	err = errors.Join(first, team.work(0))
	_, next := h.run("next merge, of a new day from each", "sync")
	before := h.files()
	_, idle := h.run("a pass with nothing new", "sync")
	if !maps.Equal(before, h.files()) {
		err = errors.Join(err, errors.New("a pass with nothing new wrote something"))
	}
	_, week := h.run("report of the week", "report")
	all, year := h.run("report of all, by account", "report", "--by", "account", "--since", "all", "--format", "json")
	if got, want := gjson.Get(all, "total.[requests,output]").Raw, fmt.Sprintf("[%d,%d]", team.requests, team.output); got != want {
		err = errors.Join(err, fmt.Errorf("requests and output are %s, want %s", got, want))
	}
	return errors.Join(err, next, idle, week, year)
}

func (h *home) run(name string, args ...string) (string, error) {
	cmd := exec.Command(h.program, args...)
	cmd.Env, cmd.Dir, cmd.Stderr = []string{"HOME=" + h.dir, "TZ=UTC", "GLIDEPATH_NOW=" + now().Format(time.RFC3339)}, h.dir, os.Stderr
	start := time.Now()
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	h.costs = append(h.costs, cost{
		name, time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(),
		rig.Megabytes(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss),
	})
	return string(out), nil
}

// files returns when each file in the home was last written.
func (h *home) files() map[string]time.Time {
	written := map[string]time.Time{}
	_ = filepath.Walk(h.dir, func(path string, info fs.FileInfo, err error) error { // A file that is missing shows as a difference.
		if err == nil && !info.IsDir() {
			written[path] = info.ModTime()
		}
		return err
	})
	return written
}
