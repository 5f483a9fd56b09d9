package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/usage/theme"
)

const maxFile = 1 << 20 // bytes

// Current returns the settings of the user who runs this program.
func Current() Config {
	env, _ := host.System() // the settings do not depend on the time
	return Load(env)
}

// Load returns the settings in env's config file.
func Load(env host.Env) Config { return read(env.ConfigFile()) }

func read(path string) Config {
	data, err := host.ReadFile(path, maxFile+1)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// Dotfile managers link the file or its folder, perhaps to a disk that is not mounted.
		if isBrokenLink(path) || isBrokenLink(filepath.Dir(path)) {
			return unusable(0, "it or its folder is a link to something that is missing")
		}
		return Default()
	case err != nil:
		return unusable(0, err.Error())
	case len(data) > maxFile:
		return unusable(0, "the file is over 1 MB")
	}
	return Parse(data)
}

func isBrokenLink(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return false
	}
	_, err := os.Stat(path)
	return err != nil
}

// unusable returns the settings for a file of which nothing can be read.
func unusable(row int, message string) Config {
	c := Default()
	c.Problems = []Problem{{row, message, ignoredHint}}
	c.Poll.Enabled, c.pollFault = false, c.Problems[0].String()
	return c
}

// Look is Style for glidepath's own commands. NO_COLOR overrules color.
func (c Config) Look(env host.Env, color bool) theme.Look {
	return c.Style(color && env.Getenv("NO_COLOR") == "")
}

// Style returns the colours and glyphs to draw with: the theme, and the user's
// own colours over it.
func (c Config) Style(color bool) theme.Look {
	look, own := theme.New(c.Theme, c.ASCII, color), c.Colors
	for ink, color := range [...]string{
		theme.Green: own.Green, theme.Yellow: own.Yellow, theme.Orange: own.Orange, theme.Red: own.Red,
		theme.Time: own.Time, theme.Accent: own.Accent, theme.Dim: own.Dim, theme.Track: own.Track,
	} {
		if color != "" {
			look = look.With(theme.Ink(ink), color)
		}
	}
	return look
}

// ignoredHint is the hint of the one problem that a file has if nothing of it can be read.
const ignoredHint = "until this is mended, the whole file is ignored and polling is off"
