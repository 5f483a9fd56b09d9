package ledger

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

// A root is a folder that has a folder of transcripts for each project.
type root struct {
	path  string
	owner owner
}

// roots returns the client's own root, and those of the desktop app, which has a
// config folder for each task.
func (l *Ledger) roots(own owner) []root {
	login := l.store.Account
	roots := []root{{filepath.Join(login.ConfigDir, "projects"), own}}
	for _, data := range desktopData(l.env) {
		tasks := filepath.Join(data, "Claude", "local-agent-mode-sessions")
		for _, path := range glob(tasks, "*/*/*/.claude/projects") {
			task := root{filepath.Join(tasks, path), owner{account: login.Key}}
			// The path starts with the ids of an account and of its organisation.
			if ids := strings.SplitN(path, "/", 3); isUUID(ids[0]) && login.Organization != "" {
				task.owner.account = state.Hash(ids[0] + "/" + ids[1])
			}
			if task.path != roots[0].path {
				roots = append(roots, task)
			}
		}
	}
	return roots
}

// glob returns the matches of a pattern within a folder, whose own name may hold any character.
func glob(folder, pattern string) []string {
	found, _ := fs.Glob(os.DirFS(folder), pattern) // only a bad pattern is an error
	return found
}

// desktopData returns the folders in which the desktop app may keep its data.
// Windows gives an app from the Microsoft Store such a folder of its own.
func desktopData(env host.Env) []string {
	folders := []string{applicationData(env)}
	packages := filepath.Join(cmp.Or(env.Getenv("LocalAppData"), filepath.Join(env.Home(), "AppData", "Local")), "Packages")
	for _, path := range glob(packages, "Claude_*/LocalCache/Roaming") {
		folders = append(folders, filepath.Join(packages, path))
	}
	return folders
}

func isUUID(s string) bool { return len(s) == 36 && strings.Count(s, "-") == 4 }

// applicationData returns the system's folder for the data of applications.
func applicationData(env host.Env) string {
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(env.Home(), "Library", "Application Support")
	case "windows":
		return cmp.Or(env.Getenv("AppData"), filepath.Join(env.Home(), "AppData", "Roaming"))
	}
	return cmp.Or(env.Getenv("XDG_CONFIG_HOME"), filepath.Join(env.Home(), ".config"))
}
