package install

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/mod/semver"

	"github.com/glidepath/glidepath/cmd/internal/setup/userfile"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
)

// clientVersion returns the version of the claude on the PATH. Without one, as
// under an editor or the desktop app, it is that of the latest session, or "".
func clientVersion(env host.Env) string {
	number := regexp.MustCompile(`^\d+\.\d+\.\d+`)
	if claude := lookPath(env, "claude"); claude != "" {
		// With this flag the client reads and writes nothing.
		answer, _ := shell.Command{Args: []string{claude, "--version"}, Timeout: 10 * time.Second}.Run(env)
		if version := number.FindString(answer); version != "" {
			return version
		}
	}
	for _, f := range newest(claudecode.Dir(env), 5, "projects/*/*.jsonl", "sessions/*.json") {
		version := readSession(f).Client
		if filepath.Ext(f.path) == ".json" { // a running session describes itself
			data, _ := host.ReadFile(f.path, userfile.MaxSize)
			version = gjson.GetBytes(data, "version").Str
		}
		version = number.FindString(version)
		if version != "" {
			return version
		}
	}
	return ""
}

// lookPath is exec.LookPath on the PATH of env. It returns "" for a program that is not there.
func lookPath(env host.Env, name string) string {
	for _, dir := range filepath.SplitList(env.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}

// ClientIsTooOld reports whether a version of Claude Code is known to be older than MinClient.
func ClientIsTooOld(version string) bool {
	return semver.IsValid("v"+version) && semver.Compare("v"+version, "v"+MinClient) < 0
}
