package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Percent spells a share in whole points: "80%".
func Percent(share float64) string { return strconv.Itoa(Whole(share)) + "%" }

// Whole rounds a share to whole points, but never up to 100, which would say
// that nothing is left.
func Whole(share float64) int {
	const roundingError = 1e-6
	if share >= 99 && share < 100-roundingError {
		return 99
	}
	return int(math.Round(share))
}

// Points spells an estimate in points of a limit: "22.4", "<0.1".
func Points(n float64) string {
	if n > 0 && n < 0.05 {
		return "<0.1"
	}
	return strconv.FormatFloat(n, 'f', 1, 64)
}

// Guess spells points that are partly a guess: "~81", "~3.2".
func Guess(n float64) string {
	switch {
	case n < 0.05:
		return Points(n)
	case n < 9.95:
		return "~" + Points(n)
	}
	return "~" + strconv.FormatFloat(n, 'f', 0, 64)
}

// Span spells a duration in its two largest units: "58m", "2h00m", "3d19h".
func Span(d time.Duration) string {
	minutes := int(d.Abs().Round(time.Minute) / time.Minute)
	switch {
	case minutes == 0:
		return "<1m"
	case minutes < 60:
		return strconv.Itoa(minutes) + "m"
	case minutes < 24*60:
		return fmt.Sprintf("%dh%02dm", minutes/60, minutes%60)
	}
	return fmt.Sprintf("%dd%02dh", minutes/(24*60), minutes/60%24)
}

// Tokens spells a count in three figures or so: "950", "124k", "1.2M".
func Tokens(n int64) string {
	switch count := float64(n); {
	case count < 1e3:
		return strconv.FormatInt(n, 10)
	case count < 999_500:
		return fmt.Sprintf("%.0fk", math.Round(count/1e3))
	case count < 999_950_000:
		return fmt.Sprintf("%.1fM", count/1e6)
	default:
		return fmt.Sprintf("%.1fB", count/1e9)
	}
}

// Count spells a number with its noun: "1 agent", "3 agents".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Capital returns s, which begins with an ASCII letter, with that letter in upper case.
func Capital(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
