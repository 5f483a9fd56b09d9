// Package hook is the gate's adapter for the hooks in Claude Code's settings. It
// has a spawn decided at PreToolUse, unless the mod has done so, and matches the
// events that follow to the spawn's reservation.
package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/gate"
	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// Run answers one event.
func Run(env host.Env, cfg config.Config, payload gjson.Result) error {
	g := &gate.Gate{Env: env, Config: cfg, Event: claudecode.ParseEvent(payload), Session: policy.Session{HookOnly: true, Script: !claudecode.Attended(env)}}
	// A hook cannot take its question back, and these modes say that nobody wants to be asked.
	mode := payload.Get("permission_mode").Str
	g.Session.NobodyToAsk = mode == "bypassPermissions" || mode == "dontAsk"

	switch name := g.Event.Name; {
	case name == "SubagentStart", name == "SubagentStop", name == "StopFailure":
		return lifecycle(g, payload.Get("error").Str == "rate_limit")
	case cfg.Gate.Mode == "off":
	case name == "PreToolUse":
		return preToolUse(g, payload.Get("tool_input"))
	case name == "PostToolUse":
		return postToolUse(g, payload.Get("tool_input"), payload.Get("tool_response"))
	case (name == "PostToolUseFailure" || name == "PermissionDenied") && store.Read(g.Account()).HasCall(g.Event.ToolUseID):
		return g.Update(func(s *policy.State) { s.DropReservations(g.Event.ToolUseID) })
	}
	return nil
}

func preToolUse(g *gate.Gate, input gjson.Result) error {
	step := g.Call(g.Event.Tool, g.Event.ToolUseID, input)
	if !step.IsCall() || store.Read(g.Account()).IsJudged(step.Call) {
		return nil
	}
	step.Agent = g.Event.AgentID
	r, err := g.Decide(g.BaseState(g.Snapshot(usage.Query{Wait: true})), gate.Input{Steps: []policy.Step{step}})
	d := r.Decisions[0]
	reply := claudecode.Reply{Event: g.Event.Name, Context: r.State.ForModel(d), Message: strings.Join(r.Notices, " ")}
	switch d.Verdict {
	case policy.Ask:
		reply.Decision, reply.Reason = "ask", r.State.Question(d)
	case policy.Deny, policy.Stop:
		reply.Decision, reply.Reason, reply.Context = "deny", reply.Context, ""
	case policy.Downgrade:
		var inputErr error
		if reply.Input, inputErr = withModel(input, d.Model); inputErr != nil {
			return errors.Join(err, inputErr)
		}
	}
	if d.Verdict == policy.Pass && reply.Message == "" {
		return err
	}
	return errors.Join(err, reply.Write(g.Env.Out))
}

// withModel returns the whole of a tool's input, since a reply's replaces it.
func withModel(input gjson.Result, model string) (json.RawMessage, error) {
	fields := map[string]any{}
	for name, value := range input.Map() {
		fields[name] = json.RawMessage(value.Raw)
	}
	fields["model"] = model
	return json.Marshal(fields)
}

// postToolUse records that a call has run.
func postToolUse(g *gate.Gate, input, response gjson.Result) error {
	id := text.Name(cmp.Or(response.Get("agentId").Str, response.Get("resumedAgentId").Str))
	step := g.Call(g.Event.Tool, g.Event.ToolUseID, input)
	step.Model = cmp.Or(text.Name(response.Get("resolvedModel").Str), step.Model)
	switch {
	case g.Event.ToolUseID == "":
	case step.Tool == "SendMessage":
		if to := cmp.Or(id, g.Recipient(input).ID); to != "" {
			return g.Update(func(s *policy.State) { s.Messaged(step, to, id != "") })
		}
	case step.IsCall(), step.Tool == "Skill" && id != "":
		return g.Update(func(s *policy.State) { s.Ran(step, id, response.Get("status").Str == "completed") })
	}
	return nil
}
