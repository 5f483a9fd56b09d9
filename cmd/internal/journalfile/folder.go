package journalfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage/config"
)

const (
	extension   = ".jsonl"
	lockTimeout = 5 * time.Second
)

// FolderFor returns where a project's journals go.
func FolderFor(env host.Env, cfg config.Config, project string) string {
	if folder := env.Resolve(cfg.JournalDir, project); cfg.JournalDir != "" && filepath.IsAbs(folder) {
		return folder
	}
	return state.In(env).Journals()
}

// Folder returns the journals that a user in dir means: those of the nearest
// folder at or above it that has any.
func Folder(env host.Env, cfg config.Config, dir string) string {
	for project := dir; ; project = filepath.Dir(project) {
		if found, _ := days(FolderFor(env, cfg, project)); found != nil {
			return FolderFor(env, cfg, project)
		} else if project == filepath.Dir(project) {
			return FolderFor(env, cfg, dir)
		}
	}
}

// days returns the folder's days, the latest first.
func days(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range slices.Backward(entries) {
		if _, err := time.Parse(time.DateOnly, entry.Name()); err == nil && entry.IsDir() {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return paths, err
}

// PathFor returns a session's file, which stays under the day that it began on.
func PathFor(env host.Env, folder, session string) (string, error) {
	name := state.Name(session) + extension
	find := func() string {
		all, _ := days(folder)
		for _, day := range all {
			if _, err := os.Lstat(filepath.Join(day, name)); err == nil {
				return filepath.Join(day, name)
			}
		}
		return ""
	}
	if file := find(); file != "" {
		return file, nil
	}
	// Without the lock, two first hooks on either side of midnight would make two files.
	if unlock, err := state.Lock(state.In(env).Lock("journal"), lockTimeout); err == nil {
		defer unlock()
	}
	if file := find(); file != "" {
		return file, nil
	}
	file := filepath.Join(folder, env.Now().Format(time.DateOnly), name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", err
	}
	made, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	return file, made.Close()
}

// A Listing is a session's file.
type Listing struct {
	ID, Path string
	Written  time.Time
}

// Listings returns the folder's sessions, the one last written to first.
func Listings(folder string) (all []Listing, err error) {
	found, err := days(folder)
	for _, day := range found {
		entries, dayErr := os.ReadDir(day)
		err = errors.Join(err, dayErr)
		for _, entry := range entries {
			id, isJournal := strings.CutSuffix(entry.Name(), extension)
			if info, err := entry.Info(); err == nil && isJournal && info.Mode().IsRegular() {
				all = append(all, Listing{id, filepath.Join(day, entry.Name()), info.ModTime()})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Listing) int { return b.Written.Compare(a.Written) })
	return all, err
}
