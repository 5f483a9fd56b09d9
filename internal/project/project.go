// Package project says which project a folder belongs to, and what to call it.
//
// A project is the folder in which a session was started. A git worktree is the
// same project as the checkout that it was made from. The package reads a few
// small files and never starts git, so the hot path can use it.
package project

import (
	"path/filepath"
	"strings"

	"github.com/glidepath/glidepath/internal/host"
)

// Of returns the project of a session that started in dir. A subfolder of a
// worktree becomes the same subfolder of the main checkout.
func Of(dir string) string {
	if filepath.IsAbs(dir) {
		dir = filepath.Clean(dir) // Windows takes either separator
	}
	// The client's own worktrees are known by their paths, also once they are removed.
	const worktrees = "/.claude/worktrees/"
	for {
		before, after, found := strings.Cut(slashed(dir), worktrees)
		if !found || before == "" {
			break
		}
		name, _, _ := strings.Cut(after, "/")
		dir = dir[:len(before)] + dir[len(before)+len(worktrees)+len(name):]
	}
	root, gitDir, _ := checkout(dir)
	if gitDir == "" {
		return dir
	}
	// Only a linked worktree has this file. A submodule does not, and is a project of its own.
	common := firstRow(filepath.Join(gitDir, "commondir"))
	if common == "" {
		return dir
	}
	main := from(gitDir, common)
	if strings.HasPrefix(filepath.Base(main), ".") { // .git, or a bare repository that is hidden in the project
		main = filepath.Dir(main)
	}
	return filepath.Join(main, strings.TrimPrefix(filepath.Clean(dir), root))
}

// Name returns what a project is called on screen: the last part of its path,
// which can be from another system.
func Name(project string) string {
	path := strings.TrimRight(slashed(project), "/")
	if path == "" {
		return project
	}
	return path[strings.LastIndexByte(path, '/')+1:]
}

// Head returns what HEAD says in the git checkout that holds dir, or "" outside a repository.
func Head(dir string) string {
	_, _, head := checkout(dir)
	return head
}

// checkout returns the top folder of the git checkout that holds dir, the folder
// that has its HEAD, and what that says. All are "" outside a repository.
func checkout(dir string) (root, gitDir, head string) {
	for root = filepath.Clean(dir); filepath.IsAbs(root); root = filepath.Dir(root) {
		gitDir = filepath.Join(root, ".git")
		if head = firstRow(filepath.Join(gitDir, "HEAD")); head != "" {
			return root, gitDir, head
		}
		// In a worktree or a submodule, .git is a file that names the folder.
		if target, found := strings.CutPrefix(firstRow(gitDir), "gitdir: "); found {
			gitDir = from(root, target)
			return root, gitDir, firstRow(filepath.Join(gitDir, "HEAD"))
		}
		if root == filepath.Dir(root) {
			break
		}
	}
	return "", "", ""
}

// from returns a path that git wrote, which can be relative to dir.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// firstRow returns "" for a file that cannot be read.
func firstRow(path string) string {
	data, _ := host.ReadFile(path, 4096)
	row, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(row)
}
