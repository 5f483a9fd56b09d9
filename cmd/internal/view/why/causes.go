package why

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/text"
)

// This file has each cause's evidence and change. A change names its setting and its value.

// settingsFile returns the user's settings file as they would type it.
// path spells a file as Claude Code's own documentation does, with slashes on every system.
func (w words) path(file string) string { return filepath.ToSlash(w.env.Tilde(file)) }

func (w words) settingsFile() string { return w.path(claudecode.SettingsFiles(w.env, "")[0]) }

// set says to give a key of the user's settings a value, which is JSON, unless it has that already.
func (w words) set(key, value string) string {
	if claudecode.Setting(w.env, key).Raw == value {
		return fmt.Sprintf("Keep %q: %s, which is now in %s.", key, value, w.settingsFile())
	}
	return fmt.Sprintf("Set %q: %s in %s.", key, value, w.settingsFile())
}

func (w words) longContext(f ledger.Finding) (evidence, change string) {
	evidence = fmt.Sprintf("Every request reads its whole context again. This is the part beyond %s tokens, in %s; the longest context was %s.",
		text.Tokens(ledger.LongContextTokens), page.Count(f.Requests, "request"), text.Tokens(f.Tokens))
	if len(f.Changes) == 0 {
		return evidence, "Leave it. In a replay of these conversations, no earlier compaction would have helped, once its own cost is counted."
	}
	if w.Share(f.Saving) > w.Share(f.Row) {
		evidence += " A long context also costs more to write again when the cache is lost."
	}
	const variable = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
	value := fmt.Sprint(f.Changes[0].Tokens)
	change = w.set("autoCompactWindow", value)
	switch set := claudecode.Variables(w.env)(variable); set {
	case "":
	case value:
		change = "Keep " + variable + " at " + value + "."
	default:
		change = "Change " + variable + ", which you use in place of autoCompactWindow, to " + value + "."
	}
	return evidence, change + " In a replay of these conversations that saved " + w.size(f.Saving) + ", after the cost of compacting."
}

func (w words) cacheRebuild(f ledger.Finding) (evidence, change string) {
	var reasons []string
	for _, part := range f.Parts {
		reason := map[string]string{
			ledger.AfterBreak:      "after a break",
			ledger.AfterSwitch:     "after a switch of model",
			ledger.ToolsChanged:    "when the tools changed",
			ledger.SystemChanged:   "when the system prompt changed",
			ledger.MessagesChanged: "when earlier messages changed",
			ledger.NoReason:        "with no recorded cause",
		}[part.Key]
		if len(f.Parts) > 1 {
			reason = page.Thousands(part.Requests) + " " + reason
		}
		reasons = append(reasons, reason)
	}
	times, joint := page.Count(f.Requests, "time"), ": "
	if f.Requests == 1 {
		times = "once"
	}
	if len(f.Parts) == 1 {
		joint = ", "
	}
	evidence = fmt.Sprintf("The cache was lost %s%s%s. Up to %s tokens had to be written again, which costs far more than reading them.",
		times, joint, list(reasons), text.Tokens(f.Tokens))
	if len(f.Changes) == 0 {
		return evidence, "Leave it. No setting or habit would have saved more than it cost."
	}
	saved := " That would have saved up to " + w.size(f.Saving)
	switch f.Changes[0].Key {
	case ledger.LongerCache:
		return evidence, w.set("promptCacheTtl", `"1h"`) + saved + ", after the higher price of its writes."
	case ledger.LongerAgentCache:
		return evidence, w.set("subagentPromptCacheTtl", `"1h"`) + saved + ", after the higher price of its writes."
	case ledger.AfterBreak:
		return evidence, "After a break, run /clear rather than go on with a long conversation." + saved + ", after reading some files again."
	case ledger.AfterSwitch:
		return evidence, "Run /clear before /model, or finish the task on the model that began it." + saved + ", after reading some files again."
	case ledger.ToolsChanged:
		return evidence, "Let MCP servers connect before the first prompt, and use /mcp, /plugin and /reload-plugins only after /clear." + saved + "."
	case ledger.SystemChanged:
		return evidence, "Run /clear before you change the output style or an MCP server, and do not resume a long conversation after an upgrade." + saved + "."
	}
	return evidence, "Keep a long session open rather than quit and resume it, and turn off any hook or proxy that edits earlier messages." + saved + "."
}

