package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/glidepath/glidepath/cmd/internal/setup/install"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
)

// A probe is one installed command, and what it must do at a spent limit.
type probe struct {
	check, command string
	payload        object
	// answer must be in its output, and did says what that shows.
	answer, did string
	// flag turns on a command that is off by default.
	flag string
}

func (e *exam) probes(dir string) []probe {
	gate := probe{check: "gate", command: "gate", payload: event("PreToolUse"), answer: "100%", did: "answers a made-up spawn in red"}
	if e.cfg.Gate.Mode == "off" {
		gate.answer, gate.did = "", `runs, but gate.mode is "off"`
	}
	return []probe{
		{check: "status line", command: "statusline", payload: status(dir), answer: "\n", did: "draws"},
		gate,
		{check: "brief", command: "brief", payload: event("SessionStart"), answer: "100%", did: "gives the model the figures"},
		// Given no event, they alert nobody and record nothing.
		{check: "alerts", command: "alert", did: "runs", flag: "--alerts"},
		{check: "journal", command: "journal record", did: "runs", flag: "--journal"},
	}
}

func (e *exam) checkWiring(dir string) {
	setup := install.Inspect(e.env, dir)
	for _, trouble := range setup.Troubles {
		e.fail("settings", e.scrub(trouble.What), trouble.Cure)
	}
	if len(setup.Commands) == 0 {
		e.fail("settings", "glidepath is not installed", "run `glidepath install`")
		return
	} else if len(setup.Troubles) == 0 {
		e.pass("settings", e.scrub(strings.Join(setup.Files, ", ")))
	}
	versions := map[string]func() string{}
	for _, p := range e.probes(dir) {
		command, wired := setup.Commands[p.command]
		switch {
		case !wired && p.flag != "":
			e.note(p.check, "off; `glidepath install "+p.flag+"` turns it on")
		case !wired:
			e.fail(p.check, "is not in the settings", "run `glidepath install`")
		case command.Foreign:
			e.note(p.check, "not tried: it came with this project, not from `glidepath install --project`")
		default:
			program := shell.Split(command.Line)[0]
			if versions[program] == nil {
				versions[program] = sync.OnceValue(func() string { return install.VersionOf(e.env, program) })
			}
			e.checkCommand(p, command, program, versions[program])
		}
	}
}

func (e *exam) checkCommand(p probe, command install.Command, program string, version func() string) {
	name, again := e.scrub(program), "run "+command.Installer()
	// A line written by hand can leave it to the shell to find the program.
	if _, err := os.Stat(program); filepath.IsAbs(program) && errors.Is(err, fs.ErrNotExist) {
		e.fail(p.check, name+" is gone", again)
		return
	}
	output, faults, err := e.rehearse(command.Line, p.payload)
	switch {
	case errors.Is(err, errNoStage):
		e.fail(p.check, e.scrub(err.Error()), "make the temporary folder writable, or set TMPDIR")
	case err != nil:
		e.fail(p.check, name+": "+e.scrub(err.Error()), again)
	case filepath.IsAbs(program) && version() != host.Version():
		e.fail(p.check, fmt.Sprintf("%s is version %s, not %s", name, e.scrub(version()), host.Version()), again)
	case len(faults) > 0:
		cure := again
		if strings.HasPrefix(faults[0].Message, shell.AboveFault) {
			cure = "mend it, or drop it with " + strings.TrimSuffix(command.Installer(), "`") + " --replace`"
		}
		e.fail(p.check, e.scrub(faults[0].Message), cure)
	case !strings.Contains(output, p.answer):
		e.fail(p.check, name+" gave no answer to a spent limit", again)
	case len(command.Missing) > 0:
		e.fail(p.check, "is not wired to "+strings.Join(command.Missing, ", "), again)
	default:
		e.pass(p.check, p.did+" ("+name+")")
	}
}
