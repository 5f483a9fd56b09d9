package text

import (
	"strconv"
	"strings"
	"time"
)

// maxSpan is what a longer span is cut to, so that no sum of times overflows.
const maxSpan = 10_428 * 7 * 24 * time.Hour // 200 years

// ParseSpan reads a length of time as people type it and as Span writes it:
// "90m", "1H 30m", "1.5h", "3d20h", "2w". Only "0" needs no unit.
func ParseSpan(typed string) (time.Duration, bool) {
	const digits = "0123456789."
	units := [...]struct {
		names  string
		length time.Duration
	}{
		{" w week weeks ", 7 * 24 * time.Hour}, {" d day days ", 24 * time.Hour}, {" h hr hrs hour hours ", time.Hour},
		{" m min mins minute minutes ", time.Minute}, {" s sec secs second seconds ", time.Second},
		{" ms ", time.Millisecond}, {" us µs μs ", time.Microsecond}, {" ns ", time.Nanosecond},
	}
	rest := strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(typed), "")), "+")
	if rest == "" || rest == "0" {
		return 0, rest == "0"
	}
	var total float64
	for rest != "" {
		afterNumber := strings.TrimLeft(rest, digits)
		count, err := strconv.ParseFloat(rest[:len(rest)-len(afterNumber)], 64)
		end := strings.IndexAny(afterNumber+"0", digits)
		var length time.Duration
		for _, unit := range units {
			if strings.Contains(unit.names, " "+afterNumber[:end]+" ") {
				length = unit.length
			}
		}
		if err != nil || length == 0 {
			return 0, false
		}
		total, rest = total+count*float64(length), afterNumber[end:]
	}
	return time.Duration(min(total, float64(maxSpan))), true
}

// ParseTime reads a date with a time of day, such as "2026-12-25 08:00". One
// that names no time zone is in zone.
func ParseTime(typed string, zone *time.Location) (time.Time, bool) {
	value := strings.NewReplacer(" ", "T", "/", "-").Replace(strings.ToUpper(strings.Join(strings.Fields(typed), " ")))
	for _, layout := range [...]string{time.RFC3339, "2006-1-2T15:04Z07:00", "2006-1-2T15:04:05", "2006-1-2T15:04"} {
		if at, err := time.ParseInLocation(layout, value, zone); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}
