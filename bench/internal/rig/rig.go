// Package rig is what the benchmarks share: a scratch home, the programs built
// into it, and made-up history.
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// Main runs a benchmark in a scratch folder, and exits if it fails.
func Main(run func(dir string) error) {
	dir, err := os.MkdirTemp("", "glidepath-bench-")
	if err == nil {
		err = run(dir)
		_ = os.RemoveAll(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

// Build puts programs into dir as a release builds them. They are named by
// their paths in the module.
func Build(dir string, programs ...string) error { return BuildFrom(".", dir, programs...) }

// BuildFrom is Build for the checkout in another folder.
func BuildFrom(checkout, dir string, programs ...string) error {
	args := []string{"build", "-C", checkout, "-trimpath", "-ldflags=-s -w", "-o", dir + string(filepath.Separator)}
	for _, program := range programs {
		args = append(args, "github.com/glidepath/glidepath/"+program)
	}
	return tool("go", args...)
}

// Install puts an npm package under dir/node_modules, and runs none of its scripts.
func Install(dir, pkg string) error {
	return tool("npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", pkg)
}

func tool(name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, out)
	}
	return nil
}

// Env returns a machine whose only variable is HOME.
func Env(home string) host.Env {
	return host.Env{Now: time.Now, LookupEnv: func(name string) (string, bool) {
		return map[string]string{"HOME": home}[name], name == "HOME"
	}}
}

// History stores a span up to now in which both limits rise evenly to 90% in every window.
func History(env host.Env, span time.Duration) error {
	const steps = 90
	var readings []usage.Reading
	now := env.Now()
	for _, key := range []usage.Key{usage.FiveHour, usage.SevenDay} {
		for start := now.Add(-span); start.Before(now); start = start.Add(key.Length()) {
			for used := range steps + 1 {
				if at := start.Add(key.Length() / (steps + 1) * time.Duration(used)); at.Before(now) {
					readings = append(readings, usage.Reading{Key: key, Used: float64(used), At: at, ResetsAt: start.Add(key.Length()), Source: quota.FromSession})
				}
			}
		}
	}
	slices.SortStableFunc(readings, func(a, b usage.Reading) int { return a.At.Compare(b.At) })
	return state.Append(usage.Open(env, config.Default()).Dir().History(), readings...)
}

// Megabytes converts the system's count of peak memory.
func Megabytes(maxRSS int64) float64 {
	if runtime.GOOS == "darwin" { // which alone counts bytes
		return float64(maxRSS) / (1 << 20)
	}
	return float64(maxRSS) / (1 << 10)
}

// Median returns the middle one of some values.
func Median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
