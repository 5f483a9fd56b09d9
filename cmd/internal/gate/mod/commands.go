package mod

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/gate"
	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage"
)

// runCommand carries out one of the mod's slash commands, if the message has one, and returns what to show.
func runCommand(g *gate.Gate, snap usage.Snapshot, command gjson.Result) (output string, err error) {
	switch args := strings.TrimSpace(command.Get("args").Str); command.Get("name").Str {
	case "glidepath":
		output, err = status(g, snap)
	case "glidepath-go":
		output, err = goCommand(g, snap, args)
	case "glidepath-spare":
		output, err = toggleSpare(g, snap)
	}
	if err != nil {
		output = "That did not work: " + text.Clean(err.Error())
	}
	return output, err
}

// status runs the full program, since this one leaves the views out to start quickly.
func status(g *gate.Gate, snap usage.Snapshot) (string, error) {
	program, err := g.Env.Program()
	if err != nil {
		return "", err
	}
	cmd := exec.Command(program, "status")
	cmd.Env = g.Env.Environ()
	printed, err := cmd.Output()
	if len(printed) == 0 {
		return "", fmt.Errorf("running glidepath status: %w", err)
	}
	output, s := "\n"+strings.TrimRight(string(printed), "\n"), g.BaseState(snap)
	switch {
	case snap.OffSubscription:
		output += "\nThis session does not use the subscription, so none of that binds it."
	case s.Session.Override.InForce(snap.Now):
		output += "\nThis session goes on freely until " + snap.When(s.Session.Override.Until) + "."
	case s.Session.Spare:
		output += "\nThis session is spare work."
	}
	return output, nil
}

func goCommand(g *gate.Gate, snap usage.Snapshot, args string) (string, error) {
	id := g.Event.SessionID
	if strings.EqualFold(strings.TrimLeft(args, "-"), "off") {
		return "This session keeps to its lines again.", store.SetOverride(g.Env, id, 0)
	}
	length, ok := store.ParseOverride(args)
	if !ok {
		return fmt.Sprintf("The duration is %q. Give one like 45m or 2h, up to 7d, or off.", text.Clean(args)), nil
	}
	output := "This session goes on until " + snap.When(snap.Now.Add(length)) + ", and may use the last points. " + wording.GoCommand + " off ends that."
	s := g.State(snap)
	if s.Job != nil {
		output += " The flags of `glidepath run` still apply."
	}
	if s.HasCredits() {
		output += " " + policy.CostsMoney
	}
	return output, store.SetOverride(g.Env, id, length)
}

func toggleSpare(g *gate.Gate, snap usage.Snapshot) (string, error) {
	s := g.BaseState(snap)
	output := "This session is spare work now: what runs by itself uses only the budget that would otherwise expire, and waits for more. Type the command again to end that."
	if s.Session.Spare {
		output = "This session is no longer spare work."
	} else if s.Session.Editor {
		output += " Here the main turn never waits, so that applies to background agents and workflows."
	}
	return output, store.SetSpare(g.Env, g.Event.SessionID, !s.Session.Spare)
}
