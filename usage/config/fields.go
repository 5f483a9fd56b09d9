package config

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/theme"
)

// A field is one kind of value. set takes a string, bool, float64 or []any, and
// changes nothing unless it reports true; get returns what would set it again.
type field struct {
	want string // completes "want …"
	set  func(any) bool
	get  func() any
}

// scalar makes a field from a function that reads one value.
func scalar[T any](p *T, want string, read func(any) (T, bool)) field {
	return field{want, func(value any) bool {
		result, ok := read(value)
		if ok {
			*p = result
		}
		return ok
	}, func() any { return *p }}
}

// list reads each item of an array. A lone value is a list of one.
func list[T any](read func(any) (T, bool)) func(any) ([]T, bool) {
	return func(value any) ([]T, bool) {
		items, ok := value.([]any)
		if !ok {
			items = []any{value}
		}
		results := make([]T, len(items))
		for i, item := range items {
			results[i], ok = read(item)
			if !ok {
				return nil, false
			}
		}
		return results, true
	}
}

func readWord(value any) (string, bool) {
	s, ok := value.(string)
	return strings.TrimSpace(s), ok
}

func readChoice(options []string) func(any) (string, bool) {
	return func(value any) (string, bool) {
		s, ok := readWord(value)
		i := slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, s) })
		return options[max(i, 0)], ok && i >= 0
	}
}

func readNumber(most float64) func(any) (float64, bool) {
	return func(value any) (float64, bool) {
		n, ok := value.(float64)
		return n, ok && n >= 0 && n <= most
	}
}

func quoted(options []string) string { return `"` + strings.Join(options, `", "`) + `"` }

func word(p *string) field { return scalar(p, "text in quotes", readWord) }

func words(p *[]string) field { return scalar(p, "a list of names in quotes", list(readWord)) }

func choice(p *string, options ...string) field {
	return scalar(p, "one of "+quoted(options), readChoice(options))
}

func choices(p *[]string, options ...string) field {
	return scalar(p, "a list out of "+quoted(options), list(readChoice(options)))
}

func color(p *string) field {
	return scalar(p, `a colour from 0 to 255, or one like "#ff8800"`, func(value any) (string, bool) {
		if index, ok := value.(float64); ok {
			value = strconv.FormatFloat(index, 'f', -1, 64)
		}
		s, ok := readWord(value)
		return strings.ToLower(s), ok && (s == "" || theme.IsColor(s))
	})
}

func separator(p *string) field {
	const widest = 8 // cells
	return scalar(p, "up to 8 characters in quotes", func(value any) (string, bool) {
		s, ok := value.(string)
		return s, ok && s == text.Clean(s) && text.Width(s) <= widest
	})
}

func number(p *float64, most float64) field {
	return scalar(p, "a number from 0 to "+strconv.Itoa(int(most)), readNumber(most))
}

func optional(p **float64) field {
	return scalar(p, "dollars per million tokens", func(value any) (*float64, bool) {
		n, ok := readNumber(1e6)(value)
		return &n, ok
	})
}

func flag(p *bool) field {
	return scalar(p, "true or false", func(value any) (bool, bool) {
		if on, ok := value.(bool); ok {
			return on, true
		}
		s, ok := readChoice([]string{"true", "false"})(value)
		return s == "true", ok
	})
}

func rising(p *[3]float64) field {
	return scalar(p, "three rising percentages", func(value any) ([3]float64, bool) {
		lines, ok := list(readNumber(100))(value)
		if !ok || len(lines) != 3 {
			return *p, false
		}
		return [3]float64(lines), slices.IsSorted(lines)
	})
}

func duration(p *time.Duration, least, most time.Duration) field {
	f := scalar(p, "a duration from "+quoted([]string{spell(least)})+" to "+quoted([]string{spell(most)}),
		func(value any) (time.Duration, bool) {
			s, _ := readWord(value)
			d, ok := text.ParseSpan(s)
			return d, ok && d >= least && d <= most
		})
	f.get = func() any { return spell(*p) }
	return f
}

// durationOrUnset is a duration from 0 on, or "" for unset.
func durationOrUnset(p *time.Duration, most time.Duration) field {
	f := duration(p, 0, most)
	return field{f.want + `, or ""`, func(value any) bool {
		if value == "" {
			*p = unset
		}
		return value == "" || f.set(value)
	}, func() any {
		if *p == unset {
			return ""
		}
		return f.get()
	}}
}

// spell writes a duration as people do: "5m" rather than "5m0s".
func spell(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}

func weekdays(off *[7]bool) field {
	name := func(day time.Weekday) string { return strings.ToLower(day.String()) }
	readDay := func(value any) (time.Weekday, bool) {
		s, _ := readWord(value)
		for day := range time.Weekday(7) {
			if len(s) >= 2 && strings.HasPrefix(name(day), strings.ToLower(s)) {
				return day, true
			}
		}
		return 0, false
	}
	f := scalar(off, `a list of days like "mon"`, func(value any) ([7]bool, bool) {
		days, ok := list(readDay)(value)
		var result [7]bool
		for day := range time.Weekday(7) {
			result[day] = !slices.Contains(days, day)
		}
		return result, ok && len(days) > 0
	})
	f.get = func() any {
		var days []string
		for i := range time.Weekday(7) {
			if day := (time.Monday + i) % 7; !off[day] {
				days = append(days, name(day)[:3])
			}
		}
		return days
	}
	return f
}

func hours(from, to *time.Duration) field {
	readClock := func(s string) (time.Duration, bool) {
		hour, minute, _ := strings.Cut(s, ":")
		d, err := time.ParseDuration(hour + "h0" + minute + "m")
		return d % (24 * time.Hour), err == nil && d >= 0 && d <= 24*time.Hour && len(minute) <= 2 && minute < "6"
	}
	return field{`a span like "09:00-18:00"`, func(value any) bool {
		s, _ := readWord(value)
		first, last, _ := strings.Cut(strings.NewReplacer(" ", "", "–", "-", ".", ":").Replace(s), "-")
		start, startOK := readClock(first)
		end, endOK := readClock(last)
		if startOK && endOK {
			*from, *to = start, end
		}
		return startOK && endOK
	}, func() any {
		clock := func(d time.Duration) string { return time.Time{}.Add(d).Format("15:04") }
		return clock(*from) + "-" + strings.Replace(clock(*to), "00:00", "24:00", 1)
	}}
}
