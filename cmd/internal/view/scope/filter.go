package scope

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/internal/text"
)

// filter finds the project and the session that the flags name.
func (s *Scope) filter(flags Flags, view *ledger.View) (err error) {
	if flags.Project == "" && flags.Session == "" {
		return nil
	}
	sessions := view.Sessions(s.Query)
	if flags.Project != "" {
		s.Project, err = s.findProject(strings.TrimSpace(flags.Project), sessions)
		sessions = slices.DeleteFunc(sessions, func(other ledger.Session) bool { return other.Project != s.Project })
	}
	if flags.Session != "" && err == nil {
		s.transcripts = view.Transcripts(true)
		s.Session, err = s.findSession(strings.TrimSpace(flags.Session), sessions)
	}
	return err
}

// findProject takes a path, the end of one, or a part of a name.
func (s *Scope) findProject(typed string, sessions []ledger.Session) (string, error) {
	var projects []string
	for _, session := range sessions {
		projects = append(projects, session.Project)
	}
	wanted := loose(typed)
	tests := []func(string) bool{func(p string) bool { return p == typed }}
	byFolder := s.folderTests(typed)
	if isPath(typed) {
		tests = append(tests, byFolder...)
	}
	tests = append(tests, func(p string) bool { return loose(p) == wanted || strings.HasSuffix(loose(p), "/"+wanted) })
	if !isPath(typed) {
		tests = append(tests, byFolder[0], func(p string) bool { return strings.Contains(loose(project.Name(p)), wanted) })
	}
	return choose("project", typed, projects, tests, s.Env.Tilde)
}

// isPath reports whether a project was typed as a folder on this machine, and not as a name.
func isPath(typed string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(typed), "/")
	return first == "." || first == ".." || first == "~" || filepath.IsAbs(typed)
}

// folderTests match the project of a folder, and then that of each folder above
// it. The home folder and those above it hold every project, so they are left out.
func (s *Scope) folderTests(typed string) (tests []func(string) bool) {
	folder, _ := filepath.Abs(s.Env.Resolve(typed, "")) // it fails only if the working folder is gone
	resolved, _ := filepath.EvalSymlinks(folder)        // the project may be gone too
	for {
		one, other := project.Of(folder), project.Of(resolved)
		tests = append(tests, func(p string) bool { return p == one || p == other })
		folder, resolved = filepath.Dir(folder), filepath.Dir(resolved)
		if folder == filepath.Dir(folder) || strings.HasPrefix(loose(s.Env.Home())+"/", loose(folder)+"/") {
			return tests
		}
	}
}

// loose drops what differs between two spellings of a name or a path.
func loose(name string) string {
	return strings.TrimRight(strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(name, `\`, "/")), " ")), "/")
}

// findSession takes an id, its start, a transcript's path, a title or a part of one.
func (s *Scope) findSession(typed string, sessions []ledger.Session) (string, error) {
	var ids []string
	for _, session := range sessions {
		ids = append(ids, session.ID)
	}
	start, words := loose(typed), loose(strings.TrimSuffix(typed, "…"))
	if file, isFile := strings.CutSuffix(start, ".jsonl"); isFile {
		start = project.Name(file)
	}
	tests := []func(string) bool{
		func(id string) bool { return loose(id) == start },
		func(id string) bool { return strings.HasPrefix(loose(id), start) },
		func(id string) bool { return loose(s.Title(id)) == words },
		func(id string) bool { return strings.Contains(loose(s.Title(id)), words) },
	}
	return choose("session", typed, ids, tests, func(id string) string { return strings.TrimSpace(ShortID(id) + " " + s.Title(id)) })
}

// choose returns the one key that passes the first test that any passes.
func choose(noun, typed string, keys []string, tests []func(string) bool, name func(string) string) (string, error) {
	const listed = 5
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	for _, passes := range tests {
		found := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return typed == "" || !passes(key) })
		if len(found) == 1 {
			return found[0], nil
		}
		var names []string
		for _, key := range found[:min(len(found), listed)] {
			names = append(names, text.Clean(name(key)))
		}
		if len(found) > listed {
			names = append(names, fmt.Sprintf("or %d more", len(found)-listed))
		}
		if len(found) > 0 {
			return "", host.Hint(host.Usagef("--%s %q matches %d %ss", noun, typed, len(found), noun), "name one of them: "+strings.Join(names, "; "))
		}
	}
	return "", host.Hint(host.Usagef("--%s %q matches no %s", noun, typed, noun), "`glidepath report --by "+noun+" --since all` lists them")
}
