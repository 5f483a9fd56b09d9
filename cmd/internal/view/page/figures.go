package page

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/text"
)

// JSONVersion is that of the documents. Keys may be added, never changed.
const JSONVersion = 1

// WriteJSON writes a document.
func WriteJSON(out io.Writer, document any) error {
	encoder := json.NewEncoder(text.JSONWriter(out))
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// Figure returns a number as programs get it, or nil if it is not known. It
// drops the noise of floating point, and keeps the price of one token.
func Figure(value float64, known bool) *float64 {
	if !known {
		return nil
	}
	return new(math.Round(value*1e9) / 1e9)
}

// Stamp returns a time as programs get it, or nil for the zero time.
func Stamp(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(time.RFC3339))
}

// Date spells a time in now's zone, to the nearest minute, and with its year if that is not now's.
func Date(clock text.Clock, t, now time.Time) string {
	t = t.Round(time.Minute).In(now.Location())
	if t.Year() != now.Year() {
		return clock.Format(t, "Mon Jan 02 2006 15:04")
	}
	return clock.Format(t, "Mon Jan 02 15:04")
}

// Points spells a row's points: "22.4", "~81" where some are a guess, or "?".
func Points(r ledger.Row) string {
	switch points := r.AllPoints(); {
	case !r.HasAnyPoints():
		return "?"
	case r.Guessed == 0:
		return text.Points(points)
	default:
		return text.Guess(points)
	}
}

// Dollars spells a row's list price.
func Dollars(r ledger.Row) string {
	cents := int64(math.Round(r.Cost * 100))
	amount := fmt.Sprintf("$%s.%02d", Thousands(cents/100), cents%100)
	switch {
	case !r.HasCost():
		return "unpriced"
	case r.Unpriced > 0:
		return ">" + amount
	case cents == 0 && r.Cost > 0:
		return "<$0.01"
	}
	return amount
}

// Thousands spells a count with commas.
func Thousands(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", Thousands(n/1000), n%1000)
}

// Count spells a number with its noun: "1 request", "2,140 requests".
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Thousands(n) + " " + noun
}
