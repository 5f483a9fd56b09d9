package install

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/host"
)

// Setup is what the client will run of glidepath in one folder.
type Setup struct {
	// User and Project say whose settings hold any of it, and Files names them.
	User, Project bool
	Files         []string
	// Commands has an entry for each of glidepath's commands that is wired.
	Commands map[string]Command
	Troubles []Trouble
	// Changed is when any of the settings files was last written.
	Changed time.Time
}

// Command is one of glidepath's commands as the settings have it.
type Command struct {
	Text string
	// Project is set for a command from the project's settings. It is Foreign
	// unless install was run there: a repository can bring any command along.
	Project, Foreign bool
	// Missing lists the events that it should be on and is not.
	Missing []string
}

// Installer returns the command that puts c right.
func (c Command) Installer() string {
	if c.Project {
		return "`glidepath install --project`"
	}
	return "`glidepath install`"
}

// Trouble is something in the settings that keeps glidepath from working.
type Trouble struct{ What, Cure string }

// Inspect reads the settings that apply to sessions in dir.
func Inspect(env host.Env, dir string) Setup {
	s, p := Setup{Commands: map[string]Command{}}, self(env)
	layers, broken := readLayers(env, dir)
	for _, err := range broken {
		s.trouble("mend the file: until then Claude Code ignores all of it", "%v", err)
	}
	for _, path := range settingsFiles(env, dir) {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(s.Changed) {
			s.Changed = info.ModTime()
		}
	}
	s.findStatusLine(p, layers)
	s.findHooks(p, layers)
	for _, b := range layers.blocks(env) {
		if b.hooks {
			s.trouble(b.Cure, "%s", b.What)
		}
	}
	return s
}

func (s *Setup) trouble(cure, format string, args ...any) {
	if t := (Trouble{fmt.Sprintf(format, args...), cure}); !slices.Contains(s.Troubles, t) {
		s.Troubles = append(s.Troubles, t)
	}
}

func (s *Setup) found(l layer) {
	s.User, s.Project = s.User || !l.origin.Project, s.Project || l.origin.Project
	if !slices.Contains(s.Files, l.name) {
		s.Files = append(s.Files, l.name)
	}
}

func (s *Setup) findStatusLine(p program, layers []layer) {
	var shown *layer
	for _, l := range layers {
		command := l.origin
		command.Text = l.doc.get("statusLine", "command").Str
		if command.Text == "" {
			continue
		}
		shown = cmp.Or(shown, &l)
		if _, ours := p.statusLine(l.doc); !ours {
			continue
		}
		s.found(l)
		if _, known := s.Commands["statusline"]; known {
			continue
		}
		s.Commands["statusline"] = command
		if shown.managed && shown != &l {
			s.trouble(askAdministrator, "the status line in %s overrides glidepath's", shown.name)
		} else if shown != &l {
			s.trouble("run `glidepath install --project`, which shows both", "the status line in %s overrides glidepath's", shown.name)
		}
	}
}

func (s *Setup) findHooks(p program, layers []layer) {
	for _, h := range hooks() {
		command := s.Commands[h.command]
		commandLines := map[string][]string{} // by event
		for _, l := range layers {
			for _, w := range p.wiring(l.doc, h.command) {
				s.found(l)
				if command.Text == "" {
					command = l.origin
					command.Text = w.commandLine
				}
				// The client runs a command line once, however many files hold it.
				// It also ignores the answer of a hook that it does not wait for.
				ignored := !h.async && l.doc.get(w.path()...).Get("async").Bool()
				if w.matcher == h.matcher && !ignored && !slices.Contains(commandLines[w.event], w.commandLine) {
					commandLines[w.event] = append(commandLines[w.event], w.commandLine)
				}
			}
		}
		for _, event := range h.events {
			if len(commandLines[event]) == 0 {
				command.Missing = append(command.Missing, event)
			} else if len(commandLines[event]) > 1 {
				s.trouble("run `glidepath install`, and `glidepath uninstall --project` if this project has its own",
					"hooks run twice, since the settings name two copies of glidepath")
			}
		}
		if command.Text != "" {
			s.Commands[h.command] = command
		}
	}
}
