package config

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestAFaultNeverTurnsPollingBackOn(t *testing.T) {
	for _, file := range []string{
		"[poll]\nenabled = false\n[gate]\nmode = ask", "[poll]\nenabled = false\nenabled = false", "[poll]\nenabled = False",
		`poll.enabled = "no"`, "poll.enabled = 0", "poll.enabled = 1", "poll.enabled = []", "poll.enabled = {}", "[poll.enabled]",
		"[poll]\nenable = false", "[poll]\nenbaled = false", "[poll]\ndisabled = true", "[poll]\non = false",
		"[pol]\nenabled = false", "[plol]\nenabled = false", "[pool]\nenabld = false", "[polling]\nenabled = false",
		"poll = false", "no_poll = true", "enabled = false", "[poll]\n[gate]\nenabled = false", "[hold]\npoll.enabled = false",
		"[prices.opus]\npoll.enabled = false", `poll = { interval = "9m", enable = false }`,
	} {
		c := Parse([]byte(file))
		if c.Poll.Enabled || len(c.Problems) != 1 || !strings.Contains(c.Problems[0].Hint, "polling is off") || c.WhyNoPolling() != c.Problems[0].String() {
			t.Errorf("%q: polling is %v, for %q; problems: %q", file, c.Poll.Enabled, c.WhyNoPolling(), c.Problems)
		}
	}
	for _, file := range []string{"hold.enabled = 0", "hold.enabld = false", "poll.intervl = '9m'", "poll.interval = 1", "poll.enabled = true\ngate.enabled = false"} {
		if c := Parse([]byte(file)); !c.Poll.Enabled || len(c.Problems) != 1 {
			t.Errorf("%q: polling is %v; problems: %q", file, c.Poll.Enabled, c.Problems)
		}
	}
}

func TestAFileThatCannotBeReadPollsNothing(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	if err := os.WriteFile(in("large"), []byte(strings.Repeat("#", maxFile+1)), 0o600); err != nil {
		t.Fatal(err)
	}
	paths := []string{dir, in("large")}
	// Windows lets only some users make links.
	if os.Symlink(in("unmounted"), in("link")) == nil && runtime.GOOS != "windows" {
		paths = append(paths, in("link"), in("link/config.toml"))
	}
	for _, path := range paths {
		if c := read(path); c.Poll.Enabled || len(c.Problems) != 1 {
			t.Errorf("%s: polling is %v; problems: %q", path, c.Poll.Enabled, c.Problems)
		}
	}
	if c := read(in("none/config.toml")); !c.Poll.Enabled || c.Problems != nil {
		t.Errorf("with no file, polling is %v; problems: %q", c.Poll.Enabled, c.Problems)
	}
}
