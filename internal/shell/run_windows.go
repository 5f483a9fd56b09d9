package shell

import (
	"context"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/glidepath/glidepath/internal/host"
)

func command(ctx context.Context, env host.Env, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "powershell", "-NoProfile", "-NonInteractive", "-Command", line)
	if bash := gitBash(env); bash != "" {
		cmd = exec.CommandContext(ctx, bash, "-c", line)
	}
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return cmd
}

// gitBash returns the path of Git Bash, or "". The bash on the PATH is often WSL's.
func gitBash(env host.Env) string {
	places := []string{env.Getenv("CLAUDE_CODE_GIT_BASH_PATH"), env.Getenv("ProgramFiles") + `\Git\bin\bash.exe`}
	if git, err := exec.LookPath("git"); err == nil {
		places = append(places, filepath.Join(git, `..\..\bin\bash.exe`))
	}
	for _, place := range places {
		if bash, err := exec.LookPath(place); err == nil {
			return bash
		}
	}
	return ""
}
