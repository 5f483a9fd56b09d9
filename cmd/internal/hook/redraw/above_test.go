package redraw

import (
	"strings"
	"testing"
)

func TestContain(t *testing.T) {
	for output, want := range map[string]string{
		"":                             "",
		"\n\t\n":                       "",
		"one\r\n\r\ntwo":               "one\ntwo\n",
		"\x1b[41mred\n":                "\x1b[41mred\x1b[0m\n",
		"\x1b]8;;https://a.test\alink": "\x1b]8;;https://a.test\alink\x1b]8;;\a\x1b[0m\n",
		strings.Repeat("row\n", 50):    strings.Repeat("row\n", aboveRows),
	} {
		if got := contain(output); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}
