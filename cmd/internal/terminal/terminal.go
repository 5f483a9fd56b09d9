// Package terminal finds out what the terminal behind a stream can show. It is
// not for the hooks, which write to Claude Code and link no terminal library.
package terminal

import (
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

// Is reports whether a stream is a terminal. Unlike host.IsTerminal, it does not take /dev/null for one.
func Is(stream any) bool {
	file, ok := stream.(term.File)
	return ok && term.IsTerminal(file.Fd())
}

// Look returns the user's theme, as far as a stream can show it.
func Look(env host.Env, cfg config.Config, stream any) theme.Look {
	if !Is(stream) {
		return cfg.Look(env, false)
	}
	return lookOnTerminal(env, cfg)
}

func lookOnTerminal(env host.Env, cfg config.Config) theme.Look {
	profile := colorprofile.Env(env.Environ())
	if profile == colorprofile.ANSI {
		// Rounded to 16 colours, orange and red would be the same.
		cfg.Theme = "terminal"
	}
	return cfg.Look(env, profile >= colorprofile.ANSI)
}
