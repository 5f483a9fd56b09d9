// Package shell writes, reads and runs command lines as Claude Code does: with
// /bin/sh, and on Windows with Git Bash or, where that is missing, PowerShell.
package shell

import (
	"strings"
	"unicode"
)

// Join returns a command line that starts a program by its full path. For a
// Windows path, it means the same to Git Bash and to PowerShell.
func Join(program string, args ...string) string {
	root := ""
	if strings.HasPrefix(program, `\\`) || strings.Index(program, `:\`) == 1 {
		// Bash eats backslashes. PowerShell takes a command line that starts with a quote
		// for a string to print, so the quote comes after the drive.
		program = strings.ReplaceAll(program, `\`, "/")
		end := strings.Index(program, "/") + 1
		root, program = program[:end], program[end:]
	}
	words := []string{root + quote(program)}
	for _, arg := range args {
		words = append(words, quote(arg))
	}
	return strings.Join(words, " ")
}

func quote(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}

// Split returns the words of a command line that starts one program. For a pipeline, a
// list or anything else that takes a shell to understand, it returns nil.
// Variables and "~" stay as they are written.
func Split(commandLine string) []string {
	var (
		words  []string
		word   []byte
		quote  byte
		inWord bool
	)
	commandLine = strings.TrimSpace(commandLine) + " "
	for i := 0; i < len(commandLine); i++ {
		switch c := commandLine[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case quote == '\'':
			word = append(word, c)
		case c == '\\' && strings.IndexByte(` "'\`, commandLine[i+1]) >= 0: // any other is part of a Windows path
			i++
			word, inWord = append(word, commandLine[i]), true
		case quote != 0:
			word = append(word, c)
		case c == '\'', c == '"':
			quote, inWord = c, true
		case strings.IndexByte("|&;<>()`\n", c) >= 0:
			return nil
		case c != ' ' && c != '\t':
			word, inWord = append(word, c), true
		case inWord:
			words, word, inWord = append(words, string(word)), nil, false
		}
	}
	if inWord { // a quote was left open
		return nil
	}
	return words
}
