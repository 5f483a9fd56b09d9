package shell

import "testing"

// Users' settings hold both spellings, so both must be read for good.
func TestAbove(t *testing.T) {
	const command = `jq -r ".a" ~/50%`
	for _, args := range [][]string{AboveArgs(command), {"--above", command}, {"--above-base64", "anEgLXIgIi5hIiB-LzUwJQ"}} {
		if got, rest := Above(args); got != command || len(rest) != 0 {
			t.Errorf("%q: got %q and %q", args, got, rest)
		}
	}
}
