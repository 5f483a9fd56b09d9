// Package pace judges use against time. It is pure arithmetic: use is in
// percent, and the part of a window that is gone or left is a share from 0 to 1.
//
// The idea is the cushion, (100 − used) / √(share of the window left). Use comes
// in bursts, so a short stretch needs more than its even share of the budget:
// hence the square root.
package pace

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Zone says how tight a budget is. A greater zone is tighter.
type Zone int

// The zones. Unknown is that of no reading.
const (
	Unknown Zone = iota
	Green
	Yellow
	Orange
	Red
)

var zoneNames = [...]string{"unknown", "green", "yellow", "orange", "red"}

func (z Zone) String() string { return zoneNames[z] }

// MarshalText returns the zone's name in lower case.
func (z Zone) MarshalText() ([]byte, error) { return []byte(z.String()), nil }

// UnmarshalText reads a zone's name in any letter case.
func (z *Zone) UnmarshalText(name []byte) error {
	i := slices.Index(zoneNames[:], strings.ToLower(string(name)))
	if i < 0 {
		return fmt.Errorf("zone is %q, want green, yellow, orange or red", name)
	}
	*z = Zone(i)
	return nil
}

// Cushion returns the budget that is left, weighed by the time it must last.
func Cushion(used, left float64) float64 {
	if used >= 100 {
		return 0
	}
	return (100 - used) / math.Sqrt(left)
}

// Lines are where the zones of one limit begin: below these cushions or, if
// Fixed, from these shares of use whatever the time. By cushions, use that is
// no faster than the clock is yellow where it would be orange.
type Lines struct {
	Fixed               bool
	Yellow, Orange, Red float64
}

// Zone returns the zone of a figure. A spent limit is red under any lines.
func (l Lines) Zone(used, left float64) Zone {
	if used >= 100 {
		return Red
	}
	const noise = 1e-9 // of floating point, which must not tip a figure on a line
	for zone := Red; zone > Green; zone-- {
		start := l.Start(zone, left)
		if used > start+noise || l.Fixed && used >= start-noise {
			return zone
		}
	}
	return Green
}

// Start returns the use at which a zone begins, with that share of the window left.
func (l Lines) Start(zone Zone, left float64) float64 {
	if zone <= Green {
		return 0
	}
	line := [...]float64{Yellow: l.Yellow, Orange: l.Orange, Red: l.Red}[zone]
	if l.Fixed {
		return line
	}
	start := 100 - line*math.Sqrt(left)
	if zone == Orange {
		// By the cushion alone, an even pace would be orange for the last quarter of every window.
		return min(max(start, 100*(1-left)), l.Start(Red, left))
	}
	return start
}
