// Package userfile reads and replaces files that belong to the user, such as Claude
// Code's settings. A file keeps its mode and its encoding, and a link to it stays a link.
package userfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

// MaxSize is the size in bytes of the largest file that is read.
const MaxSize = 4 << 20

// A File is one of the user's, as it was read. It need not exist.
type File struct {
	Path string
	// Target is where Path leads. Dotfile managers link these files, and a
	// rename would replace the link.
	Target string
	Exists bool
	mode   fs.FileMode
	Raw    []byte
	Text   string
}

// Read reads the file at a path.
func Read(path string) (File, error) {
	f := File{Path: path, Target: path, mode: Private}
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
	f.Raw, err = io.ReadAll(io.LimitReader(in, MaxSize+1))
	if err != nil {
		return f, err
	} else if len(f.Raw) > MaxSize {
		return f, fmt.Errorf("%s is over 4 MB", path)
	}
	info, err := in.Stat()
	if err != nil {
		return f, err
	}
	f.Exists, f.mode, f.Text = true, info.Mode(), string(text.Decode(f.Raw))
	f.Target, err = filepath.EvalSymlinks(path)
	return f, err
}

// Write replaces the file's text, and keeps its mode and byte order mark.
func (f File) Write(contents string) error {
	form := encoding.Nop
	for mark, marked := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(f.Raw, []byte(mark)) {
			form = marked
		}
	}
	encoded, err := form.NewEncoder().String(contents)
	if err == nil {
		err = Replace(f.Target, []byte(encoded), f.mode)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", f.Target, err)
	}
	return nil
}
