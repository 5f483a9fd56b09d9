package shell

import (
	"encoding/base64"
	"runtime"
)

// The user's earlier status line is an argument of ours, so that it lives in the
// settings file it came from, and nothing has to be read to learn that there is none.
const (
	aboveFlag = "--above"
	// PowerShell drops double quotes from a program's arguments, and Git Bash
	// rewrites paths in them, so on Windows the command is encoded.
	encodedFlag = "--above-base64"
)

// AboveFault opens the message of a fault of the earlier status line.
const AboveFault = "your own status line"

// AboveArgs returns the arguments of statusline that show a command's output above its rows.
func AboveArgs(command string) []string {
	switch {
	case command == "":
		return nil
	case runtime.GOOS == "windows":
		return []string{encodedFlag, base64.RawURLEncoding.EncodeToString([]byte(command))}
	}
	return []string{aboveFlag, command}
}

// Above takes apart what AboveArgs made. Other arguments are left in rest.
func Above(args []string) (command string, rest []string) {
	if len(args) >= 2 && args[0] == aboveFlag {
		return args[1], args[2:]
	}
	if len(args) >= 2 && args[0] == encodedFlag {
		if command, err := base64.RawURLEncoding.DecodeString(args[1]); err == nil {
			return string(command), args[2:]
		}
	}
	return "", args
}
