package dashboard

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
)

// This file has what the dashboard's keys change.

func (s *source) Allow(live tuidata.Live) (string, error) {
	if live.Demo {
		return s.demo().Allow(live)
	}
	_, _, store := s.open(live.Account.Key)
	if !gatestore.ReadOverride(s.env, store).Until.IsZero() {
		return "the gate is closed again", gatestore.Close(s.env, store)
	}
	return "open " + overrideTerms(live.Snapshot) + "; press a to close", gatestore.Allow(s.env, store, gatestore.DefaultOverride)
}

// overrideTerms says how long an override lasts, and whether it can cost money.
func overrideTerms(snap usage.Snapshot) string {
	terms := "for " + text.Span(gatestore.DefaultOverride)
	if snap.Credits != nil && snap.Credits.CanPay {
		terms += ", which costs money past the limit"
	}
	return terms
}

func (s *source) GoOn(live tuidata.Live, w tuidata.Work) (said string, err error) {
	if live.Demo {
		return s.demo().GoOn(live, w)
	}
	if len(w.Sessions) == 0 {
		return "it has started no session yet", nil
	}
	length, said := gatestore.DefaultOverride, "it goes on "+overrideTerms(live.Snapshot)+"; press g to end that"
	if w.FreeUntil.After(live.Snapshot.Now) {
		length, said = 0, "it waits again when it must"
	} else if w.Job {
		said += ". The flags of its run still apply"
	}
	for _, id := range w.Sessions {
		err = errors.Join(err, gatestore.SetOverride(s.env, id, length))
	}
	return said, err
}

func (s *source) ToggleSpare(live tuidata.Live, w tuidata.Work) (string, error) {
	if live.Demo {
		return s.demo().ToggleSpare(live, w)
	}
	said := "it is spare work now"
	if w.Spare {
		said = "it is ordinary work again"
	}
	if w.Job {
		return said, gatestore.SetJobSpare(s.env, w.ID, !w.Spare)
	}
	return said, gatestore.SetSpare(s.env, w.ID, !w.Spare)
}

func (s *source) Dismiss(live tuidata.Live, w tuidata.Work) (string, error) {
	if live.Demo {
		return s.demo().Dismiss(live, w)
	}
	said := "dismissed; `" + w.Resume + "` still goes on with it"
	if w.Job {
		return said, gatestore.DismissJob(s.env, w.ID)
	}
	_, _, store := s.open(live.Account.Key)
	return said, gatestore.Dismiss(s.env, store, w.ID)
}

// Resume gives the work a window of its own in tmux, where the dashboard is often a narrow pane.
func (s *source) Resume(live tuidata.Live, w tuidata.Work) (*exec.Cmd, error) {
	if live.Demo {
		return s.demo().Resume(live, w)
	}
	words, dir, err := s.resumeCommand(live, w)
	if err != nil {
		return nil, err
	}
	if s.env.Getenv("TMUX") != "" {
		// The window stays when the command ends, so that its receipt can be read.
		words = slices.Concat([]string{"tmux"}, literal(startIn(s.env, []string{"new-window"}, words)), []string{";", "set-option", "-w", "remain-on-exit", "on"})
	}
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = dir, s.env.Environ()
	return command, command.Err
}

// resumeCommand returns the command that goes on with a row, and the folder that it needs, if any.
func (s *source) resumeCommand(live tuidata.Live, w tuidata.Work) (words []string, dir string, err error) {
	if w.Job {
		program, err := s.env.Program()
		return []string{program, "resume", w.ID}, "", err
	}
	_, stores, store := s.open(live.Account.Key)
	if store.Account.ConfigDir != stores[0].Account.ConfigDir {
		return nil, "", host.Hint(errors.New("the session belongs to another config folder"), "run `"+w.Resume+"` with CLAUDE_CONFIG_DIR set to that")
	}
	for _, c := range gatestore.SessionWaits(s.env, store) {
		if c.Session == w.ID && c.Closed {
			if _, err := os.Stat(c.Dir); err != nil {
				return nil, "", fmt.Errorf("the session's folder: %w", err)
			}
			client, err := exec.LookPath("claude")
			return []string{client, "--resume", w.ID}, c.Dir, err
		}
	}
	return nil, "", errors.New("it has been resumed or dismissed since")
}
