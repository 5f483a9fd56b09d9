package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/setup/userfile"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

const module = "github.com/glidepath/glidepath"

// A source is the tree that this program was built from: a checkout, or a folder
// of Go's module cache. `go run` and `go install` of glidepath alone leave no
// glidepath-hook, but they leave all that it takes to build one without the network.
type source struct {
	dir, goTool string
	// stamped is set if Go took the program's version from the checkout.
	stamped bool
	timeout time.Duration
}

// findSource returns an error where glidepath-hook cannot be built.
func findSource(env host.Env) (source, error) {
	info, _ := debug.ReadBuildInfo()
	_, file, _, _ := runtime.Caller(0) // in a release this path is relative
	dir, _, _ := strings.Cut(file, "/cmd/internal/setup/")
	if _, err := os.Stat(file); err != nil || !filepath.IsAbs(file) || info == nil || info.Path != module+"/cmd/glidepath" {
		return source{}, errors.New("its source is not on this machine")
	}
	// Go has just compiled the same packages for glidepath, so the build takes seconds.
	s := source{dir: dir, goTool: lookPath(env, "go"), timeout: time.Minute}
	if s.goTool == "" {
		return source{}, errors.New("there is no go on the PATH")
	}
	s.stamped = slices.ContainsFunc(info.Settings, func(setting debug.BuildSetting) bool { return setting.Key == "vcs" })
	return s, nil
}

// build makes glidepath-hook at a path, of this program's version or not at all.
// It reports whether the file has changed.
func (s source) build(env host.Env, path string) (changed bool, err error) {
	built := filepath.Join(filepath.Dir(path), userfile.Unfinished+filepath.Base(path))
	defer os.Remove(built)
	version := []string{"-buildvcs=false", "-ldflags=-X " + module + "/internal/host.version=" + host.Version()}
	if s.stamped { // a checkout that has moved on then gives another version
		version = []string{"-buildvcs=true"}
	}
	ctx, cancel := context.WithTimeout(context.Background(), s.timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.goTool, slices.Concat([]string{"build", "-o", built}, version, []string{"./cmd/glidepath-hook"})...)
	cmd.Dir, cmd.Env = s.dir, append(env.Environ(), "GOPROXY=off", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	cmd.WaitDelay = time.Second // a child of go's can keep its output open
	if output, err := cmd.CombinedOutput(); ctx.Err() != nil {
		return false, fmt.Errorf("go build did not end within %s", text.Span(s.timeout))
	} else if err != nil {
		rows := strings.Split(strings.TrimSpace(err.Error()+"\n"+string(output)), "\n")
		return false, fmt.Errorf("go build failed: %s", strings.TrimSpace(rows[len(rows)-1]))
	}
	if VersionOf(env, built) != host.Version() {
		return false, fmt.Errorf("%s has changed since glidepath was built", env.Tilde(s.dir))
	}
	return copyProgram(built, path)
}
