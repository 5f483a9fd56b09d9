//go:build unix

// Command ledger measures `glidepath report` and `glidepath why` beside `ccusage
// claude daily` and `cat`, on made-up transcripts in a scratch home, and checks
// the totals against the true ones. It then measures a `refresh` with nothing new,
// beside one with ten times the old transcripts. Last come the ledger's copy and its
// restoring, for a month of such transcripts and for ten months.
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
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/bench/internal/rig"
	"github.com/glidepath/glidepath/internal/testkit/gen"
	"github.com/glidepath/glidepath/transcript"
)

const (
	peerVersion = "20.0.24"
	month       = 30 * 24 * time.Hour
)

func main() {
	gb := flag.Float64("gb", 1, "size of the transcripts")
	rounds := flag.Int("rounds", 5, "how often each program runs")
	peer := flag.String("ccusage", "", "the native ccusage `program`, instead of installing it")
	old := flag.Int("old", 5000, "how many old transcripts the smaller refresh has")
	flag.Parse()
	rig.Main(func(dir string) error {
		program := filepath.Join(dir, "glidepath")
		if err := rig.Build(dir, "cmd/glidepath"); err != nil {
			return err
		}
		fmt.Printf("%d cores; medians of %d runs\n", runtime.NumCPU(), max(*rounds, 1))
		if err := reports(dir, program, *peer, *gb, max(*rounds, 1)); err != nil {
			return err
		}
		if err := refreshes(dir, program, *old, max(*rounds, 1)); err != nil {
			return err
		}
		return copies(dir, program, *gb, max(*rounds, 1))
	})
}

func reports(home, program, peer string, gb float64, rounds int) (err error) {
	if peer == "" {
		peer, err = installPeer(home)
		if err != nil {
			return err
		}
	}
	env, claude := rig.Env(home), filepath.Join(home, ".claude")
	truth, err := writeMonth(claude, gb, 0)
	files, findErr := transcript.Find(claude)
	if err := errors.Join(err, findErr, rig.History(env, month)); err != nil {
		return err
	}
	cat := []string{"cat"}
	for _, file := range files {
		cat = append(cat, strings.TrimPrefix(file.Path, home+"/")) // short, so that 10 GB fit one command line
	}

	report := []string{program, "report", "--by", "day", "--since", "all", "--format", "json"}
	field := []*contestant{
		{name: "ccusage " + peerVersion, args: []string{peer, "claude", "daily", "--offline", "--json"},
			check: hasTotals("totals.[inputTokens,outputTokens,cacheCreationTokens,cacheReadTokens]", truth)},
		{name: "cat", args: cat},
		{name: "glidepath, first report", args: report, check: hasTotals(ourTotals, truth),
			before: func() error { return removeLedger(env) }, after: func() error { return awaitCopy(env) }},
		{name: "glidepath, next report", args: report, check: hasTotals(ourTotals, truth)},
		{name: "glidepath why", args: []string{program, "why", "--format", "json"}, check: hasFindings},
	}
	for _, c := range field {
		c.home = home
	}
	fmt.Printf("\n%.2f GB in %d files, %d requests\n", float64(truth.Bytes)/1e9, truth.Files, truth.Requests)
	if err := race(field, rounds); err != nil {
		return err
	}
	fmt.Printf("The first report takes %.2f times as long as cat.\n", rig.Median(field[2].wall)/rig.Median(field[1].wall))
	return nil
}

// writeMonth makes the transcripts of a month that ended so many months ago.
func writeMonth(claude string, gb float64, ago int) (gen.Truth, error) {
	return gen.Write(claude, gen.Options{
		Bytes: int64(gb * 840e6), Sessions: max(int(gb*300), 1), Agents: 3, Span: month, End: time.Now().Add(-time.Duration(ago) * month), Seed: uint64(1 + ago),
	})
}

// refreshes times the background pass in two homes that differ in how many old transcripts they have.
func refreshes(dir, program string, old, rounds int) error {
	const filesPerSession = 4
	var field []*contestant
	for _, count := range []int{old, 10 * old} {
		home := filepath.Join(dir, fmt.Sprint("home-", count))
		truth, err := gen.Write(filepath.Join(home, ".claude"), gen.Options{
			Bytes: int64(count) * 100, Sessions: max(count/filesPerSession, 1), Agents: filesPerSession - 1, Span: month, End: time.Now(), Seed: 1,
		})
		config := rig.Env(home).ConfigFile()
		err = errors.Join(err, os.MkdirAll(filepath.Dir(config), 0o700), os.WriteFile(config, []byte("[poll]\nenabled = false\n"), 0o600))
		if err != nil {
			return err
		}
		first := contestant{home: home, args: []string{program, "report", "--since", "all", "--format", "json"}, check: hasTotals(ourTotals, truth)}
		if err := errors.Join(first.run(), awaitCopy(rig.Env(home))); err != nil {
			return err
		}
		field = append(field, &contestant{name: fmt.Sprintf("%d transcripts", truth.Files), home: home, args: []string{program, "refresh"}})
	}
	fmt.Println("\nrefresh, with nothing new")
	return race(field, 5*rounds)
}

// ourTotals is the path to input, output, cache write and cache read in a report.
const ourTotals = "total.[input,output,cache_write,cache_read]"

func hasTotals(path string, truth gen.Truth) func([]byte) error {
	want := fmt.Sprintf("[%d,%d,%d,%d]", truth.Input, truth.Output, truth.CacheWrite, truth.CacheRead)
	return func(out []byte) error {
		if got := gjson.GetBytes(out, path).Raw; got != want {
			return fmt.Errorf("totals are %s, want %s", got, want)
		}
		return nil
	}
}

func hasFindings(out []byte) error {
	if !gjson.GetBytes(out, "findings.0.kind").Exists() {
		return fmt.Errorf("no findings in %s", out)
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
