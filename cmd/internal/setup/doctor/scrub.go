package doctor

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

// scrubber returns a function that takes what is personal or secret out of a
// path or a message. account names the account's folder.
func scrubber(env host.Env, account string) func(string) string {
	type rule struct {
		pattern *regexp.Regexp
		with    string
	}
	var rules []rule
	add := func(pattern, with string) { rules = append(rules, rule{regexp.MustCompile(pattern), with}) }
	// word replaces a text wherever it is not part of a longer name.
	word := func(s, with string) {
		if len(s) > 1 {
			// It runs twice, since two matches can share the character between them.
			pattern := `(?i)(^|[^\pL\pN<])` + regexp.QuoteMeta(text.Clean(s)) + `($|[^\pL\pN])`
			add(pattern, "${1}"+with+"${2}")
			add(pattern, "${1}"+with+"${2}")
		}
	}

	add(`sk-ant-[\w-]+`, "<token>")
	add(`://[^/\s]+@`, "://<login>@")
	add(`[\w.+-]+@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}`, "<e-mail>")
	add(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`, "<id>")
	// The client names a project's transcripts after its path.
	add(`(projects[/\\])[^/\\]+([/\\])`, "${1}<project>${2}")
	word(account, "<account>")
	home, _ := filepath.EvalSymlinks(env.Home())
	for _, path := range []string{home, env.Home(), filepath.ToSlash(env.Home())} {
		word(strings.TrimRight(path, `/\`), "~")
	}
	names := []string{env.Getenv("USER"), env.Getenv("USERNAME"), env.Getenv("LOGNAME"), filepath.Base(env.Home())}
	for _, name := range slices.Compact(names) {
		word(name, "<user>")
	}
	return func(s string) string {
		s = text.Clean(s)
		for _, r := range rules {
			s = r.pattern.ReplaceAllString(s, r.with)
		}
		return s
	}
}
