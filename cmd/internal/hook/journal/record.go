// Package journal is the hook that records each session in the format of package journalfile.
package journal

import (
	"cmp"
	"errors"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/cmd/internal/journalfile"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

// The status line stores a reply's figures up to a second after the turn has stopped.
const figuresTimeout = 2 * time.Second

// Record adds a hook's event to its session's journal.
func Record(call hook.Invocation) error {
	// `claude -p` ends its hooks as it exits, just when the last one has its answer to record.
	signal.Ignore(syscall.SIGTERM)

	event := claudecode.ParseEvent(call.Payload)
	project := cmp.Or(call.Env.Getenv("CLAUDE_PROJECT_DIR"), event.Dir)
	e, wanted := parse(call.Payload, event, project)
	if err := call.NoArgs(); err != nil || !wanted {
		return err
	}
	if event.SessionID == "" {
		return errors.New("the payload has no session_id")
	}
	e.At = call.Env.Now().UTC()
	file, err := journalfile.PathFor(call.Env, journalfile.FolderFor(call.Env, call.Config, project), event.SessionID)
	if err != nil {
		return err
	}
	// With a model, the store would change the session's record, which is the status line's job.
	event.Model = ""
	switch e.Kind {
	case journalfile.KindPrompt:
		e.Limits, e.Model = figures(call, event)
	case journalfile.KindStop:
		e.Began = turnStart(event.Transcript, e.Turn)
	}
	if err := state.Append(state.Journal(file), e); err != nil || !slices.Contains([]journalfile.Kind{journalfile.KindStart, journalfile.KindPrompt, journalfile.KindStop, journalfile.KindEnd}, e.Kind) {
		return err
	}

	// The event is stored already, in case the hook is killed during the slow steps below.
	deadline := call.Env.RealNow().Add(figuresTimeout)
	err = newTracker(call.Env, event.SessionID, project, file).track(e, call.Payload.Get("background_tasks.0").Exists())
	if e.Kind == journalfile.KindStop {
		if after := awaitFigures(call, event, e, deadline); after.Limits != nil || after.Model != "" {
			err = errors.Join(err, state.Append(state.Journal(file), after))
		}
	}
	return err
}

// parse returns what a payload adds to the journal, if anything.
func parse(payload gjson.Result, event claudecode.Event, project string) (e journalfile.Entry, wanted bool) {
	get := func(path string) string { return payload.Get(path).Str }
	e = journalfile.Entry{Turn: get("prompt_id"), Agent: event.AgentID, Model: event.Model, Effort: get("effort.level")}
	switch event.Name {
	case "SessionStart":
		e.Kind, e.Name, e.Project = journalfile.KindStart, get("source"), project
		return e, e.Name != "compact"
	case "SessionEnd":
		e.Kind, e.Name = journalfile.KindEnd, get("reason")
	case "PostCompact":
		e.Kind, e.Name = journalfile.KindCompact, get("trigger")
	case "UserPromptSubmit":
		e.Kind, e.Project = journalfile.KindPrompt, project
		e.Name, e.Text = author(get("prompt"))
	case "SubagentStart":
		e.Kind, e.Name = journalfile.KindAgent, event.AgentType
		return e, true
	case "Stop", "StopFailure":
		e.Kind, e.Name, e.Text, e.Failed = journalfile.KindStop, get("error"), get("last_assistant_message"), event.Name == "StopFailure"
	case "PreToolUse", "PostToolUse", "PostToolUseFailure":
		e.Kind, e.Name, e.ToolUseID, e.Failed = journalfile.KindTool, event.Tool, event.ToolUseID, event.Name == "PostToolUseFailure"
		e.Questions = questions(payload, event.Tool)
		if path := cmp.Or(get("tool_input.file_path"), get("tool_input.notebook_path")); path != "" && !e.Failed &&
			slices.Contains([]string{"Edit", "MultiEdit", "Write", "NotebookEdit"}, event.Tool) {
			e.Files = []journalfile.Change{{Path: relative(project, path)}}
		}
		// A question that the user dismisses has no later event.
		return e, event.Name != "PreToolUse" || e.Questions != nil
	}
	return e, e.Kind != "" && event.AgentID == ""
}

// author tells the user's words from what the client submits in their place.
// Only the text shows the difference.
func author(prompt string) (from, text string) {
	switch {
	case strings.HasPrefix(strings.TrimSpace(prompt), "<task-notification>"):
		_, summary, _ := strings.Cut(prompt, "<summary>")
		summary, _, _ = strings.Cut(summary, "</summary>")
		return journalfile.FromTask, cmp.Or(summary, "a background task reported")
	case strings.HasSuffix(strings.TrimSpace(prompt), "limit was reached; do not repeat work that is already complete."):
		return journalfile.FromClient, prompt
	}
	return journalfile.FromUser, prompt
}

func questions(payload gjson.Result, tool string) (list []journalfile.Question) {
	if tool != "AskUserQuestion" {
		return nil
	}
	answers := payload.Get("tool_response.answers").Map()
	for _, asked := range payload.Get("tool_input.questions.#.question").Array() {
		list = append(list, journalfile.Question{Text: asked.Str, Answer: answers[asked.Str].String()})
	}
	return list
}

func relative(project, path string) string {
	if inside, err := filepath.Rel(project, path); err == nil && filepath.IsLocal(inside) {
		path = inside
	}
	return filepath.ToSlash(path)
}

// figures returns the fresh readings, and the model that the session's status line last named.
func figures(call hook.Invocation, event claudecode.Event) (readings []usage.Reading, model string) {
	snap := usage.Open(call.Env, call.Config).Snapshot(usage.Query{Event: &event, Passive: true})
	for _, l := range snap.Limits {
		if !l.Stale {
			readings = append(readings, l.Reading)
		}
	}
	return readings, snap.Model
}

// awaitFigures returns the readings that follow a stop, or at the deadline those there are.
func awaitFigures(call hook.Invocation, event claudecode.Event, stop journalfile.Entry, deadline time.Time) journalfile.Entry {
	after := journalfile.Entry{At: stop.At, Kind: journalfile.KindLimits, Turn: stop.Turn}
	for {
		after.Limits, after.Model = figures(call, event)
		arrived := slices.ContainsFunc(after.Limits, func(r usage.Reading) bool { return !r.At.Before(stop.At) })
		if noStatusLine := after.Model == ""; arrived || noStatusLine || call.Env.RealNow().After(deadline) {
			return after
		}
		call.Env.Sleep(50 * time.Millisecond)
	}
}
