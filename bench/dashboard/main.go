//go:build linux

// Command dashboard measures the dashboard in tmux, as a side pane and on a full
// screen, with 20 live sessions and a year of history in a scratch home.
//
//	go run ./bench/dashboard
//	go run ./bench/dashboard -phase 20m
//
// Idle phases alternate with busy ones, in which every session writes to its
// transcript and a new reading comes every few seconds. It needs tmux.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/glidepath/glidepath/bench/internal/rig"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit/gen"
	"github.com/glidepath/glidepath/usage/config"
)

const sessions = 20

func main() {
	phase := flag.Duration("phase", time.Minute, "how long each of the five phases lasts")
	flag.Parse()
	rig.Main(func(dir string) error { return run(&bench{home: dir}, *phase) })
}

type bench struct {
	home        string
	transcripts []string
	used        int
	resets      time.Time
}

func run(b *bench, phase time.Duration) error {
	if err := errors.Join(rig.Build(b.home, "cmd/glidepath"), b.fill()); err != nil {
		return err
	}
	defer func() { _, _ = b.tmux("kill-server") }() // its own, whose socket is in the scratch home
	sizes, pids := []string{"36x50", "160x50"}, map[string]string{}
	for _, size := range sizes {
		width, height, _ := strings.Cut(size, "x")
		started := time.Now()
		pid, err := b.tmux("new-session", "-d", "-s", size, "-x", width, "-y", height, "-P", "-F", "#{pane_pid}", "env", filepath.Join(b.home, "glidepath"))
		if err == nil {
			err = b.await(size, "GREEN")
		}
		if err != nil {
			return err
		}
		pids[size] = strings.TrimSpace(pid)
		fmt.Printf("%s: first frame after %d ms\n", size, time.Since(started).Milliseconds())
	}
	if err := b.await(sizes[1], fmt.Sprint(sessions, " live")); err != nil {
		return err
	}
	// The history is read once, which takes a while.
	for _, size := range sizes {
		_, err := b.tmux("send-keys", "-t", size, "3")
		err = errors.Join(err, b.await(size, "Weeks"))
		_, keyErr := b.tmux("send-keys", "-t", size, "1")
		if err := errors.Join(err, keyErr); err != nil {
			return err
		}
	}
	time.Sleep(5 * time.Second)

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nphases of %s\tscreen\tshare of a core\tmemory\tpeak so far\n", phase)
	var delays []float64
	for _, name := range []string{"idle", "busy", "idle", "busy", "idle"} {
		started, before := time.Now(), map[string]time.Duration{}
		for size, pid := range pids {
			before[size] = cpu(pid)
		}
		for name == "busy" && time.Since(started) < phase {
			delay, err := b.work(sizes[0])
			if err != nil {
				return err
			}
			delays = append(delays, delay.Seconds())
		}
		time.Sleep(phase - time.Since(started))
		for _, size := range sizes {
			pid := pids[size]
			fmt.Fprintf(table, "%s\t%s\t%.2f%%\t%.1f MB\t%.1f MB\n", name, size,
				100*(cpu(pid)-before[size]).Seconds()/time.Since(started).Seconds(), memory(pid, "VmRSS"), memory(pid, "VmHWM"))
		}
	}
	fmt.Fprintf(table, "\na new reading showed after %.2f s (median of %d; at worst %.2f s)\n", rig.Median(delays), len(delays), slices.Max(delays))
	return table.Flush()
}

// fill makes the home of a heavy user, whose ledger is up to date.
func (b *bench) fill() error {
	claude, now := filepath.Join(b.home, ".claude"), time.Now()
	_, err := gen.Write(claude, gen.Options{Bytes: 200e6, Sessions: 200, Agents: 3, Span: 7 * 24 * time.Hour, End: now, Seed: 1})
	write := func(path, contents string) {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(contents), 0o600))
	}
	write(filepath.Join(b.home, ".claude.json"), `{"oauthAccount":{"accountUuid":"made-up","emailAddress":"dev@example.com"}}`)
	write(filepath.Join(b.home, ".config/glidepath/config.toml"), "[poll]\nenabled = false\n[alerts]\ndesktop = false\n")
	all, _ := filepath.Glob(filepath.Join(claude, "projects", "*", "*.jsonl"))
	b.transcripts, b.resets = all[:min(sessions, len(all))], now.Add(2*time.Hour)
	for i, path := range b.transcripts {
		write(filepath.Join(claude, "sessions", strconv.Itoa(i)+".json"), fmt.Sprintf(`{"pid":%d,"sessionId":%q,"cwd":"/home/dev/project-%d","tmux":"s:@9.%%9"}`,
			os.Getpid(), strings.TrimSuffix(filepath.Base(path), ".jsonl"), i))
	}
	return errors.Join(err, rig.History(rig.Env(b.home), 365*24*time.Hour), b.read(), b.command(filepath.Join(b.home, "glidepath"), "refresh").Run())
}

// read stores the next reading.
func (b *bench) read() error {
	b.used = b.used%35 + 1
	_, err := quota.Open(rig.Env(b.home), config.Default()).RecordReply(fmt.Appendf(nil,
		`{"five_hour":{"utilization":%d,"resets_at":%q},"seven_day":{"utilization":50,"resets_at":%q}}`,
		b.used, b.resets.Format(time.RFC3339), b.resets.Add(time.Hour).Format(time.RFC3339)), time.Now())
	return err
}

// work has every session reply, and returns how long the new reading took to show.
func (b *bench) work(screen string) (time.Duration, error) {
	time.Sleep(2*time.Second + time.Duration(b.used)*137*time.Millisecond%time.Second) // This is out of step with the dashboard's checks.
	now := time.Now()
	for i, path := range b.transcripts {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return 0, err
		}
		_, err = fmt.Fprintf(file, `{"type":"assistant","timestamp":%q,"message":{"id":"msg_%d_%d","model":"claude-opus-5-6","usage":{"input_tokens":%d}}}`+"\n",
			now.Format(time.RFC3339), now.UnixNano(), i, 5000*b.used)
		if err = errors.Join(err, file.Close()); err != nil {
			return 0, err
		}
	}
	now = time.Now()
	err := b.read()
	if err == nil {
		err = b.await(screen, fmt.Sprintf("· %3d%%", b.used))
	}
	return time.Since(now), err
}

func (b *bench) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = []string{"HOME=" + b.home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8"}
	return cmd
}

func (b *bench) tmux(args ...string) (string, error) {
	out, err := b.command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(b.home, "tmux")}, args...)...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("tmux %s: %w\n%s", args[0], err, out)
	}
	return string(out), err
}

func (b *bench) await(screen, want string) error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		shown, err := b.tmux("capture-pane", "-p", "-t", screen)
		if err != nil || strings.Contains(shown, want) {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%q never showed on:\n%s", want, shown)
		}
	}
}

// cpu returns the time that a process has run for, without the refreshes that it started.
func cpu(pid string) (total time.Duration) {
	threads, _ := filepath.Glob("/proc/" + pid + "/task/*/schedstat")
	for _, path := range threads {
		var ran time.Duration
		stat, _ := os.ReadFile(path)
		_, _ = fmt.Sscan(string(stat), &ran)
		total += ran
	}
	return total
}

func memory(pid, field string) float64 {
	var kilobytes int64
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, value, _ := strings.Cut(string(status), field+":")
	_, _ = fmt.Sscan(value, &kilobytes)
	return rig.Megabytes(kilobytes)
}
