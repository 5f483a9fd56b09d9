package install

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
)

const askAdministrator = "only your administrator can change that setting"

// A block is a setting or a variable that keeps the client from running a part of glidepath.
type block struct {
	Trouble
	// hooks is set where it stops the hooks too, and not the plugin alone.
	hooks bool
}

// blocks lists what is in force, of all that is known to turn hooks or plugins off.
func (ls layers) blocks(env host.Env) (all []block) {
	const everything = "the status line, every hook and the plugin"
	add := func(key string, l layer, what, cure string, hooks bool) {
		if l.managed {
			cure = askAdministrator
		}
		all = append(all, block{Trouble{key + " in " + l.name + " turns off " + what, cure}, hooks})
	}

	if off, l := ls.get("disableAllHooks"); off.Bool() {
		add("disableAllHooks", l, everything, "remove that key", true)
	}
	for _, name := range []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"} {
		value, l := ls.get("env", name)
		setting := value.String()
		if !value.Exists() {
			setting, l = env.Getenv(name), layer{name: "the environment"}
		}
		if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(setting))) {
			add(name, l, "every hook and the plugin", "unset that variable", true)
		}
	}
	if on, l := ls.get("enabledPlugins", pluginID); on.Type == gjson.False {
		add("enabledPlugins", l, "the plugin", "run `claude plugin enable "+pluginID+"`, or remove that entry", false)
	}

	managed := ls.managed()
	if only, l := managed.get("allowManagedHooksOnly"); only.Bool() {
		add("allowManagedHooksOnly", l, everything, "", true)
	}
	if only, l := managed.get("pluginConfigs", "cc-plugin-sec-default@builtin", "options", "allowManagedModsOnly"); only.Bool() {
		add("allowManagedModsOnly", l, "the plugin", "", false)
	}
	only, l := managed.get("strictPluginOnlyCustomization")
	covers := func(kind string) bool { return only.Type == gjson.True || only.Get(`#(=="`+kind+`")`).Exists() }
	if covers("hooks") {
		add("strictPluginOnlyCustomization", l, "every hook and the plugin", "", true)
	} else if covers("skills") {
		add("strictPluginOnlyCustomization", l, "the plugin", "", false)
	}
	const skillsFolder = `#(source=="skills-dir")`
	if allowed, l := managed.get("strictKnownMarketplaces"); allowed.IsArray() && !allowed.Get(skillsFolder).Exists() {
		add("strictKnownMarketplaces", l, "the plugin", "", false)
	}
	if blocked, l := managed.get("blockedMarketplaces"); blocked.Get(skillsFolder).Exists() {
		add("blockedMarketplaces", l, "the plugin", "", false)
	}
	return all
}
