package install

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/glidepath/glidepath/cmd/internal/setup/userfile"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
)

// readSettings reads one of the client's settings files.
func readSettings(path string) (userfile.File, *document, error) {
	f, err := userfile.Read(path)
	if err != nil {
		return f, nil, err
	}
	doc, err := parse(path, f.Text)
	return f, doc, host.Hint(err, mendHint)
}

const (
	mendHint  = "mend that line and try again; nothing was changed"
	stateHint = "the way back is kept in the state folder: make that writable, or set XDG_STATE_HOME"
)

// backUp copies a file into the state folder, and returns the copy's path.
// Beside a project's file, a copy of its secrets could end up in a commit.
func backUp(env host.Env, f userfile.File) (string, error) {
	if !f.Exists {
		return "", nil
	}
	path := filepath.Join(state.In(env).Backups(), env.Now().Format("2006-01-02-")+backupName(f))
	if err := userfile.Replace(path, f.Raw, userfile.Private); err != nil {
		return "", host.Hint(fmt.Errorf("cannot keep a backup of %s: %w", f.Path, err), stateHint)
	}
	return path, nil
}

// backupName follows the date in the name of the file's backup.
func backupName(f userfile.File) string {
	return state.Hash(f.Path + string(f.Raw))[8:] + "-" + filepath.Base(f.Path)
}

// write replaces a file's text.
func write(f userfile.File, contents string) error {
	return host.Hint(f.Write(contents), "`--dry-run` shows the change, to make by hand")
}

// diff shows what writing contents would change.
func diff(f userfile.File, contents string) string {
	var b strings.Builder
	for row := range strings.Lines(udiff.Unified(f.Path, f.Path, f.Text, contents)) {
		cells := strings.Split(strings.TrimSuffix(row, "\n"), "\t")
		for i, cell := range cells {
			cells[i] = text.Clean(cell)
		}
		fmt.Fprintln(&b, strings.Join(cells, "\t"))
	}
	return b.String()
}
