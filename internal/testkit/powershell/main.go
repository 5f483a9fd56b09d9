// Command powershell stands in for Windows PowerShell under Wine, whose own runs
// nothing. It starts the one program that its last argument names.
//
// It splits that command line with glidepath's own code, so it cannot show that a real
// shell reads it in the same way.
package main

import (
	"fmt"
	"os"
	"os/exec"

	"github.com/glidepath/glidepath/internal/shell"
)

func main() {
	commandLine := os.Args[len(os.Args)-1]
	words := shell.Split(commandLine)
	if len(words) == 0 {
		fmt.Fprintf(os.Stderr, "the stand-in for PowerShell cannot run %q\n", commandLine)
		os.Exit(1)
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(cmd.ProcessState.ExitCode())
}
