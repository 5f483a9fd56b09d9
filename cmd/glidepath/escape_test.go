package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

func TestNoOutputHoldsANamesControlCharacters(t *testing.T) {
	const name = "evil\u009b2J\u202egpj"
	m := testkit.NewMachine(t)
	m.Vars["CLAUDE_CONFIG_DIR"] = m.Home + "/" + name
	m.Write(name+"/.claude.json", `{"oauthAccount":{"accountUuid":"made-up","emailAddress":"`+name+`@example.com"}}`)
	m.Write(".config/glidepath/config.toml", fmt.Sprintf("poll.enabled = false\nsync.machine = '%s'\nhold.spare = ['%[1]s']\n'%[1]s' = 1\nprices.'%[1]s'.input = 1\n", name))
	quoted, _ := json.Marshal(name) // a string always marshals
	m.Write(name+"/projects/p/s.jsonl", fmt.Sprintf(`{"type":"assistant","timestamp":"2026-12-25T11:00:00Z","cwd":%s,"sessionId":%[1]s,`+
		`"message":{"id":"m1","model":%[1]s,"usage":{"output_tokens":5}}}`+"\n", quoted))
	status := usage.ParseStatus([]byte(testkit.Payload("a", 1, testkit.Figure{Key: "five_hour", Used: 9, ResetsAt: m.Now.Add(time.Hour)})))
	if err := usage.Open(m.Env(), config.Default()).Record(usage.Query{Status: &status}); err != nil {
		t.Fatal(err)
	}

	commands := []string{"config", "explain", "why", "why --format json", "history", "history --format json", "status --all", "status --all --format json", "status --all --format prometheus"}
	for _, by := range []string{"project", "session", "model", "account", "machine"} {
		for _, format := range []string{"", " --format json", " --format csv"} {
			commands = append(commands, "report --by "+by+format)
		}
	}
	named := 0
	for _, command := range commands {
		m.Out.Reset()
		err := execute(m.Env(), nil, strings.Fields(command))
		if all := m.Out.String() + m.Err.String(); err != nil || strings.ContainsAny(all, "\u009b\u202e") {
			t.Errorf("%s printed %q, %v", command, all, err)
		}
		named += min(strings.Count(m.Out.String(), "evil"), 1)
	}
	if named < len(commands)/2 {
		t.Errorf("only %d outputs have the name at all", named)
	}
}
