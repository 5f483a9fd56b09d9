package line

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

// Users' settings hold both spellings, so both must be read for good.
func TestAbove(t *testing.T) {
	const command = `jq -r ".a" ~/50%`
	for _, args := range [][]string{AboveArgs(command), {"--above", command}, {"--above-base64", "anEgLXIgIi5hIiB-LzUwJQ"}} {
		if got, rest := Above(args); got != command || len(rest) != 0 {
			t.Errorf("%q: got %q and %q", args, got, rest)
		}
	}
}
