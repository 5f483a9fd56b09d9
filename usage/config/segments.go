package config

import (
	"slices"
	"strings"
)

const segmentsKey = "statusline.segments"

// SegmentNames lists what a status line can show.
func SegmentNames() []string {
	return []string{
		"model", "effort", "session", "folder", "branch", "five_hour", "seven_day", "model_caps", "credits",
		"context", "today", "agents", "zone", "reset", "cost", "cache",
	}
}

// Segment returns the segment that a typed name stands for, if there is one.
// The labels "5h" and "week" are names too.
func Segment(typed string) (name string, known bool) {
	name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(typed)), "-", "_")
	switch name {
	case "5h":
		name = "five_hour"
	case "week":
		name = "seven_day"
	}
	return name, slices.Contains(SegmentNames(), name)
}

// BelowOwnLine returns the settings for rows that stand below the user's own
// status line. Unless the user chose the segments, they leave out the model,
// the folder and the branch, which that line is sure to show.
func (c Config) BelowOwnLine() Config {
	if !c.segmentsChosen {
		c.Segments = figureSegments()
	}
	return c
}

// figureSegments are the default segments from the first limit on.
func figureSegments() []string {
	standard := Default().Segments
	return standard[slices.Index(standard, "five_hour"):]
}

// segments takes any names, so that checkSegments can drop the unknown ones alone.
func segments(p *[]string) field {
	return scalar(p, "a list out of "+quoted(SegmentNames()), list(readWord))
}

func (c *Config) checkSegments(entries []entry) {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.key == segmentsKey })
	c.segmentsChosen = i >= 0
	if !c.segmentsChosen {
		if c.Layout == "line" {
			c.Segments = figureSegments() // a single row has no room for names
		}
		return
	}
	kept, unknown := []string{}, []string{}
	for _, typed := range c.Segments {
		if name, known := Segment(typed); known {
			kept = append(kept, name)
		} else {
			unknown = append(unknown, typed)
		}
	}
	c.Segments = kept
	if len(unknown) > 0 {
		c.addProblem(entries[i], segmentsKey+" has no segment "+quoted(unknown), "the segments are "+strings.Join(SegmentNames(), ", "))
	}
}
