//go:build e2e

package e2e

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/testkit/lab"
)

func TestDashboardKeysAndResize(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Columns, l.Rows = 36, 24
	d := l.Open("glidepath", "--demo")
	d.Await("DEMO", "5h runs out")
	for _, step := range [][2]string{
		{"Right", `^ week +resets`}, {"Tab", "week 41% since"}, {"Down", "▸ web"}, {"Enter", `week › web[^$]*Add a dark mode`},
		{"Escape", "Projects"}, {"5", "3 agents wait until 13:10"}, {"3", "Weeks"}, {"End", "Latest 5h windows"}, {"4", "▸ ● Add rate"},
		{"Down", "▸ ○ Rewrite the"}, {"p", "idle · spare"}, {"g", "idle · spare · free"},
		{"a", "this is the demo"}, {"BTab", "gate (is )?open"}, {"?", "Keys"}, {"1", "5h runs out"},
	} {
		d.Key(step[0])
		d.Await(step[1])
	}
	d.Key("-l", "\x1b[<65;10;10M") // the wheel, down
	d.AwaitGone("5h runs out")
	l.Tmux("resize-window", "-t", d.Pane, "-x", "160", "-y", "45")
	d.Await("The 5-hour limit runs out", `an hour .* a day .* a day`, "q quit")
	l.Tmux("resize-window", "-t", d.Pane, "-x", "28", "-y", "12")
	d.Await(`^work .* ORANGE ?$`, `\? help`)
}

func TestDashboardIsLive(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	five := lab.FiveHour(20, 2*time.Hour)
	l.API.SetLimits(five)
	d := l.Open("glidepath")
	d.Await("Max 5x", "GREEN", " 20%") // it starts the poll itself

	l.Try(testkit.Payload("s", 1, testkit.Figure{Key: "five_hour", Used: 96, ResetsAt: five.Resets}), "glidepath", "statusline")
	d.Await("RED", " 96%", "gate denies")
	d.Key("r")
	d.Await("no poll is due")
	if polls := l.API.Polls(); polls != 1 {
		t.Errorf("%d polls, want 1", polls)
	}
	d.Key("a")
	d.Await("gate is open")
	if out := l.Glidepath("explain"); !strings.Contains(out, "is open") {
		t.Errorf("after a, explain says:\n%s", out)
	}
}

func TestDashboardRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"q", "C-c", "TERM", "INT", "HUP", "QUIT"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			d := l.Open("sh", "-c", `was=$(stty -g); sh -c 'echo $$ >~/pid; exec glidepath --demo'
				echo "status $?"; [ "$was" = "$(stty -g)" ] && echo as it was; read -r line`)
			d.Await("DEMO")
			if way == strings.ToUpper(way) {
				l.Run("sh", "-c", "kill -"+way+" $(cat ~/pid)")
			} else {
				d.Key(way)
			}
			d.Await("status 0", "as it was")
			if modes := l.Tmux("display", "-p", "-t", d.Pane, "#{alternate_on} #{mouse_any_flag} #{cursor_flag}"); modes != "0 0 1\n" {
				t.Errorf("alternate screen, mouse and cursor are %s", modes)
			}
		})
	}
}

func TestDashboardKeepsToTheTerminalsColours(t *testing.T) {
	t.Parallel()
	for setting, c := range map[string]struct{ want, never string }{
		"TERM=xterm-256color": {`\[38;5;166m`, `38;2;`},
		"TERM=xterm":          {`\[35m`, `38;5;`},
		"NO_COLOR=1":          {`ORANGE`, `\[(3|9)[0-8]`},
	} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			d := lab.New(t).Open("env", "-u", "TMUX", setting, "glidepath", "--demo")
			d.Await("Sessions", "43.6")
			if screen := d.Colored(); !regexp.MustCompile(c.want).MatchString(screen) || regexp.MustCompile(c.never).MatchString(screen) {
				t.Errorf("want %s and no %s in %q", c.want, c.never, screen)
			}
		})
	}
}

func TestDashboardAsksForTheBackground(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	for background, accent := range map[string]string{"#101010": "141", "#ffffff": "56"} {
		d := l.Open("sh", "-c", "read -r line; exec glidepath --demo")
		l.Tmux("set", "-w", "-t", d.Pane, "window-style", "bg="+background) // tmux answers with this colour.
		d.Key("Enter")
		l.Eventually("the colours for "+background, func() bool { return strings.Contains(d.Colored(), "38;5;"+accent+"m") })
	}
}

func TestPaneOpensAndCloses(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Write("other dir;/.claude.json", `{"oauthAccount": {"accountUuid": "other", "organizationType": "claude_pro"}}`)
	l.Setenv("XDG_STATE_HOME", "/dev/null/only-the-server-has-this")
	shell := l.Open("env", "-u", "XDG_STATE_HOME", "sh")
	shell.Key(`export CLAUDE_CONFIG_DIR="$HOME/other dir;"`, "Enter")
	panes := func(want string) {
		t.Helper()
		l.Eventually("panes "+want, func() bool {
			return l.Tmux("list-panes", "-t", shell.Pane, "-F", "#{pane_width} #{pane_active}") == want
		})
	}
	for _, closing := range []func(){
		func() { shell.Key("glidepath pane", "Enter") },
		func() { l.Pane("{right}").Key("q") },
		func() { l.Tmux("run-shell", "glidepath pane") }, // as a key binding does
	} {
		shell.Key("clear; glidepath pane; echo status $?", "Enter")
		shell.Await("status 0")
		panes("83 1\n36 0\n")
		l.Pane("{right}").Await("glidepath · Pro", "Not logged in") // which a refresh has stored
		closing()
		panes("120 1\n")
	}
}

func TestPaneMarksTheClientBesideIt(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(30, 2*time.Hour))
	l.Glidepath("install")
	l.Start().Chat()
	s := l.Start()
	s.Chat()
	l.Tmux("run-shell", "-t", s.Pane, "TMUX_PANE="+s.Pane+" glidepath pane")
	pane := l.Pane(strings.Fields(l.Tmux("list-panes", "-t", s.Pane, "-F", "#{pane_id}"))[1])
	pane.Await("2 live", `^ ▸ api +Opus +5%.*\n   api +Opus +5%`)
	s.Quit()
	pane.Await("1 live")
}
