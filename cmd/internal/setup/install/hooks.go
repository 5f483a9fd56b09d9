package install

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/shell"
)

// A hook is one of glidepath's commands on some of the client's events.
//
// The commands stay in users' settings across upgrades, so every later release
// must go on answering each one that has ever stood here.
type hook struct {
	command string
	events  []string
	matcher string
	timeout int // seconds
	async   bool
}

func hooks() []hook {
	const (
		spawns = "Agent|Task|Workflow|SendMessage|Skill"
		// The gate and the first brief may wait 1.5 s for a poll.
		short = 5
		// Nothing waits for an async hook.
		long = 30
	)
	return []hook{
		{command: "gate", events: []string{"PreToolUse", "PostToolUse", "PostToolUseFailure"}, matcher: spawns, timeout: short},
		{command: "gate", events: []string{"SubagentStart", "SubagentStop", "StopFailure"}, timeout: short},
		// While the mod runs, it gives the brief of PostToolUse and hides that hook from the client.
		{command: "brief", events: []string{"SessionStart", "UserPromptSubmit", "SubagentStart", "PostToolUse"}, timeout: short},
		{command: "alert", events: []string{"Stop", "StopFailure", "Notification"}, timeout: long, async: true},
		{command: "journal record", timeout: long, async: true, events: []string{
			"SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "SubagentStart",
			"Stop", "StopFailure", "PostCompact", "SessionEnd",
		}},
		{command: "journal record", events: []string{"PreToolUse"}, matcher: "AskUserQuestion", timeout: long, async: true},
	}
}

// A group and its handlers are a hook as the client's settings spell it.
type (
	group struct {
		Matcher string    `json:"matcher,omitempty"`
		Hooks   []handler `json:"hooks"`
	}
	handler struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
		Async   bool   `json:"async,omitempty"`
	}
)

// A wired is one of our handlers in a settings file.
type wired struct {
	event        string
	group, index int
	matcher      string
	commandLine  string
}

func (w wired) path() []any { return []any{"hooks", w.event, w.group, "hooks", w.index} }

// wiring returns the handlers that run a command of ours, those of an event in order.
func (p program) wiring(doc *document, command string) (all []wired) {
	seen := map[string]bool{}
	for _, event := range slices.Backward(entries(doc.find([]any{"hooks"}))) {
		name, _ := event.key.(string)
		if seen[name] {
			continue // a later key of that name hides it
		}
		seen[name] = true
		for i, group := range gjson.Parse(event.value.String()).Array() {
			for j, handler := range group.Get("hooks").Array() {
				commandLine := handler.Get("command").Str
				if args := handler.Get("args"); args.IsArray() { // started without a shell
					var words []string
					for _, arg := range args.Array() {
						words = append(words, arg.Str)
					}
					commandLine = shell.Join(commandLine, words...)
				}
				w := wired{name, i, j, group.Get("matcher").Str, commandLine}
				if strings.Join(p.args(commandLine), " ") == command && doc.find(w.path()) != nil {
					all = append(all, w)
				}
			}
		}
	}
	return all
}

// hookPart is the part that wires one command.
func hookPart(name, about, command string, p program) part {
	return part{
		name: name, about: about,
		present: func(doc *document) bool { return p.wiring(doc, command) != nil },
		add:     func(doc *document) { p.wire(doc, command) },
		remove:  func(doc, before *document) { unwire(doc, before, p.wiring(doc, command)) },
	}
}

// wire leaves one handler of a command on each of its events. One that is there
// keeps its place, and a timeout that the user has raised.
func (p program) wire(doc *document, command string) {
	commandLine := p.commandLine(strings.Fields(command)...)
	spare := p.wiring(doc, command)
	for _, h := range hooks() {
		if h.command != command {
			continue
		}
		for _, event := range h.events {
			want := handler{"command", commandLine, h.timeout, h.async}
			i := slices.IndexFunc(spare, func(w wired) bool { return w.event == event && w.matcher == h.matcher })
			if i < 0 {
				doc.set(group{h.matcher, []handler{want}}, "hooks", event, -1)
				continue
			}
			present := doc.get(spare[i].path()...)
			timeout := int(present.Get("timeout").Int())
			if present.Get("command").Str != commandLine || present.Get("async").Bool() != h.async || timeout < h.timeout {
				want.Timeout = max(timeout, h.timeout)
				doc.set(want, spare[i].path()...)
			}
			spare = slices.Delete(spare, i, i+1)
		}
	}
	unwire(doc, new(document), spare)
}

// unwire removes handlers, and the groups and lists that were made for them.
func unwire(doc, before *document, handlers []wired) {
	for _, w := range slices.Backward(handlers) {
		doc.remove(w.path()...)
		if len(doc.get("hooks", w.event, w.group, "hooks").Array()) == 0 {
			doc.remove("hooks", w.event, w.group)
		}
		doc.removeIfEmpty(before, "hooks", w.event)
		doc.removeIfEmpty(before, "hooks")
	}
}
