package claudecode

import (
	"encoding/json"
	"io"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/leanjson"
)

// Event is the part of a hook's payload that several hooks read.
type Event struct {
	Name                       string // such as "PreToolUse"
	SessionID, Transcript, Dir string
	// Model is missing from most events.
	Model string
	// AgentID and AgentType are set inside a sub-agent, and at its start and stop.
	AgentID, AgentType string
	Tool, ToolUseID    string
}

// ParseEvent reads a hook's payload.
func ParseEvent(payload gjson.Result) Event {
	return Event{
		Name:       payload.Get("hook_event_name").Str,
		SessionID:  payload.Get("session_id").Str,
		Transcript: payload.Get("transcript_path").Str,
		Dir:        payload.Get("cwd").Str,
		Model:      payload.Get("model").Str,
		AgentID:    payload.Get("agent_id").Str,
		AgentType:  payload.Get("agent_type").Str,
		Tool:       payload.Get("tool_name").Str,
		ToolUseID:  payload.Get("tool_use_id").Str,
	}
}

// Reply is a hook's answer.
type Reply struct {
	// Event must be the name of the event, or the client ignores the reply.
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	// Input replaces the whole of the tool's input.
	Input json.RawMessage `json:"updatedInput,omitempty"`
	// Context is shown to the model alone, and Message to the user alone.
	Context string `json:"additionalContext,omitempty"`
	Message string `json:"-"`
}

// Write sends the reply as the client reads it.
func (r Reply) Write(w io.Writer) error {
	return leanjson.Write(w, struct {
		Reply   Reply  `json:"hookSpecificOutput"`
		Message string `json:"systemMessage,omitempty"`
	}{r, r.Message})
}
