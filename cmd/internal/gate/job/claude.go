package job

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

const resumePrompt = "Go on with the task."

// The client's flags that take no value, and those that take every word up to the
// next flag. Any other takes one value at most.
const (
	switchFlags = "-p --print -c --continue --fork-session --verbose --bare --safe-mode --restricted --brief --ide --tmux " +
		"--chrome --no-chrome --bg --background --desktop --dangerously-skip-permissions --allow-dangerously-skip-permissions " +
		"--allow-account-switch --ax-screen-reader --disable-slash-commands --exclude-dynamic-system-prompt-sections " +
		"--forward-subagent-text --include-hook-events --include-partial-messages --no-session-persistence " +
		"--replay-user-messages --strict-mcp-config --debug-to-stderr --mcp-debug --init --maintenance"
	listFlags = "--add-dir --allowedTools --allowed-tools --disallowedTools --disallowed-tools --tools --betas --file --mcp-config"
	// sessionFlags choose the conversation, or make a place for a new one.
	sessionFlags = "-c --continue -r --resume --session-id --fork-session --from-pr -w --worktree --tmux"
)

func isOneOf(flags, flag string) bool { return slices.Contains(strings.Fields(flags), flag) }

// A clientArg is a flag of the claude command with its values, or the prompt.
type clientArg struct {
	// flag is "" for the prompt.
	flag, value string
	// words are as they were given.
	words []string
}

// clientArgs reads a command that starts Claude Code. isClient is false for any other command.
func clientArgs(command []string) (args []clientArg, isClient bool) {
	if name := filepath.Base(command[0]); !strings.EqualFold(strings.TrimSuffix(name, filepath.Ext(name)), "claude") {
		return nil, false
	}
	isFlag := func(word string) bool { return len(word) > 1 && word[0] == '-' }
	for rest := command[1:]; len(rest) > 0; {
		word, end := rest[0], 1
		flag, value, joined := strings.Cut(word, "=")
		switch {
		case word == "--":
			flag, end = "", len(rest)
		case !isFlag(word):
			flag = ""
		case len(word) > 2 && word[1] != '-' && strings.ContainsRune("cp", rune(word[1])): // short flags in a row, such as -cp
			flag, rest = word[:2], slices.Concat([]string{word[:2], "-" + word[2:]}, rest[1:])
		case isOneOf(switchFlags, flag), joined:
		case isOneOf(listFlags, flag):
			for end < len(rest) && !isFlag(rest[end]) {
				end++
			}
		// A value that is required can start with a hyphen, as a list in Markdown does.
		case len(rest) > 1 && (!isFlag(rest[1]) || strings.HasPrefix(rest[1], "- ")):
			value, end = rest[1], 2
		}
		args, rest = append(args, clientArg{flag, value, rest[:end]}), rest[end:]
	}
	return args, true
}

func hasFlag(args []clientArg, flags string) bool {
	return slices.ContainsFunc(args, func(a clientArg) bool { return isOneOf(flags, a.flag) })
}

// inConversation returns a claude command that goes on in a session, with its other flags as they were.
func inConversation(program string, args []clientArg, session string) []string {
	command := []string{program, "--resume", session}
	// A host that streams its messages in sends no prompt by any other way.
	needsPrompt := !slices.ContainsFunc(args, func(a clientArg) bool { return a.flag == "--input-format" && a.value == "stream-json" })
	if needsPrompt && !slices.ContainsFunc(args, func(a clientArg) bool { return a.flag == "" }) {
		command, needsPrompt = append(command, resumePrompt), false
	}
	inList := false
	for _, a := range args {
		switch {
		case a.flag != "" && !isOneOf(sessionFlags, a.flag):
			command, inList = append(command, a.words...), len(a.words) == 1 && !isOneOf(switchFlags, a.flag) || isOneOf(listFlags, a.flag)
		case a.flag != "" || !needsPrompt:
		case inList: // the flag before it would take the prompt as a value
			command, needsPrompt = slices.Insert(command, 3, resumePrompt), false
		default:
			command, needsPrompt = append(command, resumePrompt), false
		}
	}
	return command
}

// FlagAgainstPlugin returns the flag with which a command in dir would start the client
// without the plugin, or "". inProject is set for a plugin that is the project's and not the user's.
func FlagAgainstPlugin(command []string, dir string, inProject bool) string {
	source := "user"
	if inProject {
		source = "project"
	}
	args, _ := clientArgs(command)
	for _, a := range args {
		switch a.flag {
		case "--bare", "--safe-mode", "--restricted":
			return a.flag
		case "--setting-sources":
			if !slices.Contains(strings.Split(strings.ReplaceAll(a.value, " ", ""), ","), source) {
				return a.flag + " without " + source
			}
		case "--settings":
			settings := []byte(a.value)
			if path := a.value; !gjson.Valid(a.value) {
				if !filepath.IsAbs(path) {
					path = filepath.Join(dir, path)
				}
				settings, _ = host.ReadFile(path, 16<<20) // the client reports a file that it cannot read
			}
			switch parsed := gjson.ParseBytes(text.Decode(settings)); {
			case parsed.Get("disableAllHooks").Bool():
				return "disableAllHooks in " + a.flag
			case parsed.Get(`enabledPlugins.glidepath\@skills-dir`).Type == gjson.False:
				return "enabledPlugins in " + a.flag
			}
		}
	}
	return ""
}
