// Package journalfile is the format of the journal, a mechanical record of each session.
//
//	hook/journal ─► <folder>/<day>/<session>.jsonl ─► view/journal
//
// Hooks run asynchronously, so they arrive out of order and at the same moment.
// Each therefore only appends what its own payload says, and the viewer puts the
// turns together. The transcript lags behind the hooks, so no text comes from it.
package journalfile

import (
	"time"

	"github.com/glidepath/glidepath/usage"
)

// Kind says what an Entry is about.
type Kind string

// The kinds of entry.
const (
	KindStart   Kind = "start"
	KindEnd     Kind = "end"
	KindCompact Kind = "compact"
	KindPrompt  Kind = "prompt"
	KindTool    Kind = "tool"
	KindAgent   Kind = "agent"
	KindStop    Kind = "stop"
	KindFiles   Kind = "files"
	KindLimits  Kind = "limits"
)

// Who a prompt is from.
const (
	FromUser   = "user"
	FromTask   = "task"
	FromClient = "client"
)

// BetweenTurns is the Name of changes that were made while the agent was idle.
const BetweenTurns = "between_turns"

// An Entry is one row of a journal.
type Entry struct {
	// At is when the hook started.
	At   time.Time `json:"at"`
	Kind Kind      `json:"kind"`
	// Turn is the client's prompt id, which a queued message shares with the turn it was typed in.
	Turn string `json:"turn,omitempty"`
	// Agent is the id of the sub-agent that starts, or that calls the tool.
	Agent string `json:"agent,omitempty"`
	// Name is the tool, the agent's type, who a prompt is from, or the client's
	// word for the cause of a start, end, compaction or failed stop.
	Name string `json:"name,omitempty"`
	// Text is a prompt, or a turn's last words.
	Text    string `json:"text,omitempty"`
	Project string `json:"project,omitempty"`
	Model   string `json:"model,omitempty"`
	Effort  string `json:"effort,omitempty"`
	// Began is when a stop's turn began, by the transcript.
	Began time.Time `json:"began,omitzero"`

	ToolUseID string `json:"call,omitempty"`
	// Failed marks a tool call or a turn that failed, or a list of files that git could not make.
	Failed    bool            `json:"failed,omitempty"`
	Questions []Question      `json:"questions,omitempty"`
	Files     []Change        `json:"files,omitempty"`
	Limits    []usage.Reading `json:"limits,omitempty"`
}

// A Question is one that the model asked the user.
type Question struct {
	Text   string `json:"question"`
	Answer string `json:"answer,omitempty"`
}

// A Change is one changed file. Without git, it is a path alone.
type Change struct {
	// Path is slash-separated, and relative if it is inside the project.
	Path string `json:"path"`
	// Note is "new", "deleted", "binary", "large" or "unreadable".
	Note string `json:"note,omitempty"`
	// Added counts rows as they are afterwards, and Removed as they were before.
	Added   []Range `json:"added,omitempty"`
	Removed []Range `json:"removed,omitempty"`
}

// A Range has the numbers of its first and its last row.
type Range [2]int
