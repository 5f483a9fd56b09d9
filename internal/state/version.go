package state

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
)

// NewerError says that a newer glidepath wrote a file. Nothing in this package
// replaces, appends to, trims or removes such a file.
type NewerError struct {
	File
	// Found is the version in the file.
	Found int
}

func (e NewerError) Error() string {
	return fmt.Sprintf("%s was written by a newer glidepath: its format is version %d, and this one knows %d", e.Path, e.Found, e.Version)
}

// IsNewer reports whether err is or wraps a NewerError.
func IsNewer(err error) bool {
	_, newer := errors.AsType[NewerError](err)
	return newer
}

// checkVersion returns a NewerError if any object in data is of a newer version than file's.
func checkVersion(file File, data []byte) (err error) {
	var unproven float64
	gjson.ForEachLine(string(data), func(object gjson.Result) bool {
		if found := object.Get("v"); found.Type == gjson.Number && found.Num > float64(file.Version) {
			// One such row that fails its checksum is damage. Two that agree are a format with another checksum.
			if found.Num == unproven || !failsSum([]byte(object.Raw)) {
				err = NewerError{file, int(found.Int())}
			}
			unproven = found.Num
		}
		return err == nil
	})
	return err
}

// mayChange returns an error for a file that must be left alone: one of a newer
// version, or one that cannot be read and so might be.
func mayChange(file File) error {
	const enough = 64 << 10 // glidepath writes the version first
	data, err := host.ReadFile(file.Path, enough)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return checkVersion(file, data)
}

// fileAt returns the file at a path in the state folder, with its format's version.
func (r Root) fileAt(path string) File {
	relative, _ := filepath.Rel(string(r), path)
	for _, format := range formats() {
		if matched, _ := filepath.Match(filepath.FromSlash(format.Pattern), relative); matched {
			return format.At(path)
		}
	}
	return original.At(path)
}

// Newer lists the JSON files and logs in the state folder that a newer
// glidepath wrote. It reads all of each, so it is not for the hot path.
func (r Root) Newer() []NewerError {
	var found []NewerError
	// The walk goes on past a folder that cannot be read, which has no file to report.
	_ = filepath.WalkDir(string(r)+string(filepath.Separator), func(path string, _ fs.DirEntry, _ error) error {
		if path == r.Backups() { // copies of the user's settings, which are not in our format
			return fs.SkipDir
		}
		if extension := filepath.Ext(path); extension == ".json" || extension == ".jsonl" || extension == ".copy" {
			data, _ := host.ReadFile(path, maxFile)
			if newer, is := errors.AsType[NewerError](checkVersion(r.fileAt(path), data)); is {
				found = append(found, newer)
			}
		}
		return nil
	})
	return found
}
