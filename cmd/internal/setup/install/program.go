package install

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
)

// A program is glidepath under the full paths that go into the settings.
type program struct {
	// full has every command. quick is glidepath-hook where that can be used, else full.
	full, quick string
	// temporary is the file that `go run` built, which must be copied to full.
	temporary string
	// source is set if quick must be built first.
	source *source
	// slow says why glidepath-hook is not used, or is nil.
	slow error
}

// locate finds a name for this program that will outlast an upgrade. invoked is
// the name that it was started by.
func locate(env host.Env, invoked string) (program, error) {
	self, err := env.Executable()
	if err != nil {
		return program{}, fmt.Errorf("cannot find this program's own file: %w", err)
	}
	// `go run` builds into a temporary folder, or into the build cache.
	if regexp.MustCompile(`/(go-build\d+/b\d+/exe|[0-9a-f]{2}/[0-9a-f]{64}-d)$`).MatchString(filepath.ToSlash(filepath.Dir(self))) {
		home := filepath.Join(env.Home(), ".local", "bin", executable("glidepath"))
		return program{full: home, temporary: self}.withHook(env), nil
	}

	// A package manager keeps each version in a folder of its own, and moves a link.
	var names []string
	for _, dir := range filepath.SplitList(env.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			names = append(names, filepath.Join(dir, executable("glidepath")))
		}
	}
	if name, err := filepath.Abs(invoked); err == nil && filepath.Base(name) == filepath.Base(self) {
		names = append(names, name)
	}
	p := program{full: self}
	if i := slices.IndexFunc(names, func(name string) bool { return sameFile(name, self) }); i >= 0 {
		p.full = names[i]
	}
	return p.withHook(env), nil
}

// withHook chooses the glidepath-hook beside full, which is where each program
// looks for the other. One that is missing or out of date is to be built.
func (p program) withHook(env host.Env) program {
	if filepath.Base(p.full) != executable("glidepath") {
		return p.withoutHook(fmt.Errorf("it needs this program to be named %s", executable("glidepath")))
	}
	p.quick = filepath.Join(filepath.Dir(p.full), executable("glidepath-hook"))
	lack := "there is no " + env.Tilde(p.quick)
	if _, err := os.Stat(p.quick); err == nil {
		version := VersionOf(env, p.quick)
		// All that `go run` builds from a checkout has one version, so that tells nothing.
		if version == host.Version() && p.temporary == "" {
			return p
		}
		lack = fmt.Sprintf("its version is %s, not %s", version, host.Version())
		if version == host.Version() {
			lack = env.Tilde(p.quick) + " may be out of date"
		}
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
	answer, _ := shell.Job{Args: []string{path, "--version"}, Timeout: time.Minute}.Run(env)
	if words := strings.Fields(answer); len(words) == 2 {
		return words[1]
	}
	return "unknown"
}

// copyProgram puts a copy of a program at a path, and reports whether it had to.
func copyProgram(from, to string) (bool, error) {
	if info, err := os.Lstat(to); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return false, host.Hint(fmt.Errorf("%s is a link to another copy of glidepath", to),
			"remove the link, or run that copy's `install`")
	}
	built, err := os.ReadFile(from)
	if err != nil {
		return false, err
	}
	if held, _ := os.ReadFile(to); slices.Equal(held, built) {
		return false, nil
	}
	if err := replace(to, built, 0o755); err != nil {
		return false, fmt.Errorf("cannot copy glidepath to %s: %w", to, err)
	}
	return true, nil
}

// line returns the command line for some arguments.
func (p program) line(args ...string) string {
	if slices.Contains([]string{"statusline", "gate", "brief"}, args[0]) {
		return shell.Join(p.quick, args...)
	}
	return shell.Join(p.full, args...)
}

// args returns the arguments of a line that starts any copy of glidepath, and else nil.
func (p program) args(line string) []string {
	name := func(path string) string {
		return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]), ".exe")
	}
	words := shell.Split(line)
	if len(words) == 0 || !slices.Contains([]string{"glidepath", "glidepath-hook", name(p.full)}, name(words[0])) {
		return nil
	}
	return words[1:]
}

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second) // false for a file that is missing
}
