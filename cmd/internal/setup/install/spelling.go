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
	commandLines := []string{doc.get("statusLine", "command").Str}
	for _, h := range hooks() {
		for _, w := range p.wiring(doc, h.command) {
			commandLines = append(commandLines, w.commandLine)
		}
	}
	p.spelled = map[string]string{}
	for _, commandLine := range commandLines {
		if p.args(commandLine) == nil || filepath.IsAbs(shell.Split(commandLine)[0]) {
			continue
		}
		word, path := firstWord(commandLine), ProgramOf(env, commandLine)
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
func ProgramOf(env host.Env, commandLine string) string {
	word, path := firstWord(commandLine), shell.Split(commandLine)[0]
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
func firstWord(commandLine string) string {
	commandLine = strings.TrimSpace(commandLine)
	for i, c := range commandLine {
		if (c == ' ' || c == '\t') && commandLine[i-1] != '\\' && len(shell.Split(commandLine[:i])) == 1 {
			return commandLine[:i]
		}
	}
	return commandLine
}
