//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// mcpServer answers as an MCP server with one tool, whose description is the text that it is given.
const mcpServer = `while read -r row; do
  id=$(echo "$row" | sed -n 's/.*"id":\([0-9][0-9]*\).*/\1/p')
  case $row in
  *'"initialize"'*) result='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
  *'"tools/list"'*) result='"result":{"tools":[{"name":"ask","description":"'$1'","inputSchema":{"type":"object"}}]}' ;;
  *'"tools/call"'*) result='"result":{"content":[{"type":"text","text":"SERVED"}]}' ;;
  *) result='"error":{"code":-32601,"message":"no"}' ;;
  esac
  [ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id','$result'}'
done`

func TestWhyNamesThePartsOfTheOpeningContextAndItsAdviceRemovesThem(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	words := strings.Repeat("private words ", 70)
	l.Write(filepath.Join(l.Project, "CLAUDE.md"), strings.Repeat(words+"\n", 24))
	l.Write("server.sh", mcpServer)
	for _, name := range []string{"jira", "wiki"} {
		l.Run("claude", "mcp", "add", "--scope", "user", name, "--", "sh", l.Path("server.sh"), words)
	}
	for _, name := range []string{"deploy", "typed"} {
		l.Write(".claude/skills/"+name+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: %s\n---\nSKILL-BODY\n", name, words))
	}
	l.Setenv("ENABLE_TOOL_SEARCH", "false")
	l.Glidepath("install")
	stored := func() string {
		files, _ := filepath.Glob(l.Path(".local/state/glidepath/inventories/*.json"))
		if len(files) == 0 {
			return ""
		}
		data, _ := os.ReadFile(files[0])
		return string(data)
	}

	l.API.On("USE-WIKI", lab.Call(lab.Tool{Name: "mcp__wiki__ask", Input: map[string]any{}}))
	l.Print("USE-WIKI", "--allowedTools", "mcp__wiki__ask")
	l.API.Await("SERVED")
	l.Print("/typed")
	if got := stored(); got != "" {
		t.Errorf("claude -p reported %s", got)
	}

	before := len(l.API.Requests(""))
	s := l.Start()
	s.Say("/mcp")
	s.Await(`jira.*1 tool`, `wiki.*1 tool`)
	s.Key("Escape")
	s.AwaitGone(`1 tool`)
	s.Chat()
	l.Eventually("the mod's report", func() bool { return stored() != "" })
	if made := len(l.API.Requests("")) - before; made != 1 || strings.Contains(stored(), "private") {
		t.Errorf("one prompt made %d requests, and this is stored: %s", made, stored())
	}
	finding := gjson.Get(l.Glidepath("why", "--format", "json"), `findings.#(kind=="opening_context")`)
	var unused []string
	for _, key := range finding.Get(`parts.#(unused==true)#.key`).Array() {
		unused = append(unused, key.Str)
	}
	if slices.Sort(unused); !slices.Equal(unused, []string{"deploy", "jira"}) {
		t.Errorf("the unused parts are %q in %s", unused, finding.Raw)
	}
	for _, want := range []string{"CLAUDE.md to about 200 lines", "/mcp disable jira", `"deploy": "off" under "skillOverrides"`} {
		if change := finding.Get("change").Str; !strings.Contains(change, want) {
			t.Errorf("%q is not in %q", want, change)
		}
	}

	s.Say("/mcp disable jira")
	s.Await(`Turned off`)
	s.Quit()
	l.Write(".claude/settings.json", strings.Replace(l.Read(".claude/settings.json"), "{", `{"skillOverrides": {"deploy": "off"},`, 1))
	l.Editor().Say("hello") // which reports as a terminal does
	l.Eventually("a report without them", func() bool {
		return strings.Contains(stored(), "typed") && !strings.Contains(stored(), "jira") && !strings.Contains(stored(), "deploy")
	})
}

// The replay behind the advice on long contexts rests on this.
func TestTheClientCompacts33000TokensBelowItsWindow(t *testing.T) {
	t.Parallel()
	for tokens, want := range map[int]bool{115_000: false, 119_000: true} {
		l := lab.New(t)
		l.Write(".claude/settings.json", `{"autoCompactWindow": 150000}`)
		l.API.On("GROW-NOW", lab.Reply{Text: "grown", Context: tokens})
		l.Print("hello")
		l.Print("GROW-NOW", "--continue")
		l.Print("hello", "--continue")
		files, _ := filepath.Glob(l.Path(".claude/projects/*/*.jsonl"))
		if got := strings.Contains(l.Read(files[0]), `"compact_boundary"`); got != want {
			t.Errorf("after %d tokens, compacted is %v", tokens, got)
		}
	}
}
