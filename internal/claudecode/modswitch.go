package claudecode

import (
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
)

// ModsAreSwitchedOff reports whether Anthropic has switched mods off for this login,
// as far as the client last heard. getenv gives a variable as the client has it.
func ModsAreSwitchedOff(env host.Env, getenv func(string) string) bool {
	// A client that does not fetch its switches does not heed the ones that it has saved.
	isTrue := func(name string) bool {
		return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(getenv(name))))
	}
	if getenv("DISABLE_TELEMETRY") != "" || getenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC") != "" ||
		slices.ContainsFunc([]string{"DO_NOT_TRACK", "DISABLE_GROWTHBOOK", "CLAUDE_CODE_USE_BEDROCK"}, isTrue) {
		return false
	}
	path, _, _ := LoginFile(env)
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const switches = "cachedGrowthBookFeatures"
	members, _, _ := readMembers(file, switches)
	return members[switches].Get("tengu_plugin_hooks_modules").Type == gjson.False
}
