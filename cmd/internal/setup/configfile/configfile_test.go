package configfile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/glidepath/glidepath/cmd/internal/setup/userfile"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage/config"
)

func TestManyAtOnceLoseNoKeyAndLeaveNoFile(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Write(".config/glidepath/"+userfile.Unfinished+"123", "left by a killed one")
	var all sync.WaitGroup
	for i := range 12 {
		all.Go(func() {
			if err := Set(m.Env(), fmt.Sprint("accounts.folder", i), "name"); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	files, _ := os.ReadDir(filepath.Dir(m.Env().ConfigFile()))
	if names := config.Load(m.Env()).AccountNames; len(names) != 12 || len(files) != 1 {
		t.Errorf("the names are %v, and the folder holds %v", names, files)
	}
}

func TestTextIsKeptAsTyped(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Write("smith, jones/notes", "")
	set := func(key, typed string) config.Config {
		if err := Set(m.Env(), key, typed); err != nil {
			t.Errorf("%s %s: %v", key, typed, err)
		}
		return config.Load(m.Env())
	}
	for _, typed := range []string{"~/bin/tell [x]", "curl -d a,b URL", "[ -t 0 ]", `"my tell" # now`, `C:\tell.exe 1,2`, "7", "true", "{a = 1}", "a\u202eb\u009b\x7f"} {
		if got := set("alerts.command", typed).Alerts.Command; !slices.Equal(got, []string{typed}) {
			t.Errorf("the command %q became %q", typed, got)
		}
		if got := set("sync.dir", typed).Sync.Dir; got != typed {
			t.Errorf("the folder %q became %q", typed, got)
		}
	}
	if got := set("alerts.command", `["curl", "-d", "a,b"]`).Alerts.Command; len(got) != 3 {
		t.Errorf("a list became %q", got)
	}
	for typed, want := range map[string][]string{
		"~/work/[old]": {"~/work/[old]"}, "~/smith, jones": {"~/smith, jones"}, "~/a, ~/b": {"~/a", "~/b"}, "2025,2026": {"2025", "2026"}, "[a,b]": {"a", "b"},
	} {
		if got := set("hold.spare", typed).Hold.Spare; !slices.Equal(got, want) {
			t.Errorf("the folders %q became %q", typed, got)
		}
	}
	if printed := config.Load(m.Env()).TOML(); !strings.Contains(printed, `"a\u202eb\u009b\u007f"`) {
		t.Errorf("config prints %s", printed)
	}
}
