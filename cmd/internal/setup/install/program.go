package install

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/setup/upgrade"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
)

// A program is glidepath under the full paths that go into the settings.
type program struct {
	// full has every command. quick is glidepath-hook where that can be used, else full.
	full, quick string
	// origin is set where this program's file will not last, and must be copied to full.
	origin    string
	fromGoRun bool
	// spelled has the settings' own names for full and quick, if they have any.
	spelled map[string]string
	// source is set if quick must be built first.
	source *source
	// slow says why glidepath-hook is not used, or is nil.
	slow error
}

// withHook chooses the glidepath-hook beside full, which is where each program
// looks for the other. One that is missing or out of date is to be built.
func (p program) withHook(env host.Env) program {
	if filepath.Base(p.full) != executable("glidepath") {
		return p.withoutHook(fmt.Errorf("it needs this program to be named %s", executable("glidepath")))
	}
	p.quick = filepath.Join(filepath.Dir(p.full), executable("glidepath-hook"))
	there := p.quick
	if p.origin != "" {
		there = filepath.Join(filepath.Dir(p.origin), filepath.Base(p.quick))
	}
	lack := "there is no " + env.Tilde(there)
	if _, err := os.Stat(there); err == nil {
		version := VersionOf(env, there)
		if version == host.Version() {
			return p
		}
		lack = fmt.Sprintf("its version is %s, not %s", version, host.Version())
	}
	from, err := findSource(env)
	if err != nil {
		return p.withoutHook(fmt.Errorf("%s, and it cannot be built, since %w", lack, err))
	}
	p.source = &from
	return p
}

func (p program) withoutHook(why error) program {
	p.quick, p.source, p.slow = p.full, nil, why
	return p
}

// self is enough of a program to know its commands in a settings file.
func self(env host.Env) program {
	path, _ := env.Executable() // without it, the usual names are still known
	return program{full: path}
}

// VersionOf asks one of glidepath's programs for its version.
func VersionOf(env host.Env, path string) string {
	if sameFile(path, self(env).full) {
		return host.Version()
	}
	// The timeout is long, since a machine that is only busy must not make `run` refuse a job.
	answer, _ := shell.Command{Args: []string{path, "--version"}, Timeout: time.Minute}.Run(env)
	if words := strings.Fields(answer); len(words) == 2 {
		return words[1]
	}
	return "unknown"
}

// commandLine returns the command line for some arguments.
func (p program) commandLine(args ...string) string {
	path := p.full
	if slices.Contains([]string{"statusline", "gate", "brief"}, args[0]) {
		path = p.quick
	}
	if word, found := p.spelled[path]; found {
		return word + " " + shell.Join(args[0], args[1:]...)
	}
	return shell.Join(path, args...)
}

// args returns the arguments of a command line that starts any copy of glidepath, and else nil.
func (p program) args(commandLine string) []string {
	name := func(path string) string {
		return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]), ".exe")
	}
	words := shell.Split(commandLine)
	if len(words) == 0 || !slices.Contains([]string{"glidepath", "glidepath-hook", name(p.full)}, name(words[0])) {
		return nil
	}
	return words[1:]
}

func executable(name string) string { return upgrade.Executable(name) }

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second) // false for a file that is missing
}
