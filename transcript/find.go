package transcript

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// File is a transcript on disk.
type File struct {
	Path    string
	Size    int64
	ModTime time.Time
	// Cursor is where Scan starts. Find leaves it zero, which is the beginning.
	Cursor Cursor
}

// Find lists the transcripts under a Claude Code config folder, those of
// sub-agents and workflows included. The error names what could not be listed,
// and the rest is still returned.
func Find(configDir string) ([]File, error) { return FindUnder(filepath.Join(configDir, "projects")) }

// FindUnder is Find for one part of the client's projects folder, or for one transcript.
func FindUnder(path string) ([]File, error) {
	var f finder
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		f.walkAtOnce(path)
	} else {
		f.look(path, isTranscript(filepath.Base(path)))
	}
	followed := map[string]bool{} // the targets of links, which can form a loop
	for len(f.links) > 0 {
		link := f.links[0]
		f.links = f.links[1:]
		if target, err := filepath.EvalSymlinks(link); err == nil && !followed[target] {
			followed[target] = true
			f.walk(link)
		}
	}
	return f.files, errors.Join(f.errs...)
}

// isTranscript reports whether a file's name is a transcript's. The logs of a
// workflow and of the desktop app repeat requests in another form.
func isTranscript(name string) bool {
	return strings.HasSuffix(name, ".jsonl") && name != "journal.jsonl" && name != "audit.jsonl"
}

type finder struct {
	files []File
	links []string // to folders, which are walked last
	errs  []error
}

// walkAtOnce is walk, with the folder's entries shared among the cores.
func (f *finder) walkAtOnce(dir string) {
	entries, err := os.ReadDir(dir)
	f.note(err)
	parts := make([]finder, len(entries))
	share(len(entries), func(tasks iter.Seq[int]) {
		for i := range tasks {
			parts[i].enter(dir, entries[i])
		}
	})
	for _, part := range parts {
		f.files, f.links, f.errs = append(f.files, part.files...), append(f.links, part.links...), append(f.errs, part.errs...)
	}
}

func (f *finder) walk(dir string) {
	entries, err := os.ReadDir(dir)
	f.note(err)
	for _, entry := range entries {
		f.enter(dir, entry)
	}
}

func (f *finder) enter(dir string, entry fs.DirEntry) {
	switch wanted := isTranscript(entry.Name()); {
	case entry.IsDir():
		f.walk(filepath.Join(dir, entry.Name()))
	case wanted, !entry.Type().IsRegular():
		f.look(filepath.Join(dir, entry.Name()), wanted)
	}
}

// look takes a transcript, or a link to a folder.
func (f *finder) look(path string, wanted bool) {
	switch info, err := os.Stat(path); {
	case err != nil:
		f.note(err)
	case info.IsDir():
		f.links = append(f.links, path)
	case wanted && info.Mode().IsRegular():
		f.files = append(f.files, File{Path: path, Size: info.Size(), ModTime: info.ModTime()})
	}
}

// note keeps an error, except that of a file which the client has just cleaned up.
func (f *finder) note(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.errs = append(f.errs, err)
	}
}
