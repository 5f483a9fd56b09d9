package gate

import (
	"cmp"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/text"
)

// A call is a tool call that starts agents.
type call struct {
	policy.Launch
	// wakes is the id of the agent that a message is for.
	wakes string
}

// readCall reads the call of an event's tool. starts is false for one that starts no agent.
func (h *handler) readCall(event claudecode.Event, input gjson.Result) (c call, starts bool) {
	// A call with no id still needs a name of its own in the book.
	id := cmp.Or(event.ToolUseID, "call-"+strconv.Itoa(os.Getpid())+"-"+strconv.FormatInt(time.Now().UnixNano(), 36))
	c.Reservation = policy.Agent{Session: event.SessionID, Call: id}
	c.Pinned, c.Unattended, c.Nested = true, !claudecode.Attended(h.Env), event.AgentID != ""
	switch event.Tool {
	case "Agent", "Task":
		c.Type, c.Reservation.Name = input.Get("subagent_type").Str, text.Name(input.Get("name").Str)
		c.Model, c.Pinned = claudecode.AgentModel(h.Env, event.Dir, c.Type, input.Get("model").Str)
		c.Pinned, starts = c.Pinned || !input.IsObject(), true
	case "Workflow":
		c.Type, c.Agents, c.Workflow, starts = policy.WorkflowType, policy.WorkflowAgents, true, true
		c.Model, _ = claudecode.AgentModel(h.Env, event.Dir, c.Type, "")
	case "Skill":
		matter := claudecode.Skill(h.Env, event.Dir, input.Get("skill").Str)
		if strings.EqualFold(matter["context"], "fork") {
			c.Type, starts = matter["agent"], true
			c.Model, _ = claudecode.AgentModel(h.Env, event.Dir, c.Type, matter["model"])
		}
	case "SendMessage":
		// A message to an agent that may be running is never held up: it can be the order to stop.
		to := gatestore.FindAgent(h.Env, h.account(), event.SessionID, text.Name(cmp.Or(input.Get("to").Str, input.Get("recipient").Str)))
		c.Type, c.Model, c.Reservation.Name, c.wakes, starts = to.Type, to.Model, to.Name, to.ID, !to.End.IsZero()
	}
	c.Type, c.Model = text.Name(c.Type), text.Name(c.Model)
	return c, starts
}

// readSpawn reads the client's agent.spawn event, which a mod is given.
func (h *handler) readSpawn(event gjson.Result) policy.Launch {
	agentType := event.Get("subagentType").Str
	model, pinned := claudecode.AgentModel(h.Env, h.event.Dir, agentType, event.Get("model").Str)
	return policy.Launch{
		Spawn: policy.Spawn{
			Type: text.Name(agentType), Model: text.Name(cmp.Or(model, event.Get("parentModel").Str)),
			Pinned: pinned, Unattended: !claudecode.Attended(h.Env), Nested: event.Get("parentAgentId").Exists(),
		},
		Reservation: policy.Agent{
			Session: h.event.SessionID, Name: text.Name(event.Get("name").Str),
			// A resumed workflow has no call.
			Call:  cmp.Or(event.Get("tool_use_id").Str, event.Get("workflow.runId").Str),
			Index: int(max(event.Get("workflow.agentIndex").Int(), 0)),
		},
	}
}
