package notify

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gen2brain/beeep"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

// An episode is a window of a limit that has been orange or red. It is kept
// until the reset, since nearly every limit eases in its last minutes.
type episode struct {
	usage.Reading
	// Told is the tightest zone announced since the limit was last green. A
	// limit that hovers about a line is therefore news once.
	Told pace.Zone `json:"told"`
}

type episodes struct {
	Open []episode `json:"open"`
}

// Watch shows a notification if a limit has turned orange or red, or has reset
// after that. The caller sees to it that the user asked for alerts.
func Watch(env host.Env, cfg config.Config) error { return watch(env, cfg, showOnDesktop) }

func watch(env host.Env, cfg config.Config, show func(title, body string) error) error {
	if !cfg.Alerts.Desktop {
		return nil
	}
	title, body, err := claim(usage.Open(env, cfg))
	if err != nil || title == "" {
		return err
	}
	return host.Hint(show(title, body), "try `glidepath alert --test`; with no desktop, set `desktop = false` under [alerts] in the config")
}

// claim returns the news, if any, to one caller only.
func claim(store *usage.Store) (title, body string, err error) {
	unlock, err := state.Lock(store.Dir().Lock("alerts"), timeout)
	if err != nil {
		return "", "", err
	}
	defer unlock()
	before, _ := state.Read[episodes](store.Dir().Alerts())
	snap := store.Snapshot(usage.Query{Passive: true})
	open, reset, turned := advance(before.Open, snap)
	if !slices.Equal(open, before.Open) {
		err = state.Write(store.Dir().Alerts(), episodes{open})
	}
	title, body = words(snap, reset, turned)
	return title, body, err
}

// advance returns the episodes after a snapshot, the limits that have reset,
// and those that have turned tighter than was told.
func advance(before []episode, snap usage.Snapshot) (open []episode, reset []usage.Key, turned []usage.Limit) {
	for _, e := range before {
		l, known := snap.Limit(e.Key)
		// A limit that is reset early may keep its reset time.
		if known && l.SameWindow(e.Reading) && l.Used >= e.Used/2 {
			open = append(open, e)
		} else if since := snap.Now.Sub(e.ResetsAt); (known || since >= 0) && since < e.Key.Length() {
			reset = append(reset, e.Key)
		}
	}
	for _, l := range snap.Limits {
		i := slices.IndexFunc(open, func(e episode) bool { return e.Key == l.Key })
		tight := l.Zone >= pace.Orange && !l.Stale
		switch {
		case tight && i < 0:
			open, turned = append(open, episode{l.Reading, l.Zone}), append(turned, l)
		case tight && l.Zone > open[i].Told:
			open[i], turned = episode{l.Reading, l.Zone}, append(turned, l)
		case i >= 0 && l.Zone == pace.Green:
			open[i].Told = pace.Green
		}
	}
	return open, reset, turned
}

// words makes one notification of all the news.
func words(snap usage.Snapshot, reset []usage.Key, turned []usage.Limit) (title, body string) {
	var lines []string
	if len(turned) > 0 {
		worst := slices.MaxFunc(turned, func(a, b usage.Limit) int { return cmp.Compare(a.Zone, b.Zone) })
		lines = append(lines, strings.ToUpper(worst.Zone.String())+": "+worst.Key.Name()+" "+worst.Outlook())
	}
	for _, key := range reset {
		lines = append(lines, "The "+key.Name()+" has reset")
	}
	if lines == nil {
		return "", ""
	}
	for _, l := range turned {
		lines = append(lines, l.String())
	}
	if binding, _ := snap.Binding(); turned == nil && binding.Zone >= pace.Orange {
		lines = append(lines, "Still "+binding.Zone.String()+": "+binding.String())
	}
	return lines[0], cmp.Or(strings.Join(lines[1:], "\n"), "There is budget again.")
}

func showOnDesktop(title, body string) error {
	beeep.AppName = "glidepath"
	done := make(chan error, 1)
	go func() { done <- beeep.Notify(title, body, "") }()
	select {
	case err := <-done:
		return err
	case <-time.After(timeout):
		return errors.New("the desktop's notification service did not answer")
	}
}

// notifier names what beeep sends through. It does not tell which of them worked.
func notifier() string {
	switch runtime.GOOS {
	case "darwin":
		return "Notification Center"
	case "windows":
		return "a Windows toast"
	}
	return "the desktop's notification service (D-Bus, or else notify-send or kdialog)"
}
