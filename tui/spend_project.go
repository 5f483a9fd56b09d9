package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/tuidata"
)

// This file has the part of spendPage that selects a project and opens it.

type projectLoaded struct {
	account quota.Account
	id      string
	Spend
}

// bindings moves the pointer while its next row is in view. Otherwise the same keys scroll.
func (p *spendPage) bindings() []binding {
	limits, chosen := p.spendLimits()
	projects, at := p.selection()
	move := func(step int, keys []string) binding {
		row := p.pointerRow + step - p.viewport.YOffset()
		possible := at+step >= 0 && at+step < len(projects) && row >= 0 && row < p.viewport.Height()
		return bind(just(func() { p.selected = projects[at+step].ID }), keys...).enabledIf(possible)
	}
	keys := p.viewport.KeyMap
	return append(p.projectBindings(), p.limitBinding(limits, chosen.Key), move(-1, keys.Up.Keys()), move(1, keys.Down.Keys()))
}

func (p *spendPage) projectBindings() []binding {
	projects, at := p.selection()
	open := func(tea.KeyPressMsg) tea.Cmd {
		p.setOpened(&projects[at])
		return p.loadProject()
	}
	return []binding{
		bind(open, "enter").withHelp("enter", "open a project").withHint("open", 6).enabledIf(len(projects) > 0),
		bind(just(func() { p.setOpened(nil) }), "esc", "backspace").withHelp("esc", "go back").withHint("back", 6).enabledIf(p.opened != nil),
	}
}

// selection returns the projects that can be opened now, and the index of the selected one.
func (p *spendPage) selection() (projects []tuidata.Share, at int) {
	if _, opens := p.source.(tuidata.ProjectSource); !opens || p.opened != nil {
		return nil, 0
	}
	_, chosen := p.spendLimits()
	for _, share := range p.spend.Of(chosen.Key).Projects {
		if !share.Elsewhere && share.ID != "" {
			projects = append(projects, share)
		}
	}
	return projects, max(slices.IndexFunc(projects, func(share tuidata.Share) bool { return share.ID == p.selected }), 0)
}

func (p *spendPage) findPointer(page string) {
	above, _, _ := strings.Cut(page, p.pointer()+" ")
	p.pointerRow = strings.Count(above, "\n")
}

func (p *spendPage) setOpened(project *tuidata.Share) {
	p.opened, p.projectSpend = project, nil
	p.viewport.GotoTop()
}

func (p *spendPage) loadProject() tea.Cmd {
	source, opens := p.source.(tuidata.ProjectSource)
	if !opens || p.opened == nil {
		return nil
	}
	live, id := p.live, p.opened.ID
	return func() tea.Msg { return projectLoaded{live.Account, id, source.ProjectSpend(live, id)} }
}

// receive reports whether the screen may have changed.
func (p *spendPage) receive(msg projectLoaded) bool {
	return p.opened != nil && p.opened.ID == msg.id && msg.account == p.live.Account && replace(&p.projectSpend, msg.Spend)
}
