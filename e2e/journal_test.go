//go:build e2e

package e2e

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// journalLab is a lab with the journal on, in a repository that has two files.
func journalLab(t *testing.T) *lab.Lab {
	l := lab.New(t)
	l.Write(".claude/settings.json", `{"permissions": {"defaultMode": "default", "allow": ["Bash", "Edit", "Workflow"]}}`)
	l.Write("api/main.go", "one\ntwo\nthree\n")
	l.Write("api/notes.txt", "a\nb\nc\nd\n")
	l.Run("sh", "-c", "git init -q && git add . && git -c user.name=dev -c user.email=dev@example.com commit -qm start")
	l.Glidepath("install", "--journal")
	return l
}

// awaitJournal waits until the journal is as wanted, but for its ids, times and limits.
func awaitJournal(t *testing.T, l *lab.Lab, want string) {
	t.Helper()
	varying := regexp.MustCompile(`(?m)^(Session .*|/.*|  limits .*|\w+day .*|)\n|^\d\d:\d\d | · (\d+m)?\d+s$`)
	var got string
	defer func() {
		if got != want {
			t.Logf("the journal is\n%s\nwant\n%s", got, want)
		}
	}()
	l.Eventually("the right journal", func() bool {
		got = varying.ReplaceAllString(l.Try("", "glidepath", "journal").Out, "")
		return got == want
	})
}

func awaitInJournal(l *lab.Lab, text string) {
	l.Eventually(text+" in the journal", func() bool { return strings.Contains(l.Try("", "glidepath", "journal").Out, text) })
}

// awaitPicture waits for the hooks to look at the work tree. The scripted model is far quicker than a real one.
func awaitPicture(l *lab.Lab) {
	l.Eventually("the picture before the turn", func() bool {
		return l.Try("", "sh", "-c", `grep -q '"busy":true' ~/.local/state/glidepath/journal-scratch/*/mark.json`).Code == 0
	})
}

