package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/setup/upgrade"
	"github.com/glidepath/glidepath/internal/host"
)

// TestMain lets the test program stand in for glidepath, when it is asked for its version.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "--version" {
		fmt.Println("glidepath", cmp.Or(os.Getenv("STAND_IN_VERSION"), host.Version()))
		return
	}
	os.Exit(m.Run())
}

// installedUser has installed a program that can be run, and returns the folder of a project.
func installedUser(t *testing.T, o Options) (u *user, project string) {
	u = newUser(t)
	var err error
	u.program, err = os.Executable()
	u.check(err)
	u.Vars["GORACE"] = "atexit_sleep_ms=0"
	o.Dir, err = filepath.EvalSymlinks(filepath.Dir(u.Write("api/main.go", "")))
	u.check(err)
	u.do(Install, o)
	return u, o.Dir
}

// wantPlugin checks that CheckPlugin names a cause and has a cure. An empty cause wants no error.
func wantPlugin(t *testing.T, u *user, dir, cause string) {
	t.Helper()
	_, err := CheckPlugin(u.env(), dir)
	if _, cure := host.Explain(err); (err == nil) != (cause == "") || err != nil && (!strings.Contains(err.Error(), cause) || cure == "") {
		t.Errorf("got %v, with the cure %q; want %q", err, cure, cause)
	}
}

// Each of these settings was tried in Claude Code 2.1.358, but for the drop-in and the remote file.
func TestSettingsThatBlockThePlugin(t *testing.T) {
	const (
		managed = "managed/managed-settings.json"
		local   = "api/.claude/settings.local.json"
	)
	u, project := installedUser(t, Options{})
	for _, c := range []struct {
		file, text, cause string
		hooksToo          bool
	}{
		{managed, `{}`, "", false},
		{managed, `{"disableAllHooks": true}`, "disableAllHooks", true},
		{managed, `{"allowManagedHooksOnly": true}`, "allowManagedHooksOnly", true},
		{managed, `{"strictKnownMarketplaces": []}`, "strictKnownMarketplaces", false},
		{managed, `{"strictKnownMarketplaces": [{"source": "skills-dir"}]}`, "", false},
		{managed, `{"blockedMarketplaces": [{"source": "skills-dir"}]}`, "blockedMarketplaces", false},
		{managed, `{"strictPluginOnlyCustomization": true}`, "strictPluginOnlyCustomization", true},
		{managed, `{"strictPluginOnlyCustomization": ["hooks"]}`, "strictPluginOnlyCustomization", true},
		{managed, `{"strictPluginOnlyCustomization": ["skills"]}`, "strictPluginOnlyCustomization", false},
		{managed, `{"pluginConfigs": {"cc-plugin-sec-default@builtin": {"options": {"allowManagedModsOnly": true}}}}`, "allowManagedModsOnly", false},
		{"managed/managed-settings.d/10-hooks.json", "\ufeff{\"disableAllHooks\": true}\r\n", "10-hooks.json", true},
		{".claude/remote-settings.json", `{"allowManagedHooksOnly": true}`, "remote-settings.json", true},
		{local, `{"disableAllHooks": true}`, "disableAllHooks", true},
		{local, `{"allowManagedHooksOnly": true}`, "", false},
		{local, `{"enabledPlugins": {"glidepath@skills-dir": false}}`, "enabledPlugins", false},
		{local, `{"enabledPlugins": {"glidepath@skills-dir": true, "other@skills-dir": false}}`, "", false},
		{local, `{"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}`, "CLAUDE_CODE_SAFE_MODE", true},
	} {
		t.Run(c.text, func(t *testing.T) {
			defer os.Remove(u.Write(c.file, c.text))
			wantPlugin(t, u, project, c.cause)
			if troubles := Inspect(u.env(), project).Troubles; (troubles != nil) != c.hooksToo {
				t.Errorf("the troubles with the hooks are %v", troubles)
			}
		})
	}
	u.Vars["CLAUDE_CODE_SIMPLE"] = "1"
	wantPlugin(t, u, project, "CLAUDE_CODE_SIMPLE in the environment")
}

func TestPluginMustBeOfThisRelease(t *testing.T) {
	u, project := installedUser(t, Options{})
	u.program, u.Vars["STAND_IN_VERSION"] = u.Write("new/"+executable("glidepath"), "program"), "0.0.1"
	wantPlugin(t, u, project, "which is version 0.0.1")
	u.Write(".claude/skills/glidepath/"+programFile, pluginFiles(program{quick: filepath.Join(u.Home, "gone")}, upgrade.Stamp{})[programFile])
	wantPlugin(t, u, project, "which is gone")
	u.Write(".claude/skills/glidepath/hooks/register.js", "old")
	wantPlugin(t, u, project, "of another release")
	u.do(Uninstall, Options{})
	wantPlugin(t, u, project, "the plugin is not installed")
	u.Write(".claude/skills/glidepath/SKILL.md", "mine")
	wantPlugin(t, u, project, "holds something of yours")
}

func TestProjectsPluginNeedsTrustAndItsOwnFolder(t *testing.T) {
	u, project := installedUser(t, Options{Project: true})
	u.Write(".claude.json", `{"projects": {}}`)
	wantPlugin(t, u, project, "trusts the folder")
	u.Write(".claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true}}}`, filepath.ToSlash(project)))
	wantPlugin(t, u, project, "")
	wantPlugin(t, u, filepath.Join(project, "below"), "not installed")
	u.check(os.RemoveAll(u.env().StateDir()))
	wantPlugin(t, u, project, "came with this project")
}

func TestClientVersionFromATranscript(t *testing.T) {
	u, project := installedUser(t, Options{})
	const resumed = `{"type":"user","version":"2.1.300"}` + "\n" + `{"type":"assistant","version":%q}` + "\n" + `{"type":"user","vers`
	for version, cause := range map[string]string{"2.1.323": "2.1.326 or later, and this is 2.1.323", "2.1.99": "2.1.99", "2.1.326": "", "2.10.0-beta": ""} {
		u.Write(".claude/projects/api/session.jsonl", fmt.Sprintf(resumed, version))
		wantPlugin(t, u, project, cause)
	}
}

func TestTheManifestNamesTheClientThatItNeeds(t *testing.T) {
	if got := gjson.Get(embedded()[manifestFile], "engines.claude-code").Str; got != ">="+MinClient {
		t.Errorf("plugin.json asks for %q, and MinClient is %s", got, MinClient)
	}
}