func (w words) agents(f ledger.Finding) (evidence, change string) {
	const named = 3
	var types []string
	for _, part := range f.Parts[:min(len(f.Parts), named)] {
		kind := page.Thousands(int64(part.Conversations)) + " " + text.Name(part.Key)
		if len(f.Parts) > 1 {
			kind += " (" + w.figure(part.Row) + ")"
		}
		types = append(types, kind)
	}
	if others := len(f.Parts) - named; others > 0 {
		types = append(types, page.Count(int64(others), "other type"))
	}
	evidence = page.Count(int64(f.Conversations), "agent") + " ran: " + list(types) + "."
	if i := slices.IndexFunc(f.FanOuts, func(p ledger.Part) bool { return p.Conversations > 1 }); i >= 0 {
		evidence += fmt.Sprintf(" The costliest fan-out started %d at once, for %s.", f.FanOuts[i].Conversations, w.size(f.FanOuts[i].Row))
	}
	if len(f.Changes) == 0 {
		return evidence, "They cannot run on a cheaper model, so start fewer. Each took " + w.size(f.Times(1/float64(f.Conversations))) + " on average."
	}
	best := f.Changes[0]
	return evidence, w.agentModel(text.Name(best.Key), ledger.CheaperFamily(best.Family)) +
		" The same tokens would have saved " + w.size(f.Saving) + " there."
}

// agentModel says how to run a type of agent on a family.
func (w words) agentModel(agent, family string) string {
	variable := func(name string) string {
		return fmt.Sprintf(`Set %q: %q under "env" in %s, to run %s agents on %s.`, name, family, w.settingsFile(), agent, text.Capital(family))
	}
	switch agent {
	case "general-purpose", "subagent":
		return variable("CLAUDE_CODE_SUBAGENT_MODEL")
	case "workflow-subagent":
		return variable("CLAUDE_CODE_WORKFLOW_SUBAGENT_MODEL")
	}
	// These have no file of the user's, and only the call that starts one can name its model.
	if slices.Contains([]string{"Explore", "Plan", "claude", "claude-code-guide", ledger.Teammate}, agent) || strings.Contains(agent, ":") {
		return fmt.Sprintf(`Add "Start %s agents with model %s." to %s.`, agent, family, w.path(w.userMemory()))
	}
	return fmt.Sprintf("Put `model: %s` in the front matter of your agent %s, under .claude/agents.", family, agent)
}

func (w words) model(f ledger.Finding) (evidence, change string) {
	var trades []string
	for i, part := range f.Parts {
		trade := text.Capital(ledger.CheaperFamily(part.Key)) + " instead of " + text.Capital(part.Key)
		if len(f.Parts) > 1 {
			trade += " (" + w.figure(part.Row) + ")"
		}
		if i == 0 || worthSaying(w.Table, part.Row) {
			trades = append(trades, trade)
		}
	}
	evidence = "This is what the same tokens would have saved on " + list(trades) + ". A smaller model can need more turns, or do the work less well."
	if len(f.Changes) == 0 {
		return evidence, "Leave it. By the rate of your limit, the smaller model would have taken no less."
	}
	from := f.Changes[0].Family
	return evidence, fmt.Sprintf("Start routine tasks with /model %s. Each tenth of the work on %s that you move saves %s.",
		ledger.CheaperFamily(from), text.Capital(from), w.size(f.Saving.Times(0.1)))
}

func (w words) elsewhere(ledger.Finding) (evidence, change string) {
	evidence = "The limit rose by more than the known requests can explain: chat, another machine, or another program on this login."
	if w.products != "" {
		evidence += " Anthropic splits the current week into " + w.products + "."
	}
	if w.synced {
		return evidence, "Check that every machine shares the sync folder: `glidepath doctor` lists them."
	}
	return evidence, "If it is another machine, run `glidepath config set sync.dir FOLDER` on both, with a folder that they share."
}