func TestJournalOfAWholeSession(t *testing.T) {
	t.Parallel()
	l := journalLab(t)
	limit := lab.FiveHour(10, 2*time.Hour)
	l.API.SetLimits(limit)
	s := l.Start()
	l.API.On("HELLO", lab.Reply{Text: "Hello."})
	s.Say("HELLO")
	awaitInJournal(l, " 10%\n")
	s.AwaitIdle()

	// An edit, a change through the shell, a message that the turn takes in, and a question.
	type input = map[string]any
	typed := make(chan struct{})
	l.API.SetLimits(limit.At(13))
	l.API.On("REWORK", lab.Reply{Hold: typed, Tools: []lab.Tool{
		{Name: "Read", Input: input{"file_path": l.Path("api/main.go")}},
		{Name: "Edit", Input: input{"file_path": l.Path("api/main.go"), "old_string": "two", "new_string": "2\n2.5"}},
		{Name: "Bash", Input: input{"command": "sed -i 2,3d notes.txt; echo new > made.txt; exit 3"}},
	}})
	l.API.On("KEEP-IT-SHORT", lab.Call(lab.Tool{Name: "AskUserQuestion", Input: input{"questions": []input{{
		"question": "Which SHADE?", "header": "Shade", "multiSelect": false,
		"options": []input{{"label": "Teal", "description": "cool"}, {"label": "Rust", "description": "warm"}},
	}}}}))
	l.API.On("Which SHADE?", lab.Reply{Text: "Reworked."})
	s.Say("REWORK")
	awaitPicture(l)
	s.Say("KEEP-IT-SHORT")
	awaitInJournal(l, "KEEP-IT-SHORT")
	close(typed)
	s.Press("Enter", `1\. Teal`)
	awaitInJournal(l, "+3 to 13%")
	s.AwaitIdle()

	// A Workflow, whose end the client submits as if it were a prompt.
	launched := make(chan struct{})
	l.API.On("SWARM", lab.Call(lab.Tool{Name: "Workflow", Input: input{"script": `export const meta = {name: 'audit', description: 'audit', phases: [{title: 'Go'}]}
phase('Go')
await parallel([() => agent('SUB-JOB a'), () => agent('SUB-JOB b'), () => agent('SUB-JOB c')])
return 'done'`}}))
	l.API.On("SUB-JOB", lab.Reply{Hold: launched})
	l.API.On("Workflow launched", lab.Reply{Text: "Launched."})
	l.API.On("<task-notification>", lab.Reply{Text: "Audited."})
	s.Say("SWARM")
	awaitInJournal(l, "+0 to 13%\n  answer   Launched.")
	close(launched)
	awaitInJournal(l, "+0 to 13%\n  answer   Audited.")
	s.AwaitIdle()

	s.Say("/compact")
	awaitInJournal(l, "Compacted")
	s.AwaitIdle()

	// A message that comes too late for its turn starts the next, and so does one typed into that.
	late, later := make(chan struct{}), make(chan struct{})
	l.API.On("PONDER", lab.Reply{Hold: late, Text: "Pondered."})
	l.API.On("ONE-MORE", lab.Reply{Hold: later, Text: "More."})
	l.API.On("THE-LAST", lab.Reply{Text: "Done."})
	s.Say("PONDER")
	awaitInJournal(l, "PONDER")
	s.Say("ONE-MORE")
	awaitInJournal(l, "ONE-MORE")
	close(late)
	l.API.Await("ONE-MORE")
	awaitInJournal(l, "+0 to 13%\n  answer   Pondered.")
	s.Say("THE-LAST")
	awaitInJournal(l, "THE-LAST")
	close(later)
	s.Await(`Done\.`)
	s.AwaitIdle()
	s.Quit()

	awaitJournal(t, l, `Started · startup
Turn 1 · claude-opus-5-6 · medium effort
  prompt   HELLO
  answer   Hello.
Turn 2 · claude-opus-5-6 · medium effort
  prompt   REWORK
  queued   KEEP-IT-SHORT
  asked    Which SHADE?
  answered Teal
  tools    1 AskUserQuestion, 1 Bash (1 failed), 1 Edit, 1 Read
  files    made.txt (new)  added 1
           main.go  added 2-3  removed 2
           notes.txt  removed 2-3
  answer   Reworked.
Turn 3 · claude-opus-5-6 · medium effort
  prompt   SWARM
  tools    1 Workflow
  agents   3 workflow-subagent
  answer   Launched.
Turn 4 · claude-opus-5-6 · medium effort
  task     Dynamic workflow "audit" completed
  answer   Audited.
Compacted · manual
Turn 5 · claude-opus-5-6 · medium effort
  prompt   PONDER
  answer   Pondered.
Turn 6 · claude-opus-5-6 · medium effort
  prompt   ONE-MORE
  answer   More.
Turn 7 · claude-opus-5-6 · medium effort
  prompt   THE-LAST
  answer   Done.
Ended · prompt input exit
`)
	if status := l.Run("git", "status", "--porcelain"); status != " M main.go\n M notes.txt\n?? made.txt\n" {
		t.Errorf("git status is\n%s", status)
	}
}

// The client ends its asynchronous hooks as it exits.
func TestJournalOfAnUnattendedRun(t *testing.T) {
	t.Parallel()
	l := journalLab(t)
	ready := make(chan struct{})
	l.API.On("TIDY", lab.Reply{Hold: ready, Tools: []lab.Tool{{Name: "Bash", Input: map[string]any{"command": "rm notes.txt; echo SWEPT"}}}})
	l.API.On("SWEPT", lab.Reply{Text: "Tidied."})
	run := l.Open("claude", "-p", "TIDY")
	awaitPicture(l)
	close(ready)
	run.AwaitExit()
	awaitJournal(t, l, `Started · startup
Turn 1 · claude-opus-5-6 · medium effort
  prompt   TIDY
  tools    1 Bash
  files    notes.txt (deleted)  removed 1-4
  answer   Tidied.
Ended · other
`)
}
