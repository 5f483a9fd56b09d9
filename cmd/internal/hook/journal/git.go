package journal

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
)

// A picture holds a copy of each file that differs from the user's index, within these bounds.
const (
	maxCopy   = 1 << 20  // bytes of one file
	maxCopies = 64 << 20 // bytes of all
	maxFiles  = 2000
)

// A picture is a work tree at one moment.
type picture struct {
	Root string `json:"root,omitempty"`
	Tree string `json:"tree,omitempty"`
	// Uncopied has the size and time of each file that was past the bounds.
	Uncopied map[string]string `json:"uncopied,omitempty"`
}

// A repo runs git with an index and an object folder of its own, which borrows
// the user's objects. So it writes nothing of theirs and takes none of their locks.
type repo struct {
	environ []string
	// prefix is the project's path within root.
	project, root, prefix   string
	index, objects, scratch string
}

// openRepo reports false where there is no git, or the project is in no work tree.
func openRepo(ctx context.Context, env host.Env, project, scratch string) (repo, bool) {
	r := repo{project: project, root: project, scratch: scratch, environ: append(env.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_DIFF_OPTS=")}
	out, err := r.git(ctx, "", "rev-parse", "--show-toplevel", "--show-prefix", "--path-format=absolute", "--git-path", "index", "--git-path", "objects")
	fields := strings.Split(out, "\n")
	if err != nil || len(fields) != 5 {
		return r, false
	}
	r.root, r.prefix, r.index, r.objects = fields[0], fields[1], fields[2], fields[3]
	r.environ = append(r.environ, "GIT_INDEX_FILE="+filepath.Join(scratch, "index"), "GIT_OBJECT_DIRECTORY="+filepath.Join(scratch, "objects"))
	return r, true
}

// locate returns the full path of one of git's, spelled as the client spells the project.
func (r repo) locate(path string) string {
	return filepath.Join(r.project, strings.Repeat("../", strings.Count(r.prefix, "/")), path)
}

func (r repo) command(ctx context.Context, args ...string) *exec.Cmd {
	// A split index has a part in the user's folder. The monitor and hooks are the user's programs.
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.safecrlf=false", "-c", "core.quotePath=true",
	}, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.root, r.environ, time.Second
	return cmd
}

func (r repo) git(ctx context.Context, input string, args ...string) (string, error) {
	cmd := r.command(ctx, args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w %s", args[0], errors.Join(ctx.Err(), err), &stderr)
	}
	return string(out), nil
}

// picture leaves out ignored files, nested repositories, and what skip picks.
func (r repo) picture(ctx context.Context, skip func(path string) bool) (picture, error) {
	if err := r.borrow(); err != nil {
		return picture{}, err
	}
	out, err := r.git(ctx, "", "ls-files", "-z", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return picture{}, err
	}
	p := picture{Root: r.root, Uncopied: map[string]string{}}
	var gone, copied []string
	var size int64
	for _, path := range slices.Compact(strings.FieldsFunc(out, func(r rune) bool { return r == 0 })) {
		switch info, err := os.Lstat(filepath.Join(r.root, path)); {
		case skip(path):
		case err != nil:
			gone = append(gone, path)
		case !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink:
		case info.Size() > maxCopy || size > maxCopies || len(copied) >= maxFiles:
			p.Uncopied[path] = stamp(info)
		default:
			copied, size = append(copied, path), size+info.Size()
		}
	}
	paths := strings.Join(slices.Concat(gone, copied, []string{""}), "\x00")
	if _, err := r.git(ctx, paths, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return picture{}, err
	}
	if out, err = r.git(ctx, "", "write-tree", "--missing-ok"); err != nil {
		return picture{}, err
	}
	p.Tree = strings.TrimSpace(out)
	return p, nil
}

// borrow starts from the user's index, whose file times spare git reading every file.
func (r repo) borrow() error {
	index, info := filepath.Join(r.scratch, "index"), filepath.Join(r.scratch, "objects", "info")
	err := errors.Join(os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "alternates"), []byte(r.objects+"\n"), 0o600),
		os.RemoveAll(index), os.RemoveAll(index+".lock")) // of a git that ran out of time
	theirs, statErr := os.Stat(r.index)
	if err != nil || statErr != nil { // a new repository has no index
		return err
	}
	data, err := os.ReadFile(r.index)
	if err != nil {
		return err
	}
	// Git trusts a file's time only if it is before the index's own.
	return errors.Join(os.WriteFile(index, data, 0o600), os.Chtimes(index, time.Time{}, theirs.ModTime()))
}

// diff returns the changes between two pictures, by path.
func (r repo) diff(ctx context.Context, before, after picture) ([]change, error) {
	changes := map[string]*change{}
	cmd := r.command(ctx, "diff-tree", "-r", "-p", "-U0", "--no-renames", "--no-prefix", "--no-ext-diff", "--no-textconv", before.Tree, after.Tree)
	patch, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	readPatch(patch, changes)
	if err := cmd.Wait(); err != nil {
		return nil, fmt.Errorf("git diff-tree: %w", errors.Join(ctx.Err(), err))
	}
	// For these the trees hold another version, or none.
	for _, path := range slices.Concat(slices.Collect(maps.Keys(before.Uncopied)), slices.Collect(maps.Keys(after.Uncopied))) {
		delete(changes, path)
		info, err := os.Lstat(filepath.Join(r.root, path))
		if err != nil {
			changes[path] = &change{Path: path, Note: "deleted"}
		} else if before.Uncopied[path] != stamp(info) {
			changes[path] = &change{Path: path, Note: "large"}
		}
	}
	var list []change
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		list = append(list, *changes[path])
	}
	return list, nil
}

func stamp(info fs.FileInfo) string { return fmt.Sprint(info.Size(), info.ModTime().UnixNano()) }

// readPatch reads the headers of a patch without context. A file's own lines
// all start with "+" or "-", so none can pass for a header.
func readPatch(patch io.Reader, changes map[string]*change) {
	current := &change{}
	reader := bufio.NewReaderSize(patch, 64<<10)
	for continued := false; ; {
		part, more, err := reader.ReadLine()
		if err != nil {
			return
		}
		skip := continued || len(part) == 0 || part[0] == '+' || part[0] == '-'
		if continued = more; skip {
			continue
		}
		switch fields := strings.SplitN(string(part), " ", 4); {
		case bytes.HasPrefix(part, []byte("diff --git ")):
			twice := string(part[len("diff --git "):])
			path := twice[:len(twice)/2]
			if unquoted, err := strconv.Unquote(path); err == nil && path[0] == '"' {
				path = unquoted
			}
			current = &change{Path: path}
			changes[path] = current
		case fields[0] == "new" && fields[1] == "file", fields[0] == "deleted":
			current.Note = fields[0]
		case fields[0] == "Binary" && current.Note == "":
			current.Note = "binary"
		case fields[0] == "@@":
			current.Removed, current.Added = appendRange(current.Removed, fields[1]), appendRange(current.Added, fields[2])
		}
	}
}

// appendRange reads one side of a hunk's header: "+7", "-3,2", or "+4,0" for no lines.
func appendRange(ranges []lines, side string) []lines {
	first, count := 0, 1
	_, _ = fmt.Sscanf(side[1:], "%d,%d", &first, &count) // a count of one is left out
	if count == 0 {
		return ranges
	}
	return append(ranges, lines{first, first + count - 1})
}
