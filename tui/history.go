package tui

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

func (s screen) historyView(width, height int) []string {
	switch {
	case s.history == nil:
		return []string{s.dim("Reading the history" + s.Glyph("…", "..."))}
	case s.history.Err != nil:
		return s.failure(width, "The history cannot be read", s.history.Err)
	}
	short, weeks := s.windows(usage.FiveHour), s.windows(usage.SevenDay)
	if len(short)+len(weeks) == 0 {
		return slices.Concat(s.prose(width, theme.Plain, "No readings yet."),
			s.prose(width, theme.Dim, "they come with the status line: run `glidepath install`, then use Claude Code"))
	}
	const hours = 10 // the rows of that panel, with the empty one above it
	n, each := columns(width, 2)
	if n == 1 {
		upper := stack(s.skyline(short, width, 5), s.pastWindows("Weeks", weeks, width, 5), s.hours(width))
		return stack(upper, s.pastWindows("Latest 5h windows", short, width, max(height-len(upper)-2, 8)))
	}
	if height < 32 {
		left := stack(s.skyline(short, each, min(max(height-hours-2, 4), 10)), s.hours(each))
		right := s.pastWindows("Weeks", weeks, each, min(max(height/2-2, 4), 12))
		return beside(each, left, stack(right, s.pastWindows("Latest 5h windows", short, each, max(len(left)-len(right)-2, 4))))
	}
	upper := s.skyline(short, width, min(max(height-hours-len(weeks)-5, height/4), 15))
	room := height - len(upper) - 2
	left := stack(s.pastWindows("Weeks", weeks, each, room-hours), s.hours(each))
	return stack(upper, beside(each, left, s.pastWindows("Latest 5h windows", short, each, room)))
}

// windows returns a limit's windows, oldest first.
func (s screen) windows(key usage.Key) (windows []*usage.Window) {
	for i := range s.history.Windows {
		if w := &s.history.Windows[i]; w.Key == key {
			windows = append(windows, w)
		}
	}
	return windows
}

// outcome returns a window's colour, and words on how it ended. One that is
// still open has the colour of its zone.
func (s screen) outcome(w *usage.Window) (ink theme.Ink, long, short string) {
	if !w.RanOutAt.IsZero() {
		early := text.Span(w.ResetsAt.Sub(w.RanOutAt))
		return theme.Red, s.Paint(theme.Red, "ran out "+early+" early"), s.Paint(theme.Red, "out")
	}
	if l, found := s.live.Snapshot.Limit(w.Key); found && l.SameWindow(w.Reading) {
		return bar.Ink(l.Zone), s.dim("so far"), s.dim("now")
	}
	return theme.Green, "", ""
}

func (s screen) tally(windows []*usage.Window) []string {
	out := 0
	for _, w := range windows {
		if !w.RanOutAt.IsZero() {
			out++
		}
	}
	if out == 0 {
		return []string{s.dim("none ran out")}
	}
	count := s.Paint(theme.Red, fmt.Sprint(out))
	return []string{count + s.dim(fmt.Sprintf(" of %d ran out", len(windows))), count + s.dim(" ran out")}
}

func (s screen) began(w *usage.Window) time.Time {
	return w.ResetsAt.Add(-w.Key.Length()).Round(time.Minute).In(s.live.Snapshot.Now.Location())
}

// skyline draws the latest windows as columns, each as tall as its final use.
func (s screen) skyline(windows []*usage.Window, width, height int) []string {
	if len(windows) == 0 || width <= side+2 {
		return nil
	}
	pitch := 2
	if width >= 100 || 3*len(windows) <= width-side {
		pitch = 3
	}
	eighths := []rune(s.Glyph(" ▁▂▃▄▅▆▇█", " ___#####"))
	rows := []string{s.heading(width, "5h windows", s.tally(windows)...)}
	windows = windows[max(len(windows)-(width-side+1)/pitch, 0):]
	for y := height - 1; y >= 0; y-- {
		var columns []string
		for _, w := range windows {
			ink, _, _ := s.outcome(w)
			// Only a window that ran out reaches the top.
			level := min(max(int(math.Round(w.Used/100*float64(8*height))), 1), 8*height-1)
			if ink == theme.Red {
				level = 8 * height
			}
			columns = append(columns, s.Paint(ink, strings.Repeat(string(eighths[min(max(level-8*y, 0), 8)]), pitch-1)))
		}
		rows = append(rows, s.axis(y, height)+strings.Join(columns, " "))
	}
	var dates, last string
	for i, w := range windows {
		date := s.began(w).Format("Jan 2")
		if at := i * pitch; date != last && (dates == "" || at >= len(dates)+3) && at+len(date) <= width-side {
			dates = text.Pad(dates, at) + date
		}
		last = date
	}
	return append(rows, spaces(side)+s.dim(dates))
}

// pastWindows lists at most so many windows, newest first, by their start.
func (s screen) pastWindows(title string, windows []*usage.Window, width, rows int) []string {
	if len(windows) == 0 {
		return nil
	}
	notes := s.tally(windows)
	windows = windows[max(len(windows)-rows, 0):]
	layout, words := "Jan _2", len(" out")
	if windows[0].Key == usage.FiveHour {
		layout, notes = "Mon 15:04", nil // the skyline has the tally
		if width >= 60 || s.live.Snapshot.Now.Sub(s.began(windows[0])) > 6*24*time.Hour {
			layout = "Jan _2 15:04"
		}
	}
	wide := width >= 54
	if wide {
		words = len("  ran out 00h00m early")
	}
	panel := []string{s.heading(width, title, notes...)}
	for _, w := range slices.Backward(windows) {
		ink, long, short := s.outcome(w)
		if wide {
			short = " " + long
		}
		panel = append(panel, s.began(w).Format(layout)+" "+bar.Thin(w.Used, width-len(layout)-1-side-words, ink, s.Look)+
			padLeft(text.Percent(w.Used), side)+" "+short)
	}
	return panel
}

// hours draws use by hour of the week, a day to a row.
func (s screen) hours(width int) []string {
	const label = len("Mon ")
	var peak float64
	var busiest string
	for day, hours := range s.history.Hours {
		if most := slices.Max(hours[:]); most > peak {
			peak, busiest = most, fmt.Sprintf("%.3s %02d:00", time.Weekday(day), slices.Index(hours[:], most))
		}
	}
	if peak == 0 {
		return nil
	}
	cells := max(width-label, 24)
	eighths := []rune(s.Glyph("▁▁▂▃▄▅▆▇", "_.:-=+*#"))
	rows := []string{s.heading(width, "By hour", s.dim("busiest ")+busiest, busiest)}
	for i := range 7 {
		day := time.Weekday((i + 1) % 7)
		var row strings.Builder
		for hour, use := range s.history.Hours[day] {
			level := int(math.Ceil(7 * (use / peak)))
			step := strings.Repeat(string(eighths[level]), (hour+1)*cells/24-hour*cells/24)
			if level > 0 {
				row.WriteString(s.Paint(theme.Accent, step))
			} else {
				row.WriteString(s.Faint(theme.Dim, step))
			}
		}
		rows = append(rows, s.dim(day.String()[:3])+" "+row.String())
	}
	var scale string
	for hour := 0; hour < 24; hour += 6 / min(cells/24, 2) {
		scale = text.Pad(scale, hour*cells/24) + fmt.Sprintf("%02d", hour)
	}
	return append(rows, spaces(label)+s.dim(scale))
}
