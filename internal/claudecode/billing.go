package claudecode

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
)

// Auth is how the settings and the environment tell the client to authenticate.
// The zero Auth is the stored login.
type Auth struct {
	// Billing names the variable or setting that selects an API key, a cloud
	// provider or a gateway. No subscription's limit applies then.
	Billing string
	// OwnToken is set for a subscription's token that may be another account's
	// than the stored login. The client hides that variable from hooks, so false proves nothing.
	OwnToken bool
}

// ReadAuth returns how a session in a project folder authenticates. project can be "".
func ReadAuth(env host.Env, project string) Auth {
	var blocks []gjson.Result
	var helper gjson.Result
	for _, path := range slices.Concat(ManagedFiles(env), SettingsFiles(env, project)) {
		settings := readJSON(path)
		if block := settings.Get("env"); block.IsObject() {
			blocks = append(blocks, block)
		}
		if helper.Type != gjson.String {
			helper = settings.Get("apiKeyHelper")
		}
	}
	isSet := func(name string) bool {
		value := env.Getenv(name)
		for _, block := range slices.Backward(blocks) {
			if set := block.Get(name); set.Exists() {
				value = set.String()
			}
		}
		return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(strings.TrimSpace(value)))
	}
	// These are in the client's order of precedence. Other CLAUDE_CODE_USE_
	// variables, such as the one for PowerShell, select no provider.
	for _, name := range [...]string{
		"CLAUDE_CODE_USE_GATEWAY", "CLAUDE_CODE_USE_GATEWAY_AUTH", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_MANTLE",
		"CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_ANTHROPIC_AWS", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
		"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR",
	} {
		if isSet(name) {
			return Auth{Billing: name}
		}
	}
	if helper.Str != "" {
		return Auth{Billing: "apiKeyHelper"}
	}
	if isSet("CLAUDE_CODE_OAUTH_TOKEN") || isSet("CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR") {
		return Auth{OwnToken: true}
	}
	for _, name := range [...]string{"ANTHROPIC_PROFILE", "ANTHROPIC_FEDERATION_RULE_ID"} {
		if isSet(name) {
			return Auth{Billing: name}
		}
	}
	return Auth{}
}

// ManagedFiles lists the managed settings that are files, the one that overrides
// the others first: the client's copy of those from the organisation's console,
// and the machine's own. Those in a macOS profile or in the Windows registry are not read.
func ManagedFiles(env host.Env) []string {
	dir := cmp.Or(env.Getenv("GLIDEPATH_MANAGED_DIR"), map[string]string{
		"darwin": "/Library/Application Support/ClaudeCode", "windows": `C:\Program Files\ClaudeCode`,
	}[runtime.GOOS], "/etc/claude-code")
	files := []string{filepath.Join(Dir(env), "remote-settings.json")}
	dropIns, _ := os.ReadDir(filepath.Join(dir, "managed-settings.d"))
	for _, entry := range slices.Backward(dropIns) {
		if name := entry.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			files = append(files, filepath.Join(dir, "managed-settings.d", name))
		}
	}
	return append(files, filepath.Join(dir, "managed-settings.json"))
}
