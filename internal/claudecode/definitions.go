package claudecode

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

// Skills and agents are defined by Markdown files with front matter. The client
// calls one by the name in it, which need not be its file's or its folder's.

const (
	maxFrontMatter = 64 << 10 // bytes
	// A search by name reads at most this many files of one folder.
	maxDefinitions = 1000
)

// Skill returns the plain top-level values in the front matter of the skill
// that a session in dir calls by a name. It is empty for a skill that has no
// file, such as one built into the client.
func Skill(env host.Env, dir, name string) map[string]string {
	// The user's skills win over a project's.
	roots := append([]string{Dir(env)}, projectRoots(env, dir)...)
	return define(env, roots, strings.TrimPrefix(strings.TrimSpace(name), "/"), func(root, name string) map[string]string {
		// A command in a folder is called folder:name.
		path := strings.ReplaceAll(name, ":", "/")
		if !filepath.IsLocal(path) {
			return nil
		}
		for _, file := range [...]string{filepath.Join(root, "skills", path, "SKILL.md"), filepath.Join(root, "commands", path+".md")} {
			if matter := readFrontMatter(file); matter != nil {
				return matter
			}
		}
		folders, _ := os.ReadDir(filepath.Join(root, "skills"))
		for _, folder := range folders[:min(len(folders), maxDefinitions)] {
			if matter := readFrontMatter(filepath.Join(root, "skills", folder.Name(), "SKILL.md")); strings.EqualFold(matter["name"], name) {
				return matter
			}
		}
		return nil
	})
}

// AgentModel returns the model that the client will run an agent of a type on,
// or "" for that of its parent. asked is the model that the call names, if any,
// and pinned is set where naming another would change nothing.
func AgentModel(env host.Env, dir, agentType, asked string) (model string, pinned bool) {
	fallback := env.Getenv("CLAUDE_CODE_SUBAGENT_MODEL")
	switch force := env.Getenv("CLAUDE_CODE_SUBAGENT_MODEL_FORCE"); {
	case agentType == "fork":
		return "", true
	case force != "" && force != "0" && !strings.EqualFold(force, "false"):
		model, pinned = fallback, true
	case asked != "":
		model = asked
	case agentType == "workflow-subagent":
		model = cmp.Or(env.Getenv("CLAUDE_CODE_WORKFLOW_SUBAGENT_MODEL"), fallback)
	default:
		model = agent(env, dir, cmp.Or(agentType, "general-purpose"))["model"]
		// These two are built in, and defined to inherit.
		if model == "" && !slices.Contains([]string{"Explore", "Plan"}, agentType) {
			model = fallback
		}
	}
	if strings.EqualFold(model, "inherit") {
		return "", pinned
	}
	return model, pinned
}

// agent returns the front matter of an agent type's file.
func agent(env host.Env, dir, name string) map[string]string {
	// A project's agents win over the user's.
	return define(env, append(projectRoots(env, dir), Dir(env)), name, func(root, name string) (found map[string]string) {
		folder, left := filepath.Join(root, "agents"), maxDefinitions
		_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, _ fs.DirEntry, _ error) error { // what cannot be read defines nothing
			if file, isMarkdown := strings.CutSuffix(filepath.Base(path), ".md"); isMarkdown {
				left--
				if matter := readFrontMatter(filepath.Join(folder, path)); strings.EqualFold(cmp.Or(matter["name"], file), name) {
					found = matter
				}
			}
			if found != nil || left == 0 {
				return fs.SkipAll
			}
			return nil
		})
		return found
	})
}

// define looks for a name under each root in turn, and then in the plugin that it starts with.
func define(env host.Env, roots []string, name string, find func(root, name string) map[string]string) map[string]string {
	plugin, inPlugin, qualified := strings.Cut(name, ":")
	if qualified && filepath.IsLocal(plugin) {
		for _, root := range pluginRoots(env, plugin) {
			if matter := find(root, inPlugin); matter != nil {
				return matter
			}
		}
	}
	for _, root := range roots {
		if matter := find(root, name); matter != nil {
			return matter
		}
	}
	return nil
}

// projectRoots returns the .claude folders of a session in dir, the nearest first.
func projectRoots(env host.Env, dir string) (roots []string) {
	for last := ""; filepath.IsAbs(dir) && dir != last; last, dir = dir, filepath.Dir(dir) {
		if root := filepath.Join(dir, ".claude"); root != Dir(env) {
			roots = append(roots, root)
		}
	}
	if project := env.Getenv("CLAUDE_PROJECT_DIR"); project != "" && !slices.Contains(roots, filepath.Join(project, ".claude")) {
		roots = append(roots, filepath.Join(project, ".claude"))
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

// readFrontMatter reads the "key: word" rows of a file's YAML, which is all that
// is asked of it. A YAML library would slow the start of every hook. It returns
// nil if there is no such file.
func readFrontMatter(path string) map[string]string {
	head, err := host.ReadFile(path, maxFrontMatter)
	if err != nil {
		return nil
	}
	matter := map[string]string{}
	first, rest, _ := strings.Cut(string(text.Decode(head)), "\n")
	if strings.TrimSpace(first) != "---" {
		return matter
	}
	for row := range strings.Lines(rest) {
		if strings.TrimRight(row, " \t\r\n") == "---" {
			break
		}
		row, _, _ = strings.Cut(row, " #")
		// An indented key keeps its spaces, so it is never taken for a top-level one.
		key, value, _ := strings.Cut(row, ":")
		matter[strings.TrimRight(key, " ")] = strings.Trim(value, " \t\r\n\"'")
	}
	return matter
}
