package config

import (
	"slices"
	"strings"

	"github.com/glidepath/glidepath/internal/segment"
)

const segmentsKey = "statusline.segments"

// BelowOwnStatusLine returns the settings for rows that stand below the user's own
// status line. Unless the user chose the segments, they leave out the model,
// the folder and the branch, which that status line is sure to show.
func (c Config) BelowOwnStatusLine() Config {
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
	return scalar(p, "a list out of "+quoted(segment.Names()), list(readWord))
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
		if name, known := segment.Find(typed); known {
			kept = append(kept, name)
		} else {
			unknown = append(unknown, typed)
		}
	}
	c.Segments = kept
	if len(unknown) > 0 {
		c.addProblem(entries[i], segmentsKey+" has no segment "+quoted(unknown), "the segments are "+strings.Join(segment.Names(), ", "))
	}
}
