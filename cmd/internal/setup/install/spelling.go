package install

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
)

// Settings that several machines share cannot hold a full path. They name the
// program through $HOME, "~" or the PATH, and install keeps to that spelling.

// asSpelledIn returns the program under the name that a document has for it, if
// that leaves it to the shell to find this very program.
func (p program) asSpelledIn(env host.Env, doc *document) program {
	lines := []string{doc.get("statusLine", "command").Str}
	for _, h := range hooks(p.withMod) {
		for _, w := range p.wiring(doc, h.command) {
			lines = append(lines, w.line)
		}
	}
	p.spelled = map[string]string{}
	for _, line := range lines {
		if p.args(line) == nil || filepath.IsAbs(shell.Split(line)[0]) {
			continue
		}
		word, path := firstWord(line), ProgramOf(env, line)
		switch at := strings.LastIndex(word, "glidepath-hook"); {
		case at >= 0 && sameFile(path, p.quick):
			p.spelled[p.quick], p.spelled[p.full] = word, word[:at]+"glidepath"+word[at+len("glidepath-hook"):]
			return p
		case sameFile(path, p.full): // unless a later entry names it, the other machines may lack glidepath-hook
			p.spelled[p.quick], p.spelled[p.full] = word, word
		}
	}
	return p
}

// ProgramOf returns the file that a shell would start for one of glidepath's command lines.
func ProgramOf(env host.Env, line string) string {
	word, path := firstWord(line), shell.Split(line)[0]
	if strings.HasPrefix(word, "~/") {
		path = env.Home() + path[1:]
	}
	if before, _, found := strings.Cut(word, "$"); found && !strings.Contains(before, "'") {
		path = os.Expand(path, func(name string) string {
			if name == "HOME" { // Git Bash and PowerShell set it themselves
				return env.Home()
			}
			return env.Getenv(strings.TrimPrefix(name, "env:"))
		})
	}
	if found := lookPath(env, path); !strings.ContainsAny(path, `/\`) && found != "" {
		return found
	}
	return path
}

// firstWord returns the program of a command line as it is written, with its quotes.
func firstWord(line string) string {
	line = strings.TrimSpace(line)
	for i, c := range line {
		if (c == ' ' || c == '\t') && line[i-1] != '\\' && len(shell.Split(line[:i])) == 1 {
			return line[:i]
		}
	}
	return line
}
