//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// The program is alone in a folder with an awkward name, which is not on the PATH.
func TestMainUseWithoutTheHookProgram(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	dir := l.Path("my tools (it's new)")
	l.Run("install", "-D", "-t", dir, l.Bin+"/glidepath")
	l.Setenv("PATH", strings.TrimPrefix(l.Getenv("PATH"), l.Bin+":"))
	l.Run(dir+"/glidepath", "install")
	doMainUse(t, l)
}
