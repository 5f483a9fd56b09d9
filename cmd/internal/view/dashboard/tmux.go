package dashboard

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/glidepath/glidepath/internal/host"
)

// tmuxWindow knows the panes of the dashboard's tmux window. It asks tmux in
// the background, so that a slow tmux holds up nothing.
type tmuxWindow struct {
	mu      sync.Mutex
	panes   []string
	askedAt time.Time
	asking  bool
	// changes counts the answers that differed from the one before.
	changes atomic.Int64
}

// has goes by the last answer. Panes seldom move and asking costs a process, so an answer is kept for a minute.
func (w *tmuxWindow) has(env host.Env, pane string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if own := env.Getenv("TMUX_PANE"); own != "" && !w.asking && env.RealNow().Sub(w.askedAt) > time.Minute {
		w.asking, w.askedAt = true, env.RealNow()
		go w.ask(env, own)
	}
	return slices.Contains(w.panes, pane)
}

func (w *tmuxWindow) ask(env host.Env, own string) {
	out, err := tmux(env, "list-panes", "-t", own, "-F", "#{pane_id}")
	w.mu.Lock()
	defer w.mu.Unlock()
	w.asking = false
	if panes := strings.Fields(out); err == nil && !slices.Equal(panes, w.panes) {
		w.panes = panes
		w.changes.Add(1)
	}
}

// expire makes the next call of has ask again.
func (w *tmuxWindow) expire() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.askedAt = time.Time{}
}

// tmux runs one command on the user's tmux server, and returns what it prints.
func tmux(env host.Env, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "tmux", literal(args)...)
	cmd.Env, cmd.WaitDelay = env.Environ(), time.Second
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	if err != nil {
		return "", fmt.Errorf("tmux %s: %w", args[0], err)
	}
	return string(out), nil
}

// literal keeps a word that ends in a semicolon from ending tmux's command.
func literal(words []string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		if rest, found := strings.CutSuffix(word, ";"); found {
			words[i] = rest + `\;`
		}
	}
	return words
}

// startIn completes a tmux command that makes a pane with the program for it to
// run. A new pane has the environment of the tmux server, so it is handed what matters of ours.
func startIn(env host.Env, command, program []string) []string {
	var unset, set []string
	for _, name := range []string{
		"CLAUDE_CONFIG_DIR", "CLAUDE_SECURESTORAGE_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME",
		"NO_COLOR", "PATH", "TZ", "GLIDEPATH_NOW", "GLIDEPATH_USAGE_URL",
	} {
		if value, found := env.LookupEnv(name); found {
			set = append(set, "-e", name+"="+value)
		} else {
			unset = append(unset, "-u", name)
		}
	}
	return slices.Concat(command, set, []string{"env"}, unset, program)
}
