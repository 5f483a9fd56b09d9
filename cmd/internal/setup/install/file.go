package install

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
)

const maxFile = 4 << 20 // bytes

// A file is one of the user's, as it was read. It need not exist.
type file struct {
	path string
	// target is where path leads. Dotfile managers link these files, and a
	// rename would replace the link.
	target string
	exists bool
	mode   fs.FileMode
	raw    []byte
	text   string
}

func readFile(path string) (file, error) {
	f := file{path: path, target: path, mode: private}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	in, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, host.Hint(fmt.Errorf("%s is a link to a file that is missing", path), "make that file, or remove the link")
	} else if err != nil {
		return f, err
	}
	defer in.Close()
	f.raw, err = io.ReadAll(io.LimitReader(in, maxFile+1))
	if err != nil {
		return f, err
	} else if len(f.raw) > maxFile {
		return f, fmt.Errorf("%s is over 4 MB", path)
	}
	info, err := in.Stat()
	if err != nil {
		return f, err
	}
	f.exists, f.mode, f.text = true, info.Mode(), string(text.Decode(f.raw))
	f.target, err = filepath.EvalSymlinks(path)
	return f, err
}

// readSettings reads one of the client's settings files.
func readSettings(path string) (file, *document, error) {
	f, err := readFile(path)
	if err != nil {
		return f, nil, err
	}
	doc, err := parse(path, f.text)
	return f, doc, host.Hint(err, mendHint)
}

const (
	mendHint  = "mend that line and try again; nothing was changed"
	stateHint = "the way back is kept in the state folder: make that writable, or set XDG_STATE_HOME"
)

// backUp copies the file into the state folder, and returns the copy's path.
// Beside a project's file, a copy of its secrets could end up in a commit.
func (f file) backUp(env host.Env) (string, error) {
	if !f.exists {
		return "", nil
	}
	path := filepath.Join(state.In(env).Backups(), env.Now().Format("2006-01-02-")+f.backupName())
	if err := replace(path, f.raw, private); err != nil {
		return "", host.Hint(fmt.Errorf("cannot keep a backup of %s: %w", f.path, err), stateHint)
	}
	return path, nil
}

// backupName follows the date in the name of the file's backup.
func (f file) backupName() string {
	return state.Hash(f.path + string(f.raw))[8:] + "-" + filepath.Base(f.path)
}

// write replaces the file's text, and keeps its mode and byte order mark.
func (f file) write(contents string) error {
	form := encoding.Nop
	for mark, marked := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(f.raw, []byte(mark)) {
			form = marked
		}
	}
	encoded, err := form.NewEncoder().String(contents)
	if err == nil {
		err = replace(f.target, []byte(encoded), f.mode)
	}
	if err != nil {
		return host.Hint(fmt.Errorf("cannot write %s: %w", f.target, err), "`--dry-run` shows the change, to make by hand")
	}
	return nil
}

// diff shows what write would change.
func (f file) diff(contents string) string {
	var b strings.Builder
	for row := range strings.Lines(udiff.Unified(f.path, f.path, f.text, contents)) {
		cells := strings.Split(strings.TrimSuffix(row, "\n"), "\t")
		for i, cell := range cells {
			cells[i] = text.Clean(cell)
		}
		fmt.Fprintln(&b, strings.Join(cells, "\t"))
	}
	return b.String()
}
