package install

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/setup/upgrade"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
)

// age turns the set-up in a folder into one as the first two releases wrote it: a
// stamp without a release, other modules, and other hook entries.
func (u *user) age(folder, settings string) {
	stamp, _ := upgrade.ReadStamp(filepath.Join(u.Home, folder, pluginDir))
	u.Write(folder+pluginDir+programFile, strings.Join(strings.SplitAfter(stamp.Module(), "\n")[:2], ""))
	u.Write(folder+pluginDir+"hooks/register.js", "old")
	u.Write(folder+pluginDir+"hooks/retired.js", "old")
	settings = folder + ".claude/" + settings
	u.Write(settings, strings.Replace(u.read(filepath.Join(u.Home, settings)), `"SessionStart"`, `"Retired"`, 1))
}

// files returns the text of all that is in the client's folder.
func (u *user) files() map[string]string {
	all := map[string]string{}
	for _, name := range u.tree() {
		data, _ := fs.ReadFile(os.DirFS(u.Home), name) // a folder has none
		all[name] = string(data)
	}
	return all
}

func TestCatchingUp(t *testing.T) {
	u := newUser(t)
	u.Write(".claude/settings.json", `{"statusLine":{"type":"command","command":"mine.sh"}}`)
	before, installed := u.files(), u.do(Install, Options{Alerts: new(true)})
	if upgrade.Due(u.env(), "") {
		t.Error("a new set-up is out of date")
	}
	u.age("", "settings.json")
	u.Out.Reset()
	if !upgrade.Due(u.env(), "") {
		t.Error("an old set-up is not noticed")
	}
	const sorted = `@pretty:{"sortKeys":true}`
	if got := u.do(CatchUp, Options{}); gjson.Get(got, sorted).Raw != gjson.Get(installed, sorted).Raw {
		t.Errorf("the settings are\n%s\nwant\n%s", got, installed)
	}
	u.wantWholePlugin(t)
	if upgrade.Due(u.env(), "") || u.Out.Len() > 0 || slices.Contains(u.tree(), pluginDir+"hooks/retired.js") {
		t.Errorf("it printed %q, and left %v", &u.Out, u.tree())
	}

	u.age("", "settings.json")
	u.Write(".claude/plugins/data/glidepath-skills-dir/anything", "")
	u.Write(".claude/settings.json", strings.Replace(u.read(u.settings), "{", `{"enabledPlugins":{"glidepath@skills-dir":true},`, 1))
	u.do(Uninstall, Options{})
	if u.do(CatchUp, Options{}); !maps.Equal(u.files(), before) {
		t.Errorf("uninstall left %v", u.files())
	}
}

func TestCatchingUpPutsNothingBack(t *testing.T) {
	u := newUser(t)
	u.do(Install, Options{})
	u.age("", "settings.json")
	const own = `{"statusLine":{"type":"command","command":"mine.sh"}}`
	u.Write(".claude/settings.json", own)
	if got := u.do(CatchUp, Options{}); got != own {
		t.Errorf("the settings are %s", got)
	}
	u.wantWholePlugin(t)
}

func TestThePluginCatchesUpBesideBrokenSettings(t *testing.T) {
	u := newUser(t)
	u.do(Install, Options{})
	u.age("", "settings.json")
	u.Write(".claude/settings.json", "{")
	if err := CatchUp(u.env(), Options{}); err == nil || u.read(u.settings) != "{" {
		t.Errorf("got %v", err)
	}
	u.wantWholePlugin(t)
}

func TestCatchingUpGoesByWhoseSetUpItIs(t *testing.T) {
	for _, c := range []struct {
		name, folder string
		removed      bool
		takenOver    bool
	}{
		{"another program's", "other", false, false},
		{"a program's that is gone", "other", true, true},
		{"an earlier version's, beside this one", "installs/0.9.0", false, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t)
			other := u.Write(c.folder+"/"+executable("glidepath"), "another program")
			u.do(Install, Options{})
			u.Write(pluginDir+programFile, upgrade.Stamp{Program: other}.Module())
			u.Write(".claude/settings.json", `{"statusLine":{"command":"`+shell.Join(other, "statusline")+`"}}`)
			if c.removed {
				u.check(os.Remove(other))
			}
			got := gjson.Get(u.do(CatchUp, Options{}), "statusLine.command").Str
			if stamp, _ := pluginBeside(u.settings).stamp(); (got == shell.Join(u.program, "statusline")) != c.takenOver || (stamp.Program == u.program) != c.takenOver {
				t.Errorf("the status line is %s, and the stamp %+v", got, stamp)
			}
		})
	}
}

