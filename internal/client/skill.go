package client

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

const maxFrontMatter = 64 << 10 // bytes

// Skill returns the plain top-level values in the front matter of the skill
// that a session in dir calls by a name. It is empty for a skill that has no
// file, such as one built into the client.
func Skill(env host.Env, dir, name string) map[string]string {
	name = strings.TrimPrefix(strings.TrimSpace(name), "/")
	for _, root := range skillRoots(env, dir) {
		// A command in a folder is called folder:name.
		if matter := skillIn(root, strings.ReplaceAll(name, ":", "/")); matter != nil {
			return matter
		}
	}
	plugin, name, found := strings.Cut(name, ":")
	if !found || !filepath.IsLocal(plugin) {
		return nil
	}
	for _, root := range pluginRoots(env, plugin) {
		if matter := skillIn(root, name); matter != nil {
			return matter
		}
	}
	return nil
}

// skillRoots returns the folders that can hold skills, the one that wins first.
func skillRoots(env host.Env, dir string) []string {
	roots := []string{Dir(env)}
	if project := env.Getenv("CLAUDE_PROJECT_DIR"); project != "" {
		roots = append(roots, filepath.Join(project, ".claude"))
	}
	for last := ""; filepath.IsAbs(dir) && dir != last; last, dir = dir, filepath.Dir(dir) {
		roots = append(roots, filepath.Join(dir, ".claude"))
	}
	return roots
}

func pluginRoots(env host.Env, plugin string) []string {
	roots := []string{filepath.Join(Dir(env), "skills", plugin)}
	for id, installs := range readJSON(filepath.Join(Dir(env), "plugins", "installed_plugins.json")).Get("plugins").Map() {
		for _, install := range installs.Array() {
			if path := install.Get("installPath").Str; strings.HasPrefix(id, plugin+"@") && path != "" {
				roots = append(roots, path)
			}
		}
	}
	return roots
}

// skillIn returns nil if a root has no such skill.
func skillIn(root, name string) map[string]string {
	if !filepath.IsLocal(name) {
		return nil
	}
	for _, path := range [...]string{filepath.Join(root, "skills", name, "SKILL.md"), filepath.Join(root, "commands", name+".md")} {
		if file, err := os.Open(path); err == nil {
			head, _ := io.ReadAll(io.LimitReader(file, maxFrontMatter))
			file.Close()
			return frontMatter(string(text.Decode(head)))
		}
	}
	return nil
}

// frontMatter reads the "key: word" lines of YAML, which is all that is asked
// of it. A YAML library would slow the start of every hook.
func frontMatter(file string) map[string]string {
	matter := map[string]string{}
	first, rest, _ := strings.Cut(file, "\n")
	if strings.TrimSpace(first) != "---" {
		return matter
	}
	for line := range strings.Lines(rest) {
		if strings.TrimRight(line, " \t\r\n") == "---" {
			break
		}
		line, _, _ = strings.Cut(line, " #")
		// An indented key keeps its spaces, so it is never taken for a top-level one.
		key, value, _ := strings.Cut(line, ":")
		matter[strings.TrimRight(key, " ")] = strings.Trim(value, " \t\r\n\"'")
	}
	return matter
}
