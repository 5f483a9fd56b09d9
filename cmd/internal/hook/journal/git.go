package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
)

// A repo runs git with an index and an object folder of its own, which borrows
// the user's objects. So it writes nothing of theirs and takes none of their locks.
type repo struct {
	environ []string
	// noFilters are the options that turn the user's clean filters off.
	noFilters []string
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
	r.disableFilters(ctx) // This comes first, because git finds no repository until the new object folder exists.
	r.environ = append(r.environ, "GIT_INDEX_FILE="+filepath.Join(scratch, "index"), "GIT_OBJECT_DIRECTORY="+filepath.Join(scratch, "objects"))
	return r, true
}

// disableFilters keeps git from running clean filters. They are the user's
// programs, and some, like LFS, write into the repository.
func (r *repo) disableFilters(ctx context.Context) {
	keys, _ := r.paths(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`) // It fails if there is none.
	r.environ = append(r.environ, "GLIDEPATH_EMPTY=")
	for _, key := range keys {
		r.noFilters = append(r.noFilters, "--config-env="+key+"=GLIDEPATH_EMPTY") // Unlike -c, this takes a key with "=" in it.
	}
}

// locate returns the full path of one of git's, spelled as the client spells the project.
func (r repo) locate(path string) string {
	return filepath.Join(r.project, strings.Repeat("../", strings.Count(r.prefix, "/")), path)
}

func (r repo) command(ctx context.Context, args ...string) *exec.Cmd {
	// A split index has a part in the user's folder. The monitor and hooks are the user's programs.
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{
		"-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.safecrlf=false", "-c", "core.quotePath=true",
	}, r.noFilters, args)...)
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

// paths runs a command whose output is a list with a NUL after each item.
func (r repo) paths(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.git(ctx, "", args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// updateIndex runs update-index with options on some paths.
func (r repo) updateIndex(ctx context.Context, paths []string, options ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := r.git(ctx, strings.Join(paths, "\x00")+"\x00", slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})...)
	return err
}

// copyIndex starts from the user's index, whose file times spare git reading every file.
func (r repo) copyIndex() error {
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
