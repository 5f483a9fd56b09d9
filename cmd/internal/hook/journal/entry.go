// Package journal keeps a mechanical record of each session.
//
//	hook ─► Record ─► <folder>/<day>/<session>.jsonl ─► assemble ─► Print
//
// Hooks run asynchronously, so they arrive out of order and at the same moment.
// Each therefore only appends what its own payload says, and turns are put
// together when the journal is read. The transcript lags, so no text comes from it.
package journal

import (
	"time"

	"github.com/glidepath/glidepath/usage"
)

type kind string

const (
	kindStart   kind = "start"
	kindEnd     kind = "end"
	kindCompact kind = "compact"
	kindPrompt  kind = "prompt"
	kindTool    kind = "tool"
	kindAgent   kind = "agent"
	kindStop    kind = "stop"
	kindFiles   kind = "files"
	kindLimits  kind = "limits"
)

// Who a prompt is from.
const (
	fromUser   = "user"
	fromTask   = "task"
	fromClient = "client"
)

// An entry is one line of a journal.
type entry struct {
	// At is when the hook started.
	At   time.Time `json:"at"`
	Kind kind      `json:"kind"`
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
	Questions []question      `json:"questions,omitempty"`
	Files     []change        `json:"files,omitempty"`
	Limits    []usage.Reading `json:"limits,omitempty"`
}

type question struct {
	Text   string `json:"question"`
	Answer string `json:"answer,omitempty"`
}

// A change is one changed file. Without git, it is a path alone.
type change struct {
	// Path is slash-separated, and relative if it is inside the project.
	Path string `json:"path"`
	// Note is "new", "deleted", "binary", "large" or "unreadable".
	Note string `json:"note,omitempty"`
	// Added counts lines as they are afterwards, and Removed as they were before.
	Added   []lineRange `json:"added,omitempty"`
	Removed []lineRange `json:"removed,omitempty"`
}

// A lineRange is the first and the last line of a range.
type lineRange [2]int
