package gate

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/text"
)

// Call reads a tool call as a step. For a call that starts no agent, the step's IsCall is false.
func (g *Gate) Call(tool, id string, input gjson.Result) policy.Step {
	// A call with no id still needs a name for its reservation.
	id = cmp.Or(id, "call-"+strconv.Itoa(os.Getpid())+"-"+strconv.FormatInt(g.Env.RealNow().UnixNano(), 36))
	step, dir := policy.Step{Tool: tool, Call: id, Pinned: true}, g.Event.Dir
	switch tool {
	case "Agent", "Task":
		step.Agents, step.Type, step.Name = 1, input.Get("subagent_type").Str, text.Name(input.Get("name").Str)
		step.Model, step.Pinned = claudecode.AgentModel(g.Env, dir, step.Type, input.Get("model").Str)
		step.Pinned = step.Pinned || !input.IsObject()
	case policy.WorkflowTool:
		step.Agents, step.Type = policy.WorkflowAgents, policy.WorkflowType
		step.Model, _ = claudecode.AgentModel(g.Env, dir, step.Type, "")
	case "Skill":
		if matter := claudecode.Skill(g.Env, dir, input.Get("skill").Str); strings.EqualFold(matter["context"], "fork") {
			step.Agents, step.Type = 1, matter["agent"]
			step.Model, _ = claudecode.AgentModel(g.Env, dir, step.Type, matter["model"])
		}
	case "SendMessage":
		to := g.Recipient(input)
		step.Type, step.Model, step.Name = to.Type, to.Model, to.Name
		// A message to an agent that may be running always passes, since it can tell that agent to stop.
		if !to.End.IsZero() {
			step.Agents = 1
		}
	}
	step.Type, step.Model = text.Name(step.Type), text.Name(step.Model)
	return step
}

// Recipient returns the last run of the agent that a SendMessage call is for, if it is known.
func (g *Gate) Recipient(input gjson.Result) policy.Reservation {
	return store.FindAgent(g.Env, g.Account(), g.Event.SessionID, text.Name(cmp.Or(input.Get("to").Str, input.Get("recipient").Str)))
}

// WorkflowAgent reads the client's agent.spawn event, which only the mod is given, as a step.
func (g *Gate) WorkflowAgent(event gjson.Result) policy.Step {
	agentType := event.Get("subagentType").Str
	model, pinned := claudecode.AgentModel(g.Env, g.Event.Dir, agentType, event.Get("model").Str)
	return policy.Step{
		InWorkflow: true, Tool: policy.WorkflowTool, Call: event.Get("tool_use_id").Str,
		Type: text.Name(agentType), Model: text.Name(cmp.Or(model, event.Get("parentModel").Str)), Pinned: pinned,
	}
}