func TestAProjectCatchesUpOnlyWhereInstallRan(t *testing.T) {
	for _, ran := range []bool{true, false} {
		u, project := installedUser(t, Options{Project: true})
		u.age("api/", "settings.local.json")
		if !ran {
			u.check(os.RemoveAll(u.env().StateDir()))
		}
		if u.do(CatchUp, Options{Dir: project}); upgrade.Due(u.env(), project) == ran {
			t.Errorf("where install ran is %v, it is still due", ran)
		}
	}
}

func TestHooksOutlastTheFolderOfTheProgram(t *testing.T) {
	for from, to := range map[string]string{
		".local/share/mise/installs/glidepath/1.0.0":                ".local/share/glidepath/bin",
		".nvm/versions/node/v22/bin":                                ".local/share/glidepath/bin",
		"prefix/lib/node_modules/glidepath-linux-x64/bin":           ".local/share/glidepath/bin",
		".npm/_npx/0123abcd/node_modules/glidepath-linux-x64/bin":   ".local/bin",
		".cache/pnpm/dlx/abc/def/node_modules/glidepath-linux-x64":  ".local/bin",
		"tmp/bunx-501-glidepath@latest/node_modules/glidepath-arm/": ".local/bin",
	} {
		u := newUser(t)
		u.program = u.Write(from+"/"+executable("glidepath"), "built")
		lasting := filepath.Join(u.Home, to, executable("glidepath"))
		got := gjson.Get(u.do(Install, Options{}), "statusLine.command").Str
		if stamp, _ := pluginBeside(u.settings).stamp(); got != shell.Join(lasting, "statusline") || u.read(lasting) != "built" || stamp.Origin != u.program {
			t.Errorf("from %s: the status line is %s, and the stamp %+v", from, got, stamp)
		}
		// The copy in ~/.local/bin is the user's only one.
		if u.do(Uninstall, Options{}); (u.read(lasting) != "") != (to == ".local/bin") {
			t.Errorf("from %s: after uninstall the copy is %q", from, u.read(lasting))
		}
	}
}

func TestSharedSettingsKeepTheirSpelling(t *testing.T) {
	for spelling, kept := range map[string]bool{
		`"$HOME/my bin/NAME"`: true, `"${HOME}"/my\ bin/NAME`: true, `~/'my bin'/NAME`: true, `$TOOLS/NAME`: true,
		`'$HOME/my bin/NAME'`: false, `"~/my bin/NAME"`: false, `$HOME/other/NAME`: false,
	} {
		u := newUser(t)
		u.Vars["TOOLS"] = filepath.Dir(u.program)
		u.Write("other/"+executable("glidepath"), "another program")
		u.Write(".claude/settings.json", `{"statusLine":{"type":"command","command":"mine.sh"}}`)
		installed := u.do(Install, Options{})
		inJSON := func(s string) string { return strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s) }
		spelling = inJSON(strings.Replace(spelling, "NAME", executable("glidepath"), 1))
		shared := strings.ReplaceAll(installed, inJSON(shell.Join(u.program)), spelling)
		u.Write(".claude/settings.json", shared)
		want := map[bool]string{true: shared, false: installed}[kept]
		for _, command := range []func(host.Env, Options) error{CatchUp, Install} {
			if got := u.do(command, Options{}); got != want || shared == installed {
				t.Errorf("%s became\n%s", spelling, got)
			}
		}
		if got := u.do(Install, Options{Alerts: new(true)}); strings.Contains(got, spelling+" alert") != kept {
			t.Errorf("with %s, the new entries are\n%s", spelling, got)
		}
	}
}

func TestInstallGivesUpOnAGoThatHangs(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	u := newUser(t)
	goTool := u.Write("go", "#!/bin/sh\nexec /bin/sleep 600\n")
	u.check(os.Chmod(goTool, 0o700))
	out := runner{env: u.env()}
	p, err := out.installPrograms(program{full: u.program, quick: u.program + "-hook", source: &source{dir: u.Home, goTool: goTool, timeout: 3 * time.Second}})
	if err != nil || p.quick != p.full || p.slow == nil || !strings.Contains(p.slow.Error(), "did not end") || !strings.Contains(u.Out.String(), "Waiting for ~/go to build") {
		t.Errorf("got %+v and %v, and it printed %q", p, err, &u.Out)
	}
}
