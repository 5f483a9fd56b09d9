package machines

import (
	"crypto/rand"
	"errors"
	"path"
	"strconv"
	"strings"
	"time"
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

// identify decides which id this machine writes under, and returns its files that
// are as it left them. If any is not, everything is looked at again for sending.
func (p *pass) identify(entries []entry) (intact map[string]entry) {
	p.self = note[self](p.notes, selfKey)
	intact, shared := p.checkOwn(entries)
	if shared || p.self.StateDir != p.env.StateDir() {
		// Ids sort by age, so a clone's past stays with the machine that it was copied from.
		id := strings.ReplaceAll(time.Now().UTC().Format("20060102-150405.000000-"), ".", "") + strings.ToLower(rand.Text()[:6])
		p.self, intact = self{ID: id, Name: p.name, StateDir: p.env.StateDir()}, nil
	}
	lost := false
	for key := range p.notes.all {
		name, isOwn := strings.CutPrefix(key, ownPrefix)
		if _, found := intact[name]; isOwn && !found {
			p.notes.remove(key)
			lost = true
		}
	}
	renamed := p.self.Name != p.name
	if renamed {
		p.self.Name, p.self.Renames = p.name, p.self.Renames+1
	}
	if lost || renamed {
		p.self.Requests, p.self.Readings = 0, nil
	}
	return intact
}

// checkOwn also reports whether something else writes under this machine's id: a
// clone of its home, or a newer glidepath. Their files must not be overwritten.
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
