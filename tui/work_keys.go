package tui

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"

	tea "charm.land/bubbletea/v2"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage/theme"
)

// This file has the part of workPage that selects a row and acts on it.

// An action is a key that does something to a row.
type action struct {
	key, help string
	// hint is its word in the footer, and offer says in a sentence what it does to this row.
	hint, offer string
	possible    bool
	// priority is that of the hint.
	priority int
	do       func(tuidata.WorkSource, Live, tuidata.Work) (string, error)
}

func (p *workPage) actions(w tuidata.Work) []action {
	goOn := action{key: "g", help: "let a row go on", hint: "go on", priority: 7, possible: w.State <= tuidata.Stopped, do: tuidata.WorkSource.GoOn}
	switch {
	case w.State == tuidata.Stopped:
		goOn.hint, goOn.offer = "resume", "resumes it, as `"+w.Resume+"` does"
	case w.FreeUntil.After(p.now()):
		goOn.hint, goOn.offer = "hold", "lets it wait again when it must"
	case w.Firm:
		goOn.possible = false
	case w.State == tuidata.Waiting:
		goOn.offer = "lets it go on now" + costsMoney(p.live.Snapshot)
	default:
		goOn.offer = "frees it from waiting for a while" + costsMoney(p.live.Snapshot)
	}
	spare := action{
		key: "p", help: "make a row spare", hint: "spare", priority: 6, offer: "makes it spare: it then uses only what would otherwise expire",
		possible: w.State < tuidata.Stopped || w.State == tuidata.Stopped && w.Job, do: tuidata.WorkSource.ToggleSpare,
	}
	if w.Spare {
		spare.hint, spare.offer = "not spare", "makes it ordinary work again"
	}
	dismiss := action{key: "d", help: "dismiss a row", hint: "dismiss", priority: 2, offer: "dismisses it", possible: w.State == tuidata.Stopped, do: tuidata.WorkSource.Dismiss}
	return []action{goOn, spare, dismiss}
}

// offers lists what the keys would do to a row.
func (p *workPage) offers(w tuidata.Work, width int) (panel string) {
	if _, acts := p.source.(tuidata.WorkSource); !acts {
		return ""
	}
	for _, a := range p.actions(w) {
		if a.possible {
			panel = joinRows(panel, hanging(2, p.bold(theme.Accent, a.key), p.prose(width-2, theme.Dim, a.offer)))
		}
	}
	return panel
}

// bindings moves the pointer while the page is at its top. Past the last row the same keys scroll.
func (p *workPage) bindings() []binding {
	rows, at, keys := p.live.Work, p.selection(), p.viewport.KeyMap
	move := func(step int, keys []string) binding {
		possible := at+step >= 0 && at+step < len(rows) && p.viewport.AtTop()
		return bind(just(func() { p.selected = rows[at+step].ID }), keys...).enabledIf(possible)
	}
	return append(p.rowBindings(), move(-1, keys.Up.Keys()), move(1, keys.Down.Keys()))
}

func (p *workPage) rowBindings() (bindings []binding) {
	source, acts := p.source.(tuidata.WorkSource)
	var w tuidata.Work
	at := p.selection()
	if at >= 0 {
		w = p.live.Work[at]
	}
	for _, a := range p.actions(w) {
		live := p.live
		do := func(tea.KeyPressMsg) tea.Cmd {
			if a.key == "g" && w.State == tuidata.Stopped {
				return resume(source, live, w)
			}
			return func() tea.Msg { return answer(a.do(source, live, w)) }
		}
		bindings = append(bindings, bind(do, a.key).withHelp(a.key, a.help).withHint(a.hint, a.priority).enabledIf(acts && at >= 0 && a.possible))
	}
	return bindings
}

// resume hands the terminal to the command that goes on with a row, until that ends.
func resume(source tuidata.WorkSource, live Live, w tuidata.Work) tea.Cmd {
	return func() tea.Msg {
		command, err := source.Resume(live, w)
		if command == nil {
			return answer("", err)
		}
		return tea.Exec(handOver{command}, func(error) tea.Msg { return answered("") })()
	}
}

// handOver is a command whose last words stay on the screen if it fails, until the person has read them.
type handOver struct{ *exec.Cmd }

func (h handOver) SetStdin(r io.Reader)  { h.Stdin = r }
func (h handOver) SetStdout(w io.Writer) { h.Stdout = w }
func (h handOver) SetStderr(w io.Writer) { h.Stderr = w }

func (h handOver) Run() error {
	err := h.Cmd.Run()
	if err != nil {
		fmt.Fprintf(h.Stdout, "\n%s Press Enter to go back to the dashboard.\n", text.Clean(sentence(err.Error())))
		_, _ = bufio.NewReader(h.Stdin).ReadString('\n')
	}
	return err
}

// click selects the row at a cell of the page.
func (p *workPage) click(x, y int) {
	if i := (y - p.top) / max(p.itemHeight, 1); x < p.listWidth && y >= p.top && i < len(p.shown) {
		p.selected = p.shown[i].ID
	}
}
