package machines

import (
	"crypto/rand"
	"errors"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

// fileName returns the path of this machine's file for a day, which is counted
// from 1970 in UTC. Only a day with very many requests has a part past the first.
func (p *pass) fileName(day int64, part int) string {
	name := time.Unix(day*secondsPerDay, 0).UTC().Format(time.DateOnly)
	if part > 0 {
		name += "." + strconv.Itoa(part+1)
	}
	return path.Join(p.self.ID, name+extension)
}

// isOwn reports whether a path is one that this machine writes. A conflict copy is not.
func (p *pass) isOwn(name string) bool {
	rest, inOwnFolder := strings.CutPrefix(name, p.self.ID+"/")
	rest, hasExtension := strings.CutSuffix(rest, extension)
	return inOwnFolder && hasExtension && strings.Trim(rest, "0123456789-.") == ""
}

// dayOf returns the day of a file that this machine writes.
func dayOf(name string) int64 {
	date, _, _ := strings.Cut(path.Base(name), ".")
	day, _ := time.Parse(time.DateOnly, date) // No file is ever written for the zero time.
	return day.Unix() / secondsPerDay
}

// identify decides which id this machine writes under, and returns its files that
// are as it left them. If any is not, everything is looked at again for sending.
func (p *pass) identify(entries []entry) (intact map[string]entry) {
	name, isHostname := host.MachineName(p.env, p.cfg.Sync.Machine), text.Name(p.cfg.Sync.Machine) == ""
	intact, shared := p.checkOwn(entries)
	if shared || p.self.StateDir != p.env.StateDir() {
		// Ids sort by age, so a clone's past stays with the machine that it was copied from.
		id := strings.ReplaceAll(p.env.RealNow().UTC().Format("20060102-150405.000000-"), ".", "") + strings.ToLower(rand.Text()[:6])
		p.self.ID, p.self.StateDir, p.self.Batch, intact = id, p.env.StateDir(), "", nil
		p.self.Name, p.self.Hostname, p.self.Renames = name, isHostname, 0
		p.self.sendAllAgain()
	}
	lost := false
	for key := range p.notes.all {
		file, isOwn := strings.CutPrefix(key, ownPrefix)
		if _, found := intact[file]; isOwn && !found {
			p.notes.remove(key)
			lost = true
		}
	}
	renamed := p.self.Name != name || p.self.Hostname != isHostname
	if renamed {
		p.self.Name, p.self.Hostname, p.self.Renames = name, isHostname, p.self.Renames+1
	}
	if lost || renamed {
		p.self.sendAllAgain()
	}
	return intact
}

// checkOwn returns this machine's intact files, and reports whether a clone of its
// home or a newer glidepath writes under its id. Their files must not be overwritten.
func (p *pass) checkOwn(entries []entry) (intact map[string]entry, shared bool) {
	intact = map[string]entry{}
	for _, e := range entries {
		if e.name == p.self.ID && errors.Is(e.unusable, errNotAFile) {
			return nil, true
		}
		if !p.isOwn(e.name) {
			continue
		}
		if n := note[ownNote](p.notes, ownPrefix+e.name); n.Stamp != e.stamp {
			file, err := p.folder.read(e)
			p.progress.step(file.size())
			switch {
			case errors.Is(err, errNewer), errors.Is(err, errNotAFile):
				return nil, true
			case err != nil:
				continue // It is damaged, and will be written again.
			case file.checksum() != n.Checksum && (file.Batch == "" || file.Batch != p.self.Batch):
				return nil, true
			}
			p.notes.set(ownPrefix+e.name, ownNote{e.stamp, file.checksum()})
			p.hear(file.Header)
		}
		intact[e.name] = e
	}
	return intact, false
}
