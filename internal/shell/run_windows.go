package shell

import (
	"context"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/glidepath/glidepath/internal/host"
)

func shellArgs(env host.Env, commandLine string) []string {
	if bash := gitBash(env); bash != "" {
		return []string{bash, "-c", commandLine}
	}
	return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", commandLine}
}

func command(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return cmd
}

// gitBash returns the path of Git Bash, or "". The bash on the PATH is often WSL's.
func gitBash(env host.Env) string {
	candidates := []string{env.Getenv("CLAUDE_CODE_GIT_BASH_PATH"), env.Getenv("ProgramFiles") + `\Git\bin\bash.exe`}
	if git, err := exec.LookPath("git"); err == nil {
		candidates = append(candidates, filepath.Join(git, `..\..\bin\bash.exe`))
	}
	for _, candidate := range candidates {
		if bash, err := exec.LookPath(candidate); err == nil {
			return bash
		}
	}
	return ""
}
