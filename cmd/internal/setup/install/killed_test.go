package install

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/glidepath/glidepath/cmd/internal/setup/upgrade"
	"github.com/glidepath/glidepath/cmd/internal/setup/userfile"
	"github.com/glidepath/glidepath/internal/host"
)

const pluginDir = ".claude/skills/glidepath/"

// tree lists all that is in the client's folder.
func (u *user) tree() (names []string) {
	u.check(fs.WalkDir(os.DirFS(u.Home), ".claude", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names
}

func (u *user) wantWholePlugin(t *testing.T) {
	t.Helper()
	for name, text := range pluginFiles(program{full: u.program, quick: u.program}, upgrade.Stamp{}) {
		if u.read(filepath.Join(u.Home, pluginDir, name)) != text {
			t.Errorf("%s is not as it should be; the output was:\n%s", name, &u.Out)
		}
	}
}

// A killed run leaves any part of the plugin, and files that are half written.
func TestNextRunCleansUpAfterAKilledOne(t *testing.T) {
	names := slices.Sorted(maps.Keys(embedded()))
	for _, gone := range [][]string{nil, {programFile}, names[:2], names[2:], names} {
		for _, next := range []func(host.Env, Options) error{Install, Uninstall} {
			u := newUser(t)
			u.Write(".claude/settings.json", "{}")
			clean := u.tree()
			u.do(Install, Options{})
			for _, name := range gone {
				u.check(os.Remove(filepath.Join(u.Home, pluginDir, name)))
			}
			for _, dir := range []string{".claude/", pluginDir, pluginDir + "hooks/"} {
				u.Write(dir+userfile.Unfinished+"123", "{")
			}
			u.do(next, Options{})
			if left := u.tree(); strings.Contains(strings.Join(left, ""), userfile.Unfinished) {
				t.Errorf("without %v, it left %v", gone, left)
			}
			u.do(Install, Options{})
			u.wantWholePlugin(t)
			if u.do(Uninstall, Options{}); !slices.Equal(u.tree(), clean) {
				t.Errorf("without %v, it left %v", gone, u.tree())
			}
		}
	}
}

func TestPluginOfTheUsersOwnIsLeftAlone(t *testing.T) {
	u := newUser(t)
	const own = `{"name": "glidepath", "description": "my own"}`
	manifest := u.Write(pluginDir+manifestFile, own)
	u.do(Install, Options{})
	u.do(Uninstall, Options{})
	if u.read(manifest) != own || !strings.Contains(u.Out.String(), "holds something of yours") {
		t.Errorf("the manifest is %q; the output was:\n%s", u.read(manifest), &u.Out)
	}
}

func TestNewerRecordIsLeftAlone(t *testing.T) {
	const (
		original = `{"statusLine":{"type":"command","command":"mine.sh"}}`
		newer    = `{"v":2,"before":["another form"]}`
	)
	u := newUser(t)
	u.Write(".claude/settings.json", original)
	path, err := filepath.Rel(u.Home, recordFile(u.env(), u.settings).Path)
	u.check(err)
	path = u.Write(path, newer)
	if err := Install(u.env(), Options{Replace: true}); err == nil || u.read(u.settings) != original {
		t.Errorf("the user's line was dropped with no way back: %v", err)
	}
	if got := u.do(Install, Options{}); !strings.Contains(got, " gate") || !strings.Contains(u.Err.String(), "left alone") {
		t.Errorf("got %s, and the warning %q", got, &u.Err)
	}
	if got := u.do(Uninstall, Options{}); got != original || u.read(path) != newer {
		t.Errorf("the settings are %s, and the record is %s", got, u.read(path))
	}
}
