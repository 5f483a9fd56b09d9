package install

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"github.com/glidepath/glidepath/cmd/internal/setup/userfile"
	"github.com/glidepath/glidepath/internal/host"
)

// locate finds a place for this program that will outlast an upgrade. invoked is
// the name that it was started by. The result lacks withHook.
func locate(env host.Env, invoked string) (program, error) {
	self, err := env.Executable()
	if err != nil {
		return program{}, fmt.Errorf("cannot find this program's own file: %w", err)
	}
	// `go run` builds into a temporary folder, or into the build cache. npx, pnpm dlx,
	// yarn dlx and bunx unpack into a cache. None leaves the user a command.
	dir := filepath.ToSlash(filepath.Dir(self))
	goRun := regexp.MustCompile(`/(go-build\d+/b\d+/exe|[0-9a-f]{2}/[0-9a-f]{64}-d)$`).MatchString(dir)
	if goRun || regexp.MustCompile(`/(_npx|dlx|dlx-\w+|bunx-[^/]+)/(.*/)?node_modules/`).MatchString(dir) {
		return program{full: filepath.Join(env.Home(), ".local", "bin", executable("glidepath")), origin: self, fromGoRun: goRun}, nil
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
	for _, name := range append(names, self) {
		if sameFile(name, self) && !versioned(env, name) {
			return program{full: name}, nil
		}
	}
	return program{full: filepath.Join(copyDir(env), executable("glidepath")), origin: self}, nil
}

// versioned reports whether a program lies in a folder that an upgrade may remove: one
// that is named for a version, of glidepath or of Go or Node, or one that npm lays out.
func versioned(env host.Env, path string) bool {
	return regexp.MustCompile(`\d\.\d|(^|[/\\])(v\d+|node_modules)([/\\]|$)`).MatchString(env.Tilde(filepath.Dir(path))) && filepath.Dir(path) != copyDir(env)
}

// copyDir is where the hooks' copy of a versioned program is kept. It is off the PATH,
// so that the copy never hides a later release, and outside the state folder, which
// the user may delete.
func copyDir(env host.Env) string {
	base := env.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(base) {
		base = filepath.Join(env.Home(), ".local", "share")
	}
	return filepath.Join(base, "glidepath", "bin")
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
	if there, _ := os.ReadFile(to); slices.Equal(there, built) {
		return false, nil
	}
	staged, err := userfile.Stage(to, built, 0o755)
	if err == nil && runtime.GOOS == "windows" {
		// Windows lets a running program be renamed, but not replaced. The next run removes it.
		_ = os.Rename(to, staged+".old")
		defer os.Remove(staged + ".old")
	}
	if err == nil {
		err = userfile.Settle(staged, to)
	}
	if err != nil {
		return false, fmt.Errorf("cannot copy glidepath to %s: %w", to, err)
	}
	return true, nil
}

// removeCopy deletes the programs in copyDir, unless another set-up may still run them.
func removeCopy(env host.Env, settings string) {
	if others, _ := os.ReadDir(filepath.Dir(recordFile(env, settings).Path)); len(others) == 0 {
		_ = os.RemoveAll(copyDir(env)) // on Windows, one that is running stays
		_ = os.Remove(filepath.Dir(copyDir(env)))
	}
}
