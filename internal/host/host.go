// Package host is the process's view of the machine: streams, clock,
// environment and folders. Only a main function calls System; everything else
// is handed an Env, so a test can replace all of it.
package host

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"
)

// Env is everything a command takes from the outside.
type Env struct {
	In       io.Reader
	Out, Err io.Writer
	// Now is in the user's time zone. It stands still under GLIDEPATH_NOW, so
	// timeouts use RealNow instead.
	Now func() time.Time
	// RealClock is the clock of RealNow and Sleep, or nil for the system's.
	RealClock  Clock
	LookupEnv  func(string) (string, bool)
	Environ    func() []string
	Executable func() (string, error)
	// IsGlidepath says that Executable is one of glidepath's own programs. No
	// other program is ever started to do glidepath's background work.
	IsGlidepath bool
	// HasKeychain is set on macOS, where Claude Code keeps its login in the Keychain.
	HasKeychain bool
}

// System returns the real environment. A GLIDEPATH_NOW that is no time is an
// error, and the Env that comes with it runs on the real clock.
func System() (Env, error) {
	zone := localZone()
	env := Env{
		In: os.Stdin, Out: os.Stdout, Err: os.Stderr,
		Now:       func() time.Time { return time.Now().In(zone) },
		LookupEnv: os.LookupEnv, Environ: os.Environ, Executable: os.Executable, IsGlidepath: true,
		HasKeychain: runtime.GOOS == "darwin",
	}
	if value := env.Getenv("GLIDEPATH_NOW"); value != "" {
		now, err := time.Parse(time.RFC3339, value)
		if err != nil {
			return env, Hint(Usagef("GLIDEPATH_NOW is %q, want an RFC 3339 time", value),
				"write it like 2026-12-25T12:00:00Z, or unset it")
		}
		env.Now = func() time.Time { return now.In(zone) }
	}
	return env, nil
}

// Getenv returns a variable's value, or "" if it is unset.
func (e Env) Getenv(name string) string {
	value, _ := e.LookupEnv(name)
	return value
}

// Home returns the user's home folder.
func (e Env) Home() string {
	if runtime.GOOS == "windows" {
		return e.Getenv("USERPROFILE")
	}
	return e.Getenv("HOME")
}

// Hostname returns the machine's name, or "".
func (Env) Hostname() string {
	name, _ := os.Hostname()
	return name
}

// ConfigFile returns the path of config.toml, which need not exist.
func (e Env) ConfigFile() string {
	return filepath.Join(e.folder("XDG_CONFIG_HOME", "AppData", ".config"), "config.toml")
}

// StateDir returns the folder that holds everything glidepath stores.
func (e Env) StateDir() string {
	return e.folder("XDG_STATE_HOME", "LocalAppData", ".local/state")
}

func (e Env) folder(xdg, windows, underHome string) string {
	// A relative path would put state into whichever project a hook runs in.
	base := e.Getenv(xdg)
	if !filepath.IsAbs(base) && runtime.GOOS == "windows" {
		base = e.Getenv(windows)
	}
	if !filepath.IsAbs(base) {
		base = filepath.Join(e.Home(), underHome)
	}
	if !filepath.IsAbs(base) {
		base = filepath.Join(os.DevNull, "no-home") // can be neither read nor made
	}
	return filepath.Join(base, "glidepath")
}

// Columns returns the value of COLUMNS, or 0 if that is not a width.
func (e Env) Columns() int {
	n, err := strconv.Atoi(e.Getenv("COLUMNS"))
	if err != nil {
		return 0
	}
	return max(n, 0)
}

// IsTerminal reports whether a stream is a terminal, or another character
// device such as /dev/null. It links no terminal library, for the hooks' sake.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
