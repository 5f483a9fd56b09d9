//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/glidepath/glidepath/bench/internal/rig"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit/gen"
)

// copies times the ledger's copy, and the report that restores a deleted ledger
// from it, when all transcripts are gone.
func copies(dir, program string, gb float64, rounds int) error {
	home := filepath.Join(dir, "home-copies")
	env, claude := rig.Env(home), filepath.Join(home, ".claude")
	files, report := state.In(env), []string{program, "report", "--since", "all", "--format", "json"}
	var all gen.Truth
	for ago := range 10 {
		truth, err := writeMonth(claude, gb, ago)
		if err != nil {
			return err
		}
		all.Requests, all.Input, all.Output = all.Requests+truth.Requests, all.Input+truth.Input, all.Output+truth.Output
		all.CacheWrite, all.CacheRead = all.CacheWrite+truth.CacheWrite, all.CacheRead+truth.CacheRead
		forgetCopy := func() error { return os.RemoveAll(files.LedgerCopyRecord().Path) }
		copied := func() error { return awaitCopy(env) }
		read := contestant{home: home, args: report, check: hasTotals(ourTotals, all), before: forgetCopy, after: copied}
		if err := errors.Join(read.run(), os.RemoveAll(claude)); err != nil {
			return err
		}
		if ago != 0 && ago != 9 {
			continue
		}
		info, err := os.Stat(files.LedgerCopy().Path)
		if err != nil {
			return err
		}
		fmt.Printf("\nthe copy of %d requests, %.1f MB\n", all.Requests, float64(info.Size())/1e6)
		err = race([]*contestant{
			{name: "making the copy", home: home, args: []string{program, "refresh", "--copy-ledger"}, before: forgetCopy, after: copied},
			{name: "report that restores it", home: home, args: report, check: hasTotals(ourTotals, all), quiet: true, after: copied,
				before: func() error { return errors.Join(os.Remove(files.Ledger().Path), forgetCopy()) }},
		}, rounds)
		if err != nil {
			return err
		}
	}
	return nil
}

// removeLedger leaves nothing that a report could restore the ledger from.
func removeLedger(env host.Env) (err error) {
	files := state.In(env)
	for _, file := range []state.File{files.Ledger(), files.LedgerCounts(), files.LedgerCopy(), files.LedgerCopyRecord()} {
		err = errors.Join(err, os.RemoveAll(file.Path))
	}
	return err
}

// awaitCopy waits for the copy that a report has started, so that it does not slow the next contestant.
func awaitCopy(env host.Env) (err error) {
	for range 6000 {
		if _, err = os.Stat(state.In(env).LedgerCopyRecord().Path); err == nil {
			return nil
		}
		time.Sleep(10 * time.Millisecond)
	}
	return fmt.Errorf("no copy was made: %w", err)
}
