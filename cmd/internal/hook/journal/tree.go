package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A treeState holds a copy of each file that differs from the user's index, within these limits.
const (
	maxCopy   = 1 << 20  // bytes of one file
	maxCopies = 64 << 20 // bytes of all
	maxFiles  = 2000
)

// A treeState is a work tree at one moment.
type treeState struct {
	Root string `json:"root,omitempty"`
	// Tree is the id of the git tree that holds the contents.
	Tree string `json:"tree,omitempty"`
	// Copied has the size and time of each file that was copied into Tree, and
	// Uncopied those of each file that was past the limits or could not be read.
	Copied   map[string]string `json:"copied,omitempty"`
	Uncopied map[string]string `json:"uncopied,omitempty"`
	// Unreadable has those of Uncopied that could not be read.
	Unreadable map[string]bool `json:"unreadable,omitempty"`
}

func stamp(info fs.FileInfo) string { return fmt.Sprint(info.Size(), info.ModTime().UnixNano()) }

// capture returns the present state. It leaves out ignored files, nested
// repositories, and the paths that skip picks.
func (r repo) capture(ctx context.Context, skip func(path string) bool) (treeState, error) {
	if err := r.copyIndex(); err != nil {
		return treeState{}, err
	}
	tracked, others, err := r.uncommitted(ctx)
	if err != nil {
		return treeState{}, err
	}
	s := treeState{Root: r.root, Copied: map[string]string{}, Uncopied: map[string]string{}, Unreadable: map[string]bool{}}
	var gone, toCopy []string
	var size int64
	// What the limits leave out should be what a turn is least likely to change,
	// so tracked files come first, and within each group the newest.
	for _, group := range [][]string{tracked, others} {
		files, missing := r.newestFirst(slices.DeleteFunc(group, skip))
		gone = append(gone, missing...)
		for _, f := range files {
			switch {
			case f.Size() > maxCopy || size > maxCopies || len(toCopy) >= maxFiles:
				s.Uncopied[f.path] = stamp(f)
			case !r.readable(f): // Finding many of these through add would take too long.
				s.Uncopied[f.path], s.Unreadable[f.path] = stamp(f), true
			default:
				s.Copied[f.path], toCopy, size = stamp(f), append(toCopy, f.path), size+f.Size()
			}
		}
	}
	if err := r.updateIndex(ctx, gone, "--force-remove"); err != nil {
		return treeState{}, err
	}
	for _, path := range r.add(ctx, toCopy) {
		s.Uncopied[path], s.Unreadable[path] = s.Copied[path], true
		delete(s.Copied, path)
	}
	tree, err := r.git(ctx, "", "write-tree", "--missing-ok")
	if err != nil {
		return treeState{}, err
	}
	s.Tree = strings.TrimSpace(tree)
	return s, nil
}

// uncommitted returns the files whose contents the index does not hold: the
// tracked ones that were changed, and the others.
func (r repo) uncommitted(ctx context.Context) (tracked, others []string, err error) {
	// The index holds several versions of a file in conflict, and a filter's output
	// in place of a filtered file. Once they are taken out, both are copied as they are.
	conflicts, err := r.paths(ctx, "ls-files", "-z", "--unmerged")
	for _, row := range conflicts {
		_, path, _ := strings.Cut(row, "\t")
		tracked = append(tracked, path)
	}
	if err == nil && r.noFilters != nil {
		others, err = r.paths(ctx, "ls-files", "-z", "--", ":(exclude,attr:!filter)")
	}
	if err := errors.Join(err, r.updateIndex(ctx, slices.Concat(tracked, others), "--force-remove")); err != nil {
		return nil, nil, err
	}
	tagged, err := r.paths(ctx, "ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard")
	for _, row := range tagged {
		if tag, path, _ := strings.Cut(row, " "); tag == "?" {
			others = append(others, path)
		} else {
			tracked = append(tracked, path)
		}
	}
	return tracked, others, err
}

type workFile struct {
	path string
	fs.FileInfo
}

// newestFirst returns the files and links among paths, and the paths that are gone.
func (r repo) newestFirst(paths []string) (files []workFile, gone []string) {
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		switch info, err := os.Lstat(filepath.Join(r.root, path)); {
		case errors.Is(err, fs.ErrPermission): // Nothing is known of it, so it counts as unchanged.
		case err != nil:
			gone = append(gone, path)
		case info.Mode().IsRegular(), info.Mode().Type() == fs.ModeSymlink:
			files = append(files, workFile{path, info})
		}
	}
	slices.SortStableFunc(files, func(a, b workFile) int { return b.ModTime().Compare(a.ModTime()) })
	return files, gone
}

func (r repo) readable(f workFile) bool {
	if !f.Mode().IsRegular() {
		return true
	}
	file, err := os.Open(filepath.Join(r.root, f.path))
	return err == nil && file.Close() == nil
}

// add copies files into the index, and returns those that git refuses. Git stops
// at the first of them and keeps nothing, so each half is then tried alone.
func (r repo) add(ctx context.Context, paths []string) (refused []string) {
	switch {
	case r.updateIndex(ctx, paths, "--add", "--remove", "--replace") == nil:
		return nil
	case len(paths) == 1, ctx.Err() != nil:
		return paths
	}
	return slices.Concat(r.add(ctx, paths[:len(paths)/2]), r.add(ctx, paths[len(paths)/2:]))
}
