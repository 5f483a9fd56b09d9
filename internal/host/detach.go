package host

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Program returns the path of the full glidepath program: this one, or the one
// beside glidepath-hook. In a program that only imports glidepath it is an error.
func (e Env) Program() (string, error) {
	if !e.IsGlidepath {
		return "", errors.New("only glidepath itself can do this, not a program that imports it")
	}
	self, err := e.Executable()
	if err != nil {
		return "", err
	}
	dir, name := filepath.Split(self)
	return dir + strings.Replace(name, "glidepath-hook", "glidepath", 1), nil
}

// Detach starts glidepath with args and does not wait for it. The child holds
// none of this process's streams.
func (e Env) Detach(args ...string) error {
	_, err := e.Start(args...)
	return err
}

// Start is Detach for a caller that may want to wait. When the child has ended,
// the channel says whether it succeeded.
func (e Env) Start(args ...string) (succeeded <-chan bool, err error) {
	program, err := e.Program()
	if err != nil {
		return nil, err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	child, err := os.StartProcess(program, append([]string{program}, args...), &os.ProcAttr{
		Env: e.Environ(), Files: []*os.File{null, null, null}, Sys: detached(),
	})
	if err != nil {
		return nil, err
	}
	// A parent that lives on, like the dashboard, must not collect zombies.
	ended := make(chan bool, 1)
	go func() {
		state, err := child.Wait()
		ended <- err == nil && state.Success()
	}()
	return ended, nil
}
