package statusline

import (
	"slices"
	"strconv"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/theme"
)

// What this file draws is shown while it applies, whatever the segments are.

// leastColdPoints is the price from which a cold cache is worth a mention.
const leastColdPoints = 1

// marks are the account and the short warnings, which end the first row.
func (d *drawer) marks() []part {
	var marks []part
	if d.Account != "" {
		name := d.look.Paint(theme.Accent, text.Truncate(text.Clean(d.Account), shortName, draw.Ellipsis(d.look)))
		marks = append(marks, func(s squeeze) []string {
			if s < noReset {
				return []string{words(d.dim("account"), name)}
			}
			return until(noContext, name)(s)
		})
	}
	if left := d.GateOpenUntil.Sub(d.Snapshot.Now); left > 0 {
		marks = append(marks, until(terse, d.look.Paint(theme.Yellow, "gate open "+text.Span(left))))
	}
	if left := d.FreeUntil.Sub(d.Snapshot.Now); left > 0 {
		marks = append(marks, until(terse, d.look.Paint(theme.Yellow, "free for "+text.Span(left))))
	}
	if d.SpareWork {
		marks = append(marks, until(terse, d.look.Paint(theme.Green, "spare")))
	}
	if trouble, _ := wording.PollTrouble(d.Snapshot.Poll); d.binding.Stale {
		marks = append(marks, until(noBranch, d.dim(trouble)))
	}
	if len(d.cfg.Problems) > 0 {
		marks = append(marks, until(noMarks, d.look.Paint(theme.Yellow, "config!")))
	}
	if d.Snapshot.StateErr != nil {
		marks = append(marks, until(noMarks, d.look.Paint(theme.Yellow, "state!")))
	}
	return marks
}

// waiting says who waits for a reset, and how to let them go.
func (d *drawer) waiting() []part {
	w := d.Snapshot.Waiting
	if w.Agents <= 0 {
		return nil
	}
	who, them := draw.Bold(d.look, theme.Time, w.Sentence(d.Snapshot.Now)), " lets them go"
	if w.Agents == 1 {
		them = " lets it go"
	}
	command := wording.GoCommand
	credits := d.Snapshot.Credits
	paid := credits != nil && credits.CanPay
	switch {
	case d.OthersWait:
		command, them = "glidepath jobs", " says why"
	case paid:
		them += ", which costs money past the limit"
	}
	command = d.look.Paint(theme.Accent, command)
	return []part{func(s squeeze) []string {
		switch {
		case s < noReset:
			return []string{who + d.separator + command + d.dim(them)}
		case s < terse && (d.OthersWait || !paid): // It is never offered without its price.
			return []string{words(who, command)}
		case s < noMarks:
			return []string{who}
		case s == tightest && d.cfg.Layout == "line": // the figure and the zone need the row
			return nil
		}
		return []string{draw.Bold(d.look, theme.Time, text.Count(w.Agents, "agent")+" waiting")}
	}}
}

// advice is what the person may want to act on before the next prompt.
func (d *drawer) advice() []part {
	var advice []part
	if d.ColdPoints >= leastColdPoints && !slices.Contains(d.cfg.Segments, "cache") {
		advice = append(advice, d.coldPrice())
	}
	if d.Alternative.Name != "" {
		name, l := text.Truncate(text.Clean(d.Alternative.Name), shortName, draw.Ellipsis(d.look)), d.Alternative.Limit
		figure := l.Key.Label() + " " + text.Percent(l.Used)
		if !l.Started() {
			figure = "not started"
		} else if l.Stale {
			figure += ", " + text.Span(l.Age()) + " old"
		}
		advice = append(advice, d.shortened(theme.Green, "account "+name+" has room ("+figure+")", name+" has room"))
	}
	return append(advice, d.unfinished()...)
}

// unfinished names the latest work that was cut short, and how to go on with it.
func (d *drawer) unfinished() []part {
	u := d.Unfinished
	if u.Count == 0 {
		return nil
	}
	what, command := "job", text.Clean(u.Command)
	if u.IsSession {
		what = "session"
	}
	if u.Dir != "" {
		what += " in " + text.Truncate(text.Clean(project.Name(u.Dir)), shortName, draw.Ellipsis(d.look))
	}
	if u.Count > 1 {
		what, command = what+" and "+strconv.Itoa(u.Count-1)+" more", "glidepath jobs"
	}
	long, short := d.look.Paint(theme.Yellow, "unfinished: "+what), d.look.Paint(theme.Yellow, strconv.Itoa(u.Count)+" unfinished")
	return []part{func(s squeeze) []string {
		switch {
		case s < noReset:
			return []string{long + d.separator + d.look.Paint(theme.Accent, command)}
		case s < noModel:
			return []string{long + d.separator + d.look.Paint(theme.Accent, "glidepath jobs")}
		case s < noCredits:
			return []string{long}
		}
		return until(noMarks, short)(s)
	}}
}

// expiring belongs to the segment today, and says when much of the week is about to go unused.
func (d *drawer) expiring() []part {
	unused := d.Snapshot.Expiring()
	if unused == 0 || !slices.Contains(d.cfg.Segments, "today") {
		return nil
	}
	week, _ := d.Snapshot.Limit(usage.SevenDay)
	share := text.Percent(unused)
	return []part{d.shortened(theme.Green,
		"about "+share+" of the week will expire unused at "+d.Snapshot.When(week.ResetsAt), "~"+share+" will expire unused")}
}

func (d *drawer) coldPrice() part {
	points := text.Count(text.Whole(d.ColdPoints), "point")
	return d.shortened(theme.Yellow, "cache cold: the next prompt takes about "+points+" of 5h", "cache cold: ~"+points)
}

// shortened draws a sentence while there is room, and then a few words of it.
func (d *drawer) shortened(ink theme.Ink, long, short string) part {
	return func(s squeeze) []string {
		if s < noReset {
			return []string{d.look.Paint(ink, long)}
		}
		return until(terse, d.look.Paint(ink, short))(s)
	}
}
