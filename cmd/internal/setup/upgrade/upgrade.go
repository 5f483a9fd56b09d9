// Package upgrade notices that the program and its installed plugin are no longer
// of one release, and starts `glidepath catch-up` to mend that.
//
// It is the hot path's half of the work. It reads the stamp of each
// installed plugin, and leaves the rest to package install.
package upgrade

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

// Command is the hidden command that brings a set-up up to date.
const Command = "catch-up"

// retry keeps a set-up that cannot be written from costing a process at every hook.
const retry = 10 * time.Second

// An attempt is the last start of Command.
type attempt struct {
	At time.Time `json:"at"`
	// Seen is a hash of the programs that were on the machine then.
	Seen string `json:"seen"`
}

// SettingsFiles returns the files that install edits: the user's, and the project's if there is one.
func SettingsFiles(env host.Env, project string) []string {
	files := claudecode.SettingsFiles(env, project)
	return slices.Compact([]string{files[len(files)-1], files[0]})
}

// Due reports whether a plugin that sessions in a project load is of an earlier
// release, or names a program that is gone.
func Due(env host.Env, project string) bool {
	_, due := stamps(env, project)
	return due
}

// Notice calls Start if that is due. Where the hooks run a copy of the program, it
// also does so once after each change to the programs that the copy follows.
func Notice(env host.Env, project string) error {
	all, due := stamps(env, project)
	if !due && !slices.ContainsFunc(all, func(s Stamp) bool { return s.Origin != "" }) {
		return nil
	}
	return start(env, project, all, due)
}

// Start has the user's set-up and a project's brought up to date in the background.
// It may be called as often as the need shows.
func Start(env host.Env, project string) error {
	all, _ := stamps(env, project)
	return start(env, project, all, true)
}

func start(env host.Env, project string, all []Stamp, due bool) error {
	if len(all) == 0 {
		return nil
	}
	seen := []byte(host.Version())
	for _, s := range all {
		seen = append(seen, s.Module()...)
		for _, path := range s.Followed(env) {
			if info, err := os.Stat(path); err == nil {
				seen = fmt.Append(seen, path, info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	file, now := state.In(env).CatchUp(), attempt{env.Now(), state.Hash(string(seen))}
	if last, _ := state.Read[attempt](file); last.Seen == now.Seen && (!due || now.At.Sub(last.At).Abs() < retry) {
		return nil
	}
	// Without a state folder that takes files, install could keep no backup either.
	if err := state.Write(file, now); err != nil {
		return err
	}
	return env.Detach(Command, project)
}

func stamps(env host.Env, project string) (all []Stamp, due bool) {
	for _, settings := range SettingsFiles(env, project) {
		if s, found := ReadStamp(PluginDir(settings)); found && !Newer(s.Release, host.Version()) {
			all = append(all, s)
			due = due || s.Release != host.Version() || s.Gone()
		}
	}
	return all, due
}

// Gone reports whether the program that the mod starts has been removed.
func (s Stamp) Gone() bool {
	_, err := os.Stat(s.Program)
	return errors.Is(err, fs.ErrNotExist)
}

// Followed returns the places where a later release than a copy may turn up: where
// the copy came from, and on the PATH. They need not exist.
func (s Stamp) Followed(env host.Env) []string {
	if s.Origin == "" {
		return nil
	}
	paths := []string{s.Origin}
	for _, dir := range filepath.SplitList(env.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			paths = append(paths, filepath.Join(dir, Executable("glidepath")))
		}
	}
	return paths
}

// Executable returns a program's file name on this system.
func Executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}
