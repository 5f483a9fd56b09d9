package why

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/inventory"
	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/text"
)

func (w words) openingContext(f ledger.Finding) (evidence, change string) {
	// A conversation with fewer requests than this is mostly its opening context.
	const short = 4
	who := "The conversation"
	if f.Conversations > 1 {
		who = "A typical conversation"
	}
	evidence = fmt.Sprintf("%s opened with %s tokens, which are written once and read by every request.", who, text.Tokens(f.Tokens))
	if f.Conversations > 1 && f.Requests < short*int64(f.Conversations) {
		evidence += fmt.Sprintf(" Yours averaged only %s, so that was most of their cost.", page.Count(max(f.Requests/int64(f.Conversations), 1), "request"))
	}
	if len(f.Parts) == 0 {
		return w.unknownParts(f, evidence)
	}
	const named = 5
	var parts []string
	for _, part := range f.Parts[:min(len(f.Parts), named)] {
		size := text.Tokens(part.Item.Tokens)
		if part.Unused {
			size += ", unused"
		}
		parts = append(parts, w.partName(part.Item)+" ("+size+")")
	}
	evidence += " The largest parts are " + list(parts) + "."
	if len(f.Changes) == 0 {
		return evidence, "Leave it. Every server and skill in it was used in the last four weeks, and no memory file is long."
	}
	return evidence, w.removals(f.Changes) + " That would have saved " + w.size(f.Saving) + "."
}

func (w words) partName(item inventory.Part) string {
	noun := map[inventory.Kind]string{
		inventory.Server: "the MCP server ", inventory.Skill: "the skill ", inventory.Agent: "the agent ", inventory.Plugin: "the plugin ",
	}[item.Kind]
	if noun == "" {
		return w.path(item.Name)
	}
	return noun + text.Name(item.Name)
}

// removals says how to remove parts, in a sentence for each kind of them.
func (w words) removals(changes []ledger.Change) string {
	var kinds []inventory.Kind
	names := map[inventory.Kind][]string{}
	for _, change := range changes {
		name := text.Name(change.Key)
		switch change.Item {
		case inventory.Memory:
			name = w.path(change.Key)
		case inventory.Server:
			name = "/mcp disable " + name
		case inventory.Skill:
			name = fmt.Sprintf(`%q: "off"`, name)
		default:
		}
		if names[change.Item] == nil {
			kinds = append(kinds, change.Item)
		}
		names[change.Item] = append(names[change.Item], name)
	}
	var sentences []string
	for _, kind := range kinds {
		switch all := list(names[kind]); kind {
		case inventory.Memory:
			sentences = append(sentences, "Cut "+all+" to about 200 lines.")
		case inventory.Server:
			sentences = append(sentences, "Run "+all+" in each project.")
		case inventory.Skill:
			sentences = append(sentences, `Set `+all+` under "skillOverrides" in `+w.settingsFile()+".")
		case inventory.Agent:
			sentences = append(sentences, "Move "+all+" out of .claude/agents.")
		default:
			sentences = append(sentences, "Disable "+all+" in /plugin, unless you need its hooks.")
		}
	}
	return strings.Join(sentences, " ")
}

func (w words) userMemory() string { return filepath.Join(claudecode.Dir(w.env), "CLAUDE.md") }

// unknownParts says what can be said without the plugin: how long the memory files on disk are.
func (w words) unknownParts(f ledger.Finding, evidence string) (_, change string) {
	const bytesPerToken, projects = 4, 5
	paths := []string{w.userMemory()}
	for _, session := range f.Sessions[:min(len(f.Sessions), projects)] {
		for _, name := range []string{"CLAUDE.md", "CLAUDE.local.md", filepath.Join(".claude", "CLAUDE.md")} {
			if path := filepath.Join(session.Project, name); filepath.IsAbs(path) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	var long []string
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Size()/bytesPerToken > 2*ledger.LeanMemoryTokens {
			long = append(long, w.path(path))
			evidence += fmt.Sprintf(" %s is about %s of them.", w.path(path), text.Tokens(info.Size()/bytesPerToken))
		}
	}
	lean := text.Tokens(ledger.LeanOpeningTokens)
	if len(f.Changes) == 0 {
		return evidence, "Leave it. About " + lean + " is Claude Code's own."
	}
	change = "Run /context to see its parts; with glidepath's plugin, they are named here after your next prompt in that project."
	if len(long) > 0 {
		change = "Cut " + list(long) + " to about 200 lines. " + strings.Replace(change, "its parts", "the other parts", 1)
	}
	return evidence, change + " Opening with " + lean + " would have saved up to " + w.size(f.Saving) + "."
}
