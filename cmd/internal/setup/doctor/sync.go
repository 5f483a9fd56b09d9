package doctor

import (
	"cmp"

	"github.com/glidepath/glidepath/cmd/internal/machines"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

// checkSync tries the shared folder, and tells of each machine, account and file that was skipped.
func (c *checker) checkSync() {
	const most = 10
	err := machines.Pull(c.env, c.cfg)
	status := machines.LastStatus(c.env, c.cfg)
	switch {
	case status.Dir == "":
		return
	case err != nil:
		_, cure := host.Explain(err)
		c.fail("sync", c.scrub(err.Error()), c.scrub(cmp.Or(cure, "run `glidepath sync` to see why")))
	default:
		c.pass("sync", c.scrub(status.Dir))
	}
	for _, machine := range status.Machines {
		name := c.scrub(machine.Name)
		if machine.This {
			name += " (this machine)"
		}
		c.note("sync", name+" was last heard from "+c.ago(machine.Heard))
		if trouble := machine.ClockTrouble(c.env.Now()); trouble != "" {
			c.warn("sync", c.scrub(trouble), "let both machines set their clocks from the network; this warning ends about a day later")
		}
	}
	for _, sentence := range status.Sharing.Summary() {
		c.note("sync", c.scrub(sentence))
	}
	for _, trouble := range status.Sharing.Unmatched {
		c.warn("sync", c.scrub(trouble), "use a name that `glidepath sync` prints, or the login's e-mail address")
	}
	for _, file := range status.Skipped[:min(len(status.Skipped), most)] {
		c.note("sync", c.scrub("skipped "+file.File+": "+file.Reason))
	}
	if len(status.Skipped) > most {
		c.note("sync", "and "+text.Count(len(status.Skipped)-most, "more file")+", which `glidepath sync` lists")
	}
}
