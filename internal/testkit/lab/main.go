//go:build e2e

// Package lab runs glidepath in the real Claude Code client, against a scripted
// API. It needs Linux, npm, tmux, iproute2, util-linux, and root or user namespaces.
//
// Nothing in a lab can touch a real set-up: the only network is loopback, the
// home folder is new, the environment is built from nothing, the login is made
// up, and no program runs as root.
//
//	func TestMain(m *testing.M) { os.Exit(lab.Main(m)) }
//
//	func TestRedRefuses(t *testing.T) {
//		t.Parallel()
//		l := lab.New(t)
//		l.API.SetLimits(lab.FiveHour(95, 2*time.Hour))
//		l.API.On("FAN-OUT", lab.Call(lab.Agent("count the files")))
//		l.Glidepath("install")
//		s := l.Start()
//		s.Say("FAN-OUT")
//		s.Await("budget policy")
//	}
package lab

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// ClientVersion is the release of Claude Code that the tests drive.
const ClientVersion = "2.1.358"

const (
	module = "github.com/glidepath/glidepath"
	// runVariable names the folder of a run. It is set only inside the namespaces.
	runVariable  = "GLIDEPATH_LAB"
	nobody       = 65534
	testsPerCore = 4
)

// Main builds the project's programs and runs the tests again in namespaces of
// their own. When they end, so does every process that they started.
// GLIDEPATH_PROGRAMS names a folder, such as an unpacked release, to test instead.
func Main(m *testing.M) int {
	if os.Getenv(runVariable) != "" {
		// The tests mostly wait, so more of them than there are cores run side by side, unless -parallel is given.
		_ = flag.Set("test.parallel", strconv.Itoa(testsPerCore*runtime.NumCPU()))
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "lab")
	if err == nil {
		defer os.RemoveAll(dir)
		err = prepare(dir)
	}
	if err == nil {
		err = isolate(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "lab:", err)
		return 1
	}
	return 0
}

// prepare puts the programs where an unprivileged user can run them.
func prepare(dir string) error {
	client, err := fetchClient()
	if err != nil {
		return err
	}
	claude := filepath.Join(dir, "client", "claude")
	if err := errors.Join(os.Chmod(dir, 0o755), os.Mkdir(filepath.Dir(claude), 0o755)); err != nil {
		return err
	}
	if os.Link(client, claude) != nil { // on another file system
		if err := tool("cp", client, claude); err != nil {
			return err
		}
	}
	if release := os.Getenv("GLIDEPATH_PROGRAMS"); release != "" {
		return tool("cp", "-R", release, filepath.Join(dir, "bin"))
	}
	return Build(filepath.Join(dir, "bin"), "")
}

// Build puts the project's programs into a folder, as the given version if there is one.
func Build(dir, version string) error { return build(".", dir, version) }

// Build puts the programs of a checkout, as the given version, into a folder of the user's.
func (l *Lab) Build(checkout, dir, version string) {
	l.t.Helper()
	l.mkdir(l.Path(dir))
	l.check(build(checkout, l.Path(dir), version))
}

func build(checkout, dir, version string) error {
	return tool("go", "build", "-C", checkout, "-buildvcs=false", "-ldflags=-s -w -X "+module+"/internal/host.version="+version,
		"-o", dir+"/", module+"/cmd/...")
}

// fetchClient returns the client's program, which it installs once into the user's cache.
func fetchClient() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "glidepath", "client-"+ClientVersion)
	platform := "claude-code-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	program := filepath.Join(dir, "node_modules", "@anthropic-ai", platform, "claude")
	if _, err := os.Stat(filepath.Join(dir, "package-lock.json")); err == nil { // npm writes it last
		return program, nil
	}
	return program, tool("npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund",
		"@anthropic-ai/claude-code@"+ClientVersion)
}

func tool(name string, args ...string) error {
	if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", name, args[0], err, out)
	}
	return nil
}

func isolate(dir string) error {
	args := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	tests := os.Args
	if os.Getuid() != 0 {
		args = append(args, "--map-current-user", "--keep-caps")
		tests = append([]string{"setpriv", "--inh-caps=-all", "--ambient-caps=-all"}, tests...)
	}
	// The shell stays as process 1, which collects orphans.
	args = append(args, "sh", "-c", `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && "$@"; exit`, "sh")
	cmd := exec.Command("unshare", append(args, tests...)...)
	cmd.Env = append(os.Environ(), runVariable+"="+dir)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	runtime.LockOSThread() // the signal comes when this thread ends
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd.Run()
}
