//go:build e2e

package lab

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Terminal is a tmux pane. A test that fails logs what each of them showed.
type Terminal struct {
	// Pane is tmux's name for it, such as "%0".
	Pane string
	lab  *Lab
}

// Tmux runs a command on the lab's own tmux server.
func (l *Lab) Tmux(args ...string) string {
	l.t.Helper()
	return l.Run("tmux", append([]string{"-u", "-f", "/dev/null"}, args...)...)
}

// Open runs a command in a new terminal, which keeps its last screen when the command ends.
func (l *Lab) Open(name string, args ...string) *Terminal {
	l.t.Helper()
	command := []string{
		"set", "-g", "remain-on-exit", "on", ";", "set", "-g", "status", "off", ";",
		"set", "-g", "default-terminal", "tmux-256color", ";", "set", "-g", "focus-events", "on", ";",
		"new-session", "-d", "-P", "-F", "#{pane_id}", "-x", strconv.Itoa(l.Columns), "-y", strconv.Itoa(l.Rows), "env",
	}
	command = append(append(command, assignments(l.env)...), name)
	pane := strings.TrimSpace(l.Tmux(append(command, args...)...))
	l.terminals++
	if l.terminals == 1 {
		l.t.Cleanup(l.closeTerminals)
	}
	return l.Pane(pane)
}

// Pane returns a terminal that something else has opened, by any name that tmux takes.
func (l *Lab) Pane(target string) *Terminal { return &Terminal{Pane: target, lab: l} }

func (l *Lab) closeTerminals() {
	if l.t.Failed() {
		for pane := range strings.FieldsSeq(l.Tmux("list-panes", "-a", "-F", "#{pane_id}")) {
			l.t.Logf("terminal %s:\n%s", pane, strings.TrimSpace(l.Pane(pane).Screen()))
		}
	}
	l.Tmux("kill-server")
}

// Window returns a terminal that shows this one's whole window, with its other
// panes and their borders, as a user who is attached to it sees them.
func (t *Terminal) Window() *Terminal {
	t.lab.t.Helper()
	return t.lab.Open("env", "-u", "TMUX", "tmux", "-u", "attach", "-t", t.Pane)
}

// Screen returns the text on the screen.
func (t *Terminal) Screen() string {
	t.lab.t.Helper()
	return t.lab.Tmux("capture-pane", "-p", "-t", t.Pane)
}

// Shows reports whether the screen matches a regular expression now.
func (t *Terminal) Shows(pattern string) bool {
	t.lab.t.Helper()
	return matches(pattern, t.Screen())
}

// Colored returns the screen with its escape sequences.
func (t *Terminal) Colored() string {
	t.lab.t.Helper()
	return t.lab.Tmux("capture-pane", "-p", "-e", "-N", "-t", t.Pane)
}

// Key presses keys, by tmux's names for them: "Enter", "Escape", "Down", "C-c", "q".
func (t *Terminal) Key(keys ...string) {
	t.lab.t.Helper()
	t.lab.Tmux(append([]string{"send-keys", "-t", t.Pane}, keys...)...)
}

// Await waits until the screen matches every one of the regular expressions, and returns it.
func (t *Terminal) Await(patterns ...string) (screen string) {
	t.lab.t.Helper()
	t.lab.Eventually(fmt.Sprintf("%q on terminal %s", patterns, t.Pane), func() bool {
		screen = t.Screen()
		for _, pattern := range patterns {
			if !matches(pattern, screen) {
				return false
			}
		}
		return true
	})
	return screen
}

// AwaitGone waits until the screen does not match a regular expression.
func (t *Terminal) AwaitGone(pattern string) {
	t.lab.t.Helper()
	t.lab.Eventually(fmt.Sprintf("%q to leave terminal %s", pattern, t.Pane), func() bool {
		return !matches(pattern, t.Screen())
	})
}

// AwaitExit waits until the terminal's command has ended.
func (t *Terminal) AwaitExit() {
	t.lab.t.Helper()
	t.lab.Eventually("the end of terminal "+t.Pane, func() bool {
		return t.lab.Tmux("display", "-p", "-t", t.Pane, "#{pane_dead}") == "1\n"
	})
}

// Press presses a key until the screen stops matching a regular expression,
// which it must match first. The client drops keys until a dialog is open.
func (t *Terminal) Press(key, while string) {
	t.lab.t.Helper()
	t.Await(while)
	t.lab.Eventually(fmt.Sprintf("%s to take %q off terminal %s", key, while, t.Pane), func() bool {
		t.Key(key)
		return Within(5*time.Second, func() bool { return !matches(while, t.Screen()) })
	})
}

func matches(pattern, screen string) bool {
	return regexp.MustCompile("(?m)" + pattern).MatchString(screen)
}

// Session is the client in a terminal.
type Session struct{ *Terminal }

// Question matches the gate's question on a screen.
const Question = `Ask · Budget`

// inputBox matches the client's input up to its first character.
const inputBox = `─\n❯[ \x{a0}]`

// Start opens the client with the given flags and waits for its prompt.
func (l *Lab) Start(args ...string) *Session {
	l.t.Helper()
	s := &Session{l.Open("claude", args...)}
	s.Await(`─\n❯`)
	return s
}

// StartInShell is Start for a client that is to be stopped. tmux would wake its own child at once.
func (l *Lab) StartInShell(args ...string) *Session {
	l.t.Helper()
	s := &Session{l.Open("sh", append([]string{"-c", `claude "$@"; exit`, "sh"}, args...)...)}
	s.Await(`─\n❯`)
	return s
}

// Answer types the person's own words at the gate's question.
func (s *Session) Answer(text string) {
	s.lab.t.Helper()
	const ownWords = `❯ \d\. Type something`
	s.Await(Question)
	s.lab.Eventually("the field for own words", func() bool {
		s.Key("Down")
		return Within(2*time.Second, func() bool { return s.Shows(ownWords) })
	})
	s.Key("-l", "--", text)
	s.Press("Enter", `❯ \d\. `+regexp.QuoteMeta(text))
}

// Say types a prompt or a slash command, of one row that fits the screen, and sends it.
func (s *Session) Say(text string) {
	s.lab.t.Helper()
	s.Key("-l", "--", text)
	s.Press("Enter", inputBox+regexp.QuoteMeta(text))
}

// Chat has one turn of small talk, and returns the request that it made. A
// session learns its limits from replies, so this is how it gets new ones.
func (s *Session) Chat() Request {
	s.lab.t.Helper()
	n := s.lab.API.serial.Add(1)
	prompt, answer := fmt.Sprintf("ping %d.", n), fmt.Sprintf("pong %d.", n)
	s.lab.API.On(prompt, Reply{Text: answer})
	s.Say(prompt)
	s.Await(regexp.QuoteMeta(answer))
	s.AwaitIdle()
	return s.lab.API.Await(prompt)
}

// AwaitIdle waits until no turn is running.
func (s *Session) AwaitIdle() {
	s.lab.t.Helper()
	s.AwaitGone(`^\S \S+…|esc to interrupt`) // the spinner, and the hint under the prompt
}

// Quit ends the session as a user does, so that its transcript is complete.
func (s *Session) Quit() {
	s.lab.t.Helper()
	s.Say("/exit")
	s.AwaitExit()
}
