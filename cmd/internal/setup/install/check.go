package install

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
)

// MinClient is the first release of Claude Code in which the plugin's mod works.
// An earlier one loads it, and it then does nothing.
const MinClient = "2.1.326"

// WithoutPlugin says what the user loses where the plugin cannot run.
const WithoutPlugin = "agents cannot wait for a reset, and `glidepath run` starts nothing"

// Plugin is the copy of the plugin that the client loads in some folder.
type Plugin struct {
	Dir string
	// InProject is set for a project's own copy.
	InProject bool
	// Client is the version of Claude Code, or "" if nothing on the machine tells it.
	Client string
	// Changed is when install last wrote any of the mod.
	Changed time.Time
}

// CheckPlugin says whether the plugin can guard the sessions that start in dir.
// If it cannot, the error says why, and its hint is the cure. It changes nothing.
//
// A client whose version cannot be learned is taken to be new enough.
func CheckPlugin(env host.Env, dir string) (Plugin, error) {
	folder, project := findPlugin(env, dir)
	found := Plugin{Dir: folder.dir, InProject: project}
	if err := folder.check(env, Command{Project: project}.Installer()); err != nil {
		return found, err
	}
	for _, f := range newest(folder.dir, 1, "hooks/*") {
		found.Changed = f.ModTime()
	}
	settings, _ := readLayers(env, dir)
	if blocks := settings.blocks(env); len(blocks) > 0 {
		return found, host.Hint(errors.New(blocks[0].What), blocks[0].Cure)
	}
	if claudecode.ModsAreSwitchedOff(env, settings.variables(env)) {
		return found, host.Hint(errors.New("the plugin's mod is not loaded, because Anthropic has switched mods off remotely"),
			"start `claude` once, which asks for that switch again; until it is back on, `glidepath wait` can hold a command back")
	}
	if project && !trusted(env, dir) {
		return found, host.Hint(errors.New("this project's plugin is not loaded until Claude Code trusts the folder"),
			"start Claude Code here once and say yes, or run `glidepath install`")
	}
	found.Client = clientVersion(env)
	if ClientIsTooOld(found.Client) {
		return found, host.Hint(fmt.Errorf("the plugin needs Claude Code %s or later, and this is %s", MinClient, found.Client),
			"run `claude update`")
	}
	return found, nil
}

// findPlugin returns the folder that the client loads. It prefers the user's to
// a project's, and does not look for a project's in the folders above.
func findPlugin(env host.Env, dir string) (folder pluginFolder, project bool) {
	users, projects := pluginBeside(settingsFiles(env, "")[0]), pluginBeside(settingsFiles(env, dir)[0])
	if users.read(manifestFile) == "" && projects.read(manifestFile) != "" {
		return projects, true
	}
	return users, false
}

// check compares the folder, and the program that it names, with this release.
func (f pluginFolder) check(env host.Env, installer string) error {
	name, again := env.Tilde(f.dir), "run "+installer
	switch {
	case f.foreign():
		return host.Hint(fmt.Errorf("the plugin is not installed, since %s holds something of yours", name), "move that away, and "+again)
	case f.read(programFile) == "":
		return host.Hint(errors.New("the plugin is not installed"), again)
	}
	for file, text := range embedded() {
		// The other files are prose, which decides nothing.
		if code := file == manifestFile || strings.HasPrefix(file, "hooks/"); code && file != programFile && f.read(file) != text {
			return host.Hint(fmt.Errorf("the plugin in %s is of another release, or was changed", name), again)
		}
	}
	stamp, _ := f.stamp()
	path := stamp.Program
	if stamp.Gone() {
		return host.Hint(fmt.Errorf("the plugin starts %s, which is gone", env.Tilde(path)), again)
	}
	if !installedHere(env, f.settings) && f.settings != settingsFiles(env, "")[0] {
		return host.Hint(errors.New("the plugin came with this project, and was not installed here"), again)
	}
	if version := VersionOf(env, path); version != host.Version() {
		return host.Hint(fmt.Errorf("the plugin starts %s, which is version %s, not %s", env.Tilde(path), version, host.Version()), again)
	}
	return nil
}

// trusted reports whether the user has told the client to trust dir or a folder
// above it. If the client's file cannot be read, it assumes so.
func trusted(env host.Env, dir string) bool {
	path, _, _ := claudecode.LoginFile(env)
	data, err := host.ReadFile(path, 64<<20)
	if err != nil {
		return true
	}
	dir, _ = filepath.EvalSymlinks(dir)
	for name, project := range gjson.GetBytes(data, "projects").Map() {
		if below, err := filepath.Rel(name, dir); err == nil && filepath.IsLocal(below) && project.Get("hasTrustDialogAccepted").Bool() {
			return true
		}
	}
	return false
}

// variables returns a Getenv for the environment as the client has it: the settings' env blocks, over the process's own.
func (ls layers) variables(env host.Env) func(string) string {
	return func(name string) string {
		if value, _ := ls.get("env", name); value.Exists() {
			return value.String()
		}
		return env.Getenv(name)
	}
}
