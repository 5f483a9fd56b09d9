package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/setup/install"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
	"github.com/glidepath/glidepath/internal/text"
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

func (c *checker) probes(dir string) []probe {
	gate := probe{check: "gate", command: "gate", payload: event("PreToolUse"), answer: "100%", did: "answers a made-up spawn in red"}
	if c.cfg.Gate.Mode == "off" {
		gate.answer, gate.did = "", "runs"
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

// checkWiring runs each installed command.
func (c *checker) checkWiring(dir string) install.Setup {
	setup := install.Inspect(c.env, dir)
	for _, trouble := range setup.Troubles {
		c.fail("settings", c.scrub(trouble.What), trouble.Cure)
	}
	if len(setup.Commands) == 0 {
		c.fail("settings", "glidepath is not installed", "run `glidepath install`")
		return setup
	}
	if len(setup.Troubles) == 0 {
		c.pass("settings", c.scrub(strings.Join(setup.Files, ", ")))
	}
	versions := map[string]func() string{}
	for _, p := range c.probes(dir) {
		command, wired := setup.Commands[p.command]
		switch {
		case !wired && p.flag != "":
			c.note(p.check, "off; `glidepath install "+p.flag+"` turns it on")
		case !wired:
			c.fail(p.check, "is not in the settings", "run `glidepath install`")
		case command.Foreign:
			c.note(p.check, "not tried: it came with this project, not from `glidepath install --project`")
		default:
			program := install.ProgramOf(c.env, command.Text)
			if versions[program] == nil {
				versions[program] = sync.OnceValue(func() string { return install.VersionOf(c.env, program) })
			}
			c.checkCommand(p, command, program, versions[program])
		}
	}
	return setup
}

// checkGateIsOn warns of the choices that let every agent start.
func (c *checker) checkGateIsOn() {
	switch mode := c.cfg.Gate.Mode; mode {
	case "ask":
		c.note("gate", `gate.mode is "ask", so it asks about new agents, and no work waits for a reset`)
	case "advise", "off":
		c.warn("gate", fmt.Sprintf("gate.mode is %q, so no agent is stopped and no work waits for a reset", mode), "run `glidepath config set gate.mode enforce`")
	}
	if until := gatestore.ReadOverride(c.env, c.store).Until; until.After(c.env.Now()) {
		c.warn("gate", "`glidepath allow` has opened it until "+text.Clock(c.cfg.Clock).When(until, c.env.Now()), "wait, or run `glidepath allow --off`")
	}
}

func (c *checker) checkCommand(p probe, command install.Command, program string, version func() string) {
	name, again := c.scrub(program), "run "+command.Installer()
	// A command line written by hand can leave it to the shell to find the program.
	if _, err := os.Stat(program); filepath.IsAbs(program) && errors.Is(err, fs.ErrNotExist) {
		c.fail(p.check, name+" is gone", again)
		return
	}
	output, faults, err := c.tryOut(command.Text, p.payload)
	switch {
	case errors.Is(err, errNoScratch):
		c.fail(p.check, c.scrub(err.Error()), "make the temporary folder writable, or set TMPDIR")
	case err != nil:
		c.fail(p.check, name+": "+c.scrub(err.Error()), again)
	case filepath.IsAbs(program) && version() != host.Version():
		c.fail(p.check, fmt.Sprintf("%s is version %s, not %s", name, c.scrub(version()), host.Version()), again)
	case len(faults) > 0:
		cure := again
		if strings.HasPrefix(faults[0].Message, shell.AboveFault) {
			cure = "mend it, or drop it with " + strings.TrimSuffix(command.Installer(), "`") + " --replace`"
		}
		c.fail(p.check, c.scrub(faults[0].Message), cure)
	case !strings.Contains(output, p.answer):
		c.fail(p.check, name+" gave no answer to a spent limit", again)
	case len(command.Missing) > 0:
		c.fail(p.check, "is not wired to "+strings.Join(command.Missing, ", "), again)
	default:
		c.pass(p.check, p.did+" ("+name+")")
	}
}
