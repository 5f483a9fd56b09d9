// Package inventory keeps what the opening context of each project is made of:
// the names and sizes of its memory files, MCP servers, skills and agents.
//
// The plugin's mod reports them once a session, as /context would list them. None
// of their text is seen or stored, and nothing here goes to another machine.
package inventory

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/order"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/internal/state"
)

// Kind says what a part is, and so how the user can remove it.
type Kind string

// The kinds of part.
const (
	// Memory is a CLAUDE.md, a rules file or an index of automatic memory, by its path.
	Memory Kind = "memory"
	// Server is the tools of one MCP server that are in the context.
	Server Kind = "mcp"
	Skill  Kind = "skill"
	Agent  Kind = "agent"
	// Plugin is the skills and agents of one plugin, which can only be removed together.
	Plugin Kind = "plugin"
	// Fixed is what the user cannot remove, such as Claude Code's own prompt and tools.
	Fixed Kind = "fixed"
)

const (
	mostParts   = 500 // the largest are kept
	longestName = 4096
	mostTokens  = 10_000_000
	// keep is how long the inventory of a project that has no more sessions stays.
	keep = 90 * 24 * time.Hour
)

// Part is one named piece of the opening context.
type Part struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	// ID is a server's name as the names of its tools spell it.
	ID     string `json:"id,omitempty"`
	Tokens int64  `json:"tokens"`
	// Since is when it was added, or zero if it was in the project's first report.
	Since time.Time `json:"since,omitzero"`
}

type stored struct {
	Parts []Part `json:"parts"`
}

// fileOf keeps config folders apart, since each has its own servers and skills.
func fileOf(env host.Env, project string) state.File {
	return state.In(env).Inventory(claudecode.Dir(env) + "\n" + project)
}

// Of returns the parts in a project's latest report, the largest first, or none.
func Of(env host.Env, project string) []Part {
	s, _ := state.Read[stored](fileOf(env, project)) // the next session replaces a damaged file
	return s.Parts
}

// Record stores the mod's report: {"cwd": …, "parts": [{"kind", "name", "id", "tokens"}]}.
// Entries of one kind and name are added up.
func Record(env host.Env, report gjson.Result) error {
	if !report.Exists() { // run by hand
		return nil
	}
	dir := report.Get("cwd").Str
	if dir == "" || !report.Get("parts").IsArray() {
		return errors.New("the report of the context has no cwd or no parts")
	}
	file := fileOf(env, project.Of(dir))
	before, err := state.Load[stored](file)
	if err != nil {
		return err
	}
	parts := parse(report.Get("parts"), dir)
	for i := range parts {
		if known := slices.IndexFunc(before.Parts, parts[i].same); known >= 0 {
			parts[i].Since = before.Parts[known].Since
		} else if len(before.Parts) > 0 {
			parts[i].Since = env.Now().UTC()
		}
	}
	return errors.Join(state.Write(file, stored{parts}), state.In(env).Prune(filepath.Dir(file.Path), env.RealNow().Add(-keep)))
}

func (p Part) same(other Part) bool { return p.Kind == other.Kind && p.Name == other.Name }

func parse(list gjson.Result, dir string) (parts []Part) {
	positions, main := map[Part]int{}, project.Of(dir)
	for _, entry := range list.Array() {
		part, tokens := Part{Kind: Kind(entry.Get("kind").Str), Name: entry.Get("name").Str}, entry.Get("tokens").Num
		known := slices.Contains([]Kind{Memory, Server, Skill, Agent, Plugin, Fixed}, part.Kind)
		if !known || part.Name == "" || len(part.Name)+len(entry.Get("id").Str) > longestName || tokens < 1 || tokens > mostTokens {
			continue
		}
		// A worktree's copy of a file stands for the one in the checkout, which outlasts it.
		if inside, err := filepath.Rel(dir, part.Name); part.Kind == Memory && main != dir && err == nil && filepath.IsLocal(inside) {
			part.Name = filepath.Join(main, inside)
		}
		at, found := positions[part]
		if !found {
			at, positions[part] = len(parts), len(parts)
			part.ID = entry.Get("id").Str
			parts = append(parts, part)
		}
		parts[at].Tokens += int64(tokens)
	}
	order.Stable(parts, func(a, b Part) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return parts[:min(len(parts), mostParts)]
}
