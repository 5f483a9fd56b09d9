package tui

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

// historyPage shows the past windows, and use by hour of the week.
type historyPage struct{ *common }

func (historyPage) bindings() []binding { return nil }

func (p historyPage) view(width, height int) string {
	switch {
	case p.history == nil:
		return p.loading("Reading the history")
	case p.history.Err != nil:
		return p.failure(width, "The history cannot be read", p.history.Err)
	}
	short, weeks := p.windows(usage.FiveHour), p.windows(usage.SevenDay)
	if len(short)+len(weeks) == 0 {
		return p.notice(width, theme.Plain, "No readings yet.", "they come with the status line: run `glidepath install`, then use Claude Code")
	}
	const hoursHeight = 10 // This includes the empty row above that panel.
	const latest = "Latest 5h windows"
	n, each := columns(width, 2)
	if n == 1 {
		upper := stack(p.columnChart(short, width, 5), p.windowTable("Weeks", weeks, width, 5), p.hours(width))
		return stack(upper, p.windowTable(latest, short, width, max(height-heightOf(upper)-2, 8)))
	}
	if height < 32 {
		left := stack(p.columnChart(short, each, min(max(height-hoursHeight-2, 4), 10)), p.hours(each))
		right := p.windowTable("Weeks", weeks, each, min(max(height/2-2, 4), 12))
		return beside(each, left, stack(right, p.windowTable(latest, short, each, max(heightOf(left)-heightOf(right)-2, 4))))
	}
	upper := p.columnChart(short, width, min(max(height-hoursHeight-len(weeks)-5, height/4), 15))
	room := height - heightOf(upper) - 2
	left := stack(p.windowTable("Weeks", weeks, each, room-hoursHeight), p.hours(each))
	return stack(upper, beside(each, left, p.windowTable(latest, short, each, room)))
}

// windows returns a limit's windows, oldest first.
func (p historyPage) windows(key usage.Key) (windows []*quota.Window) {
	for i := range p.history.Windows {
		if w := &p.history.Windows[i]; w.Key == key {
			windows = append(windows, w)
		}
	}
	return windows
}

// outcome returns a window's colour, and words on how it ended. One that is
// still open has the colour of its zone.
func (p historyPage) outcome(w *quota.Window) (ink theme.Ink, long, short string) {
	if !w.RanOutAt.IsZero() {
		early := text.Span(w.ResetsAt.Sub(w.RanOutAt))
		return theme.Red, p.paint(theme.Red, "ran out "+early+" early"), p.paint(theme.Red, "out")
	}
	if l, found := p.live.Snapshot.Limit(w.Key); found && l.SameWindow(w.Reading) {
		return draw.Ink(l.Zone), p.dim("so far"), p.dim("now")
	}
	return theme.Green, "", ""
}

func (p historyPage) ranOutCount(windows []*quota.Window) []string {
	out := 0
	for _, w := range windows {
		if !w.RanOutAt.IsZero() {
			out++
		}
	}
	if out == 0 {
		return []string{p.dim("none ran out")}
	}
	count := p.paint(theme.Red, fmt.Sprint(out))
	return []string{count + p.dim(fmt.Sprintf(" of %d ran out", len(windows))), count + p.dim(" ran out")}
}

func (p historyPage) began(w *quota.Window) time.Time {
	return w.Start().Round(time.Minute).In(p.now().Location())
}

