package tui

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"charm.land/bubbles/v2/help"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/theme"
)

// styles is a theme as Lip Gloss styles, with the small pieces of text that every view has.
type styles struct {
	// look is for bars and charts, which draw themselves.
	look theme.Look
	// clock is that of the latest snapshot.
	clock text.Clock
	inks  [theme.Dim + 1]lipgloss.Style
	help  help.Model
}

func newStyles(look theme.Look, clock text.Clock) *styles {
	s := &styles{look: look, clock: clock}
	for ink := range s.inks {
		if color := look.Color(theme.Ink(ink)); color != "" {
			s.inks[ink] = lipgloss.NewStyle().Foreground(lipgloss.Color(color))
		}
	}
	s.help = help.Model{ShortSeparator: "  ", Styles: help.Styles{
		ShortDesc: s.inks[theme.Dim],
		FullKey:   s.inks[theme.Accent].Bold(draw.HasColor(look)).Width(termWidth - 1),
	}}
	return s
}

// render leaves empty text empty, so that callers can tell it from text that is there.
func render(style lipgloss.Style, s string) string {
	if s == "" {
		return ""
	}
	return style.Render(s)
}

func (s *styles) paint(ink theme.Ink, t string) string { return render(s.inks[ink], t) }

func (s *styles) dim(t string) string { return s.paint(theme.Dim, t) }

func (s *styles) bold(ink theme.Ink, t string) string {
	return render(s.inks[ink].Bold(draw.HasColor(s.look)), t)
}

// badge sets text on a block of colour. Without colours it is the text alone.
func (s *styles) badge(ink theme.Ink, t string) string {
	if !draw.HasColor(s.look) {
		return t
	}
	return s.inks[ink].Bold(true).Reverse(true).Padding(0, 1).Render(t)
}

func (s *styles) glyph(unicode, ascii string) string { return draw.Glyph(s.look, unicode, ascii) }

// pointer marks the one row that is meant: the one that is selected, or the session beside the dashboard.
func (s *styles) pointer() string { return s.bold(theme.Accent, s.glyph("▸", ">")) }

func (s *styles) busyMark() string { return s.paint(theme.Green, s.glyph("•", "*")) }

func (s *styles) rule(width int) string {
	return render(s.inks[theme.Dim].Faint(draw.HasColor(s.look)), strings.Repeat(s.glyph("─", "-"), max(width, 0)))
}

// list joins the parts that are not empty.
func (s *styles) list(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, isEmpty), draw.Separator(s.look))
}

// clip makes text from outside safe to draw, and at most width cells wide.
func (s *styles) clip(t string, width int) string {
	return text.Truncate(text.Clean(t), width, draw.Ellipsis(s.look))
}

// heading opens a panel: its title, a rule, and the first of the notes that fits.
func (s *styles) heading(width int, title string, notes ...string) string {
	return s.ruled(width, s.bold(theme.Plain, title), notes...)
}

// ruled is spread with a rule between the two ends.
func (s *styles) ruled(width int, left string, rights ...string) string {
	room := width - lipgloss.Width(left) - 1
	right := firstFit(room-2, rights...)
	if right != "" {
		right = " " + right
	}
	return left + " " + s.rule(room-lipgloss.Width(right)) + right
}

// prose wraps a sentence, which may be from outside, in one colour.
func (s *styles) prose(width int, ink theme.Ink, t string) string {
	return s.paint(ink, wrap(width, t))
}

// notice says what is the matter and, under that, what to do.
func (s *styles) notice(width int, ink theme.Ink, what, advice string) string {
	return joinRows(s.prose(width, ink, what), s.prose(width, theme.Dim, advice))
}

func (s *styles) failure(width int, what string, err error) string {
	return joinRows(s.prose(width, theme.Yellow, what), s.notice(width, theme.Plain, err.Error(), "run `glidepath doctor`"))
}

func (s *styles) loading(what string) string { return s.dim(what + s.glyph("…", "...")) }

// sentence gives a phrase its capital letter and full stop.
func sentence(phrase string) string {
	first, size := utf8.DecodeRuneInString(phrase)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(phrase[size:], ".") + "."
}

// wrap makes text from outside safe to draw, and breaks it into rows.
func wrap(width int, t string) string {
	const readable = 100 // Longer rows are hard to follow.
	width = min(max(width, 1), readable)
	// Wrap lets a row overrun where it ends in hyphens.
	return ansi.Hardwrap(lipgloss.Wrap(text.Clean(t), width, ""), width, false)
}
