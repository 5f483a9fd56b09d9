package machines

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

const extension = ".jsonl.gz"

// A folder is the shared folder. Through its os.Root, no name and no link leads out of it.
type folder struct{ root *os.Root }

// An entry is a file in the folder.
type entry struct {
	// name is the slash-separated path within the folder.
	name string
	// stamp changes when the file does.
	stamp string
	// unusable says why the file is not even opened, or is nil.
	unusable error
}

var errNotAFile = errors.New("it is a link, or otherwise not a plain file")

func newEntry(name string, info fs.FileInfo) entry {
	e := entry{name: name, stamp: fmt.Sprint(info.Size(), info.ModTime().UnixNano())}
	if !info.Mode().IsRegular() {
		e.unusable = errNotAFile
	} else if info.Size() > maxSize {
		e.unusable = errTooLarge
	}
	return e
}

// list returns the files at the top and one level down, in order of name. Sync
// programs rename a conflict copy in many ways, so any name with ".jsonl" in it
// counts. They hide the files that they are still writing, and those do not.
func (f folder) list(dir string) ([]entry, error) {
	found, err := fs.ReadDir(f.root.FS(), dir)
	var entries []entry
	for _, item := range found {
		switch name := path.Join(dir, item.Name()); {
		case strings.HasPrefix(item.Name(), "."), strings.HasPrefix(item.Name(), "~"), item.Name() == "lost+found":
		case dir == "." && item.IsDir():
			inside, err := f.list(name)
			entries = append(entries, inside...)
			if err != nil {
				entries = append(entries, entry{name: name, unusable: unreadable(err)})
			}
		case strings.Contains(item.Name(), ".jsonl"), dir == "." && item.Type() == fs.ModeSymlink:
			if info, err := item.Info(); err == nil {
				entries = append(entries, newEntry(name, info))
			}
		}
	}
	return entries, err
}

func unreadable(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("it cannot be read: %w", err)
}

func (f folder) read(e entry) (File, error) {
	if e.unusable != nil {
		return File{}, e.unusable
	}
	file, err := f.root.Open(e.name)
	if err != nil {
		return File{}, unreadable(err)
	}
	defer file.Close()
	return decode(file)
}

// write replaces a file by a rename, so that no reader here sees half of it. The
// umask decides who may read it, because a team's machines have different users.
func (f folder) write(name string, contents File) (entry, error) {
	if err := f.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return entry{}, err
	}
	temporary := path.Join(path.Dir(name), ".tmp-"+rand.Text())
	file, err := f.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return entry{}, err
	}
	buffered := bufio.NewWriter(file)
	err = errors.Join(contents.Encode(buffered), buffered.Flush(), file.Close())
	// The stamp is taken before the rename, so that it cannot be that of a clone's file.
	info, statErr := f.root.Lstat(temporary)
	err = errors.Join(err, statErr)
	if err == nil {
		err = f.root.Rename(temporary, name)
	}
	if err != nil {
		_ = f.root.Remove(temporary)
		return entry{}, err
	}
	return newEntry(name, info), nil
}

// sweep removes the temporary files that killed passes left in a machine's folder.
func (f folder) sweep(env host.Env, machine string) error {
	return state.Sweep(env, filepath.Join(f.root.Name(), machine))
}