// columnChart draws the latest windows as columns, each as tall as its final use.
func (p historyPage) columnChart(windows []*quota.Window, width, height int) string {
	if len(windows) == 0 || width <= labelWidth+2 {
		return ""
	}
	pitch := 2
	if width >= 100 || 3*len(windows) <= width-labelWidth {
		pitch = 3
	}
	eighths := []rune(p.glyph(" ▁▂▃▄▅▆▇█", " ___#####"))
	rows := []string{p.heading(width, "5h windows", p.ranOutCount(windows)...)}
	windows = windows[max(len(windows)-(width-labelWidth+1)/pitch, 0):]
	for y := height - 1; y >= 0; y-- {
		var columns []string
		for _, w := range windows {
			ink, _, _ := p.outcome(w)
			// Only a window that ran out reaches the top.
			level := min(max(int(math.Round(w.Used/100*float64(8*height))), 1), 8*height-1)
			if !w.RanOutAt.IsZero() {
				level = 8 * height
			}
			columns = append(columns, p.paint(ink, strings.Repeat(string(eighths[min(max(level-8*y, 0), 8)]), pitch-1)))
		}
		rows = append(rows, drawAxis(p.styles, y, height)+strings.Join(columns, " "))
	}
	var dates, last string
	for i, w := range windows {
		date := p.began(w).Format("Jan 2")
		if at := i * pitch; date != last && (dates == "" || at >= len(dates)+3) && at+len(date) <= width-labelWidth {
			dates = alignLeft(at, dates) + date
		}
		last = date
	}
	return joinRows(append(rows, hanging(labelWidth, "", p.dim(dates)))...)
}

// windowTable lists at most so many windows, newest first, by their start.
func (p historyPage) windowTable(title string, windows []*quota.Window, width, most int) string {
	if len(windows) == 0 {
		return ""
	}
	notes := p.ranOutCount(windows)
	windows = windows[max(len(windows)-most, 0):]
	layout := "Jan _2"
	if windows[0].Key == usage.FiveHour {
		layout, notes = "Mon 15:04", nil // The chart above has the count.
		if width >= 60 || p.now().Sub(p.began(windows[0])) > 6*24*time.Hour {
			layout = "Jan _2 15:04"
		}
	}
	startWidth, outcomeWidth, wide := len(p.clock.Format(p.now(), layout))+1, len(" out"), width >= 54
	if wide {
		outcomeWidth = len("  ran out 00h00m early")
	}
	barWidth := width - startWidth - labelWidth - outcomeWidth
	var rows [][]string
	for _, w := range slices.Backward(windows) {
		ink, long, short := p.outcome(w)
		if wide {
			short = " " + firstFit(outcomeWidth-2, long, short)
		}
		rows = append(rows, []string{p.clock.Format(p.began(w), layout), bar.Thin(w.Used, barWidth, ink, p.look), text.Percent(w.Used), " " + short})
	}
	return joinRows(p.heading(width, title, notes...),
		drawTable(rows, leftColumn(startWidth), leftColumn(barWidth), rightColumn(labelWidth), leftColumn(outcomeWidth)))
}

// hours draws use by hour of the week, a day to a row.
func (p historyPage) hours(width int) string {
	const label = len("Mon ")
	var peak float64
	var busiest string
	for day, hours := range p.history.Hours {
		if most := slices.Max(hours[:]); most > peak {
			hour := time.Date(2000, 1, 1, slices.Index(hours[:], most), 0, 0, 0, p.now().Location())
			peak, busiest = most, time.Weekday(day).String()[:3]+" "+p.clock.TimeOfDay(hour)
		}
	}
	if peak == 0 {
		return ""
	}
	cells := max(width-label, 24)
	eighths := []rune(p.glyph("▁▁▂▃▄▅▆▇", "_.:-=+*#"))
	rows := []string{p.heading(width, "By hour", p.dim("busiest ")+busiest, busiest)}
	for i := range 7 {
		day := time.Weekday((i + 1) % 7)
		var row strings.Builder
		for hour, use := range p.history.Hours[day] {
			level := int(math.Ceil(7 * (use / peak)))
			step := strings.Repeat(string(eighths[level]), (hour+1)*cells/24-hour*cells/24)
			if level > 0 {
				row.WriteString(p.paint(theme.Accent, step))
			} else {
				row.WriteString(draw.Faint(p.look, theme.Dim, step))
			}
		}
		rows = append(rows, p.dim(day.String()[:3])+" "+row.String())
	}
	var scale string
	for hour := 0; hour < 24; hour += 6 / min(cells/24, 2) {
		scale = alignLeft(hour*cells/24, scale) + fmt.Sprintf("%02d", hour)
	}
	return joinRows(append(rows, hanging(label, "", p.dim(scale)))...)
}
