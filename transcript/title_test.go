package transcript

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestTitle(t *testing.T) {
	made := func(title string) string { return `{"type":"ai-title","aiTitle":"` + title + `"}` + "\n" }
	given := func(title string) string { return `{"type":"custom-title","customTitle":"` + title + `"}` + "\r\n" }
	long := toolResult(8 << 20)
	for name, c := range map[string]struct{ content, want string }{
		"none":                    {assistant("m1", 1, 1, 1, 1), ""},
		"the latest made":         {made("one") + made(`caf\u00e9`), "café"},
		"a given one wins":        {given("mine") + long + made("theirs"), "mine"},
		"a given one was removed": {given("mine") + made("theirs") + given(""), "theirs"},
		"at the end":              {made("old") + long + made("new"), "new"},
		"half written":            {made("old") + made("new")[:33], "old"},
		"an old client's":         {`{"type":"summary","summary":"Fix the login"}`, "Fix the login"},
		"quoted by a tool":        {`{"type":"user","message":` + given("quoted") + "}\n", ""},
		"too long":                {made(strings.Repeat("é", 1000)), strings.Repeat("é", maxTitle)},
	} {
		path := write(t, filepath.Join(t.TempDir(), "s.jsonl"), c.content)
		var got string
		var err error
		if used := allocated(func() { got, err = Title(path) }); got != c.want || err != nil || used > 64<<10 {
			t.Errorf("%s: got %q, %v in %d bytes; want %q", name, got, err, used, c.want)
		}
	}
}

func TestATitleInItsOwnFileWins(t *testing.T) {
	stem := filepath.Join(t.TempDir(), "s")
	write(t, filepath.Join(stem, "custom-title.json"), `{"customTitle":"mine","by":"user"}`)
	if got, err := Title(write(t, stem+".jsonl", `{"type":"ai-title","aiTitle":"theirs"}`)); got != "mine" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestLocate(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "history.jsonl"), "{}")
	write(t, filepath.Join(dir, "projects", "a", "other.jsonl"), "{}")
	path := write(t, filepath.Join(dir, "projects", "b", "s1.jsonl"), "{}")
	for session, want := range map[string]string{"s1": path, "s2": "", "../../history": ""} {
		if got := Locate(dir, session); got != want {
			t.Errorf("%s: got %q, want %q", session, got, want)
		}
	}
}
