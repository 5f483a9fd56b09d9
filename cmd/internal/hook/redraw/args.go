package redraw

import (
	"errors"
	"fmt"
	"strings"

	"github.com/glidepath/glidepath/internal/segment"
	"github.com/glidepath/glidepath/internal/shell"
)

type options struct {
	// above is the user's earlier status line.
	above string
	// embedded is set by --segments, which asks for one row of those alone.
	embedded bool
	segments []string
}

// parseArgs takes what it can. The error names the rest, which is left out.
func parseArgs(args []string) (opts options, err error) {
	for len(args) > 0 {
		if command, rest := shell.Above(args); len(rest) < len(args) {
			opts.above, args = command, rest
			continue
		}
		flag, names, joined := strings.Cut(args[0], "=")
		switch {
		case flag != "--segments":
			err = errors.Join(err, fmt.Errorf("unknown argument %q", args[0]))
		case joined:
			err = errors.Join(err, opts.addSegments(names))
		case len(args) > 1:
			args = args[1:]
			err = errors.Join(err, opts.addSegments(args[0]))
		default:
			err = errors.Join(err, opts.addSegments(""))
		}
		args = args[1:]
	}
	return opts, err
}

func (o *options) addSegments(names string) error {
	o.embedded = true
	var unknown []string
	typed := strings.FieldsFunc(names, func(r rune) bool { return r == ',' || r == ' ' })
	for _, word := range typed {
		if name, known := segment.Find(word); known {
			o.segments = append(o.segments, name)
		} else {
			unknown = append(unknown, word)
		}
	}
	if len(typed) > 0 && len(unknown) == 0 {
		return nil
	}
	return fmt.Errorf("no segment %q; --segments takes %s", strings.Join(unknown, ","), strings.Join(segment.Names(), ", "))
}
