package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

const (
	// Events this close to the last sound are part of its burst.
	burst = 3 * time.Second
	// timeout bounds a player, a notification, a command and the wait for a lock.
	timeout = 10 * time.Second
)

var errNoPlayer = errors.New("found no player")

type lastSound struct {
	At time.Time `json:"at"`
}

// PlayOnce plays the sound, unless a process has just done so or still does.
func PlayOnce(env host.Env, configured string) error {
	unlock, err := state.Lock(state.In(env).Lock("sound"), 0)
	if errors.Is(err, state.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	stamp := state.In(env).LastSound()
	if last, _ := state.Read[lastSound](stamp); env.Now().Sub(last.At).Abs() < burst {
		return nil
	}
	if err := state.Write(stamp, lastSound{env.Now().UTC()}); err != nil {
		return err
	}
	file, err := soundFile(env, configured)
	if file == "" {
		return err
	}
	if _, playErr := play(env, file); !errors.Is(playErr, errNoPlayer) {
		err = errors.Join(err, playErr)
	}
	return err
}

// soundFile returns an absolute path, which no player takes for an option. If the
// configured file is missing, the built-in sound comes with the error.
func soundFile(env host.Env, configured string) (string, error) {
	var missing error
	if configured != "" {
		file := env.Resolve(configured, filepath.Dir(env.ConfigFile()))
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			return file, nil
		}
		missing = fmt.Errorf("alerts.sound: %s is not a file, so the built-in sound stands in", file)
	}
	file, sound := state.In(env).Chime(), chime()
	if content, _ := os.ReadFile(file); !bytes.Equal(content, sound) {
		if err := errors.Join(os.MkdirAll(env.StateDir(), 0o700), atomic.WriteFile(file, bytes.NewReader(sound))); err != nil {
			return "", err
		}
	}
	return file, missing
}

// players lists the command lines that may play a file on a system, the best first.
func players(system, file string) [][]string {
	switch system {
	case "darwin":
		return [][]string{{"afplay", file}}
	case "windows": // the command is code, so the name goes by the environment
		return [][]string{{"powershell", "-NoProfile", "-NonInteractive", "-Command", "(New-Object Media.SoundPlayer $env:GLIDEPATH_SOUND).PlaySync()"}}
	}
	list := [][]string{{"pw-play", file}, {"paplay", file}}
	if strings.EqualFold(filepath.Ext(file), ".wav") { // aplay plays any other format as loud noise
		list = append(list, []string{"aplay", "-q", file})
	}
	return list
}

// play returns the name of the player that worked. One can be installed while
// its sound server is not running, so a failure moves on to the next.
func play(env host.Env, file string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var names []string
	var failures error
	for _, command := range players(runtime.GOOS, file) {
		cmd := exec.CommandContext(ctx, command[0], command[1:]...)
		cmd.Env = append(env.Environ(), "GLIDEPATH_SOUND="+file)
		switch err := cmd.Run(); {
		case err == nil, ctx.Err() != nil: // a long sound is cut short
			return command[0], nil
		case !errors.Is(err, exec.ErrNotFound):
			failures = errors.Join(failures, fmt.Errorf("%s: %w", command[0], err))
		}
		names = append(names, command[0])
	}
	if failures != nil {
		return "", failures
	}
	return "", fmt.Errorf("%w (looked for %s)", errNoPlayer, strings.Join(names, ", "))
}
