package notify

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
)

func hasCommand(cfg config.Config) bool {
	return len(cfg.Alerts.Command) > 0 && cfg.Alerts.Command[0] != ""
}

// runCommand runs alerts.command with an event on its stdin.
func runCommand(env host.Env, cfg config.Config, e event, timeout time.Duration) error {
	args, err := commandArgs(env, cfg.Alerts.Command)
	if err != nil {
		return err
	}
	e.Version, e.At, e.Machine = 1, env.Now().UTC().Truncate(time.Second), host.MachineName(env, cfg.Sync.Machine)
	var input bytes.Buffer
	if err = json.NewEncoder(text.JSONWriter(&input)).Encode(e); err == nil {
		_, err = shell.Command{Args: args, Input: input.Bytes(), Timeout: timeout}.Run(env)
	}
	if err != nil {
		// The arguments stay out of the message, because they can hold a secret topic or key.
		return fmt.Errorf("alerts.command: %s: %w", filepath.Base(args[0]), err)
	}
	return nil
}

// commandArgs returns the program and its arguments. No shell sees them, so this
// function splits a single item into words and expands "~/". A program in the
// config's folder is found there, and any other bare name on the PATH.
func commandArgs(env host.Env, configured []string) ([]string, error) {
	resolve := func(path string) string { return env.Resolve(path, filepath.Dir(env.ConfigFile())) }
	isFile := func(path string) bool {
		info, err := os.Stat(resolve(path))
		return err == nil && !info.IsDir()
	}
	args := slices.Clone(configured)
	if len(args) == 1 && !isFile(args[0]) {
		args = shell.Split(args[0])
	}
	if len(args) == 0 {
		return nil, errors.New(`alerts.command is not run by a shell; for pipes and the like, name a script or write ["sh", "-c", "..."]`)
	}
	for i, arg := range args {
		if strings.HasPrefix(arg, "~/") || i == 0 && (filepath.Base(arg) != arg || isFile(arg)) {
			args[i] = resolve(arg)
		}
	}
	return args, nil
}
