package upgrade

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/testkit"
)

const installed = ".claude/skills/glidepath/" + StampFile

// starts reports whether Notice tries to start a program. A test machine has none, so that is an error.
func starts(m *testkit.Machine) bool { return Notice(m.Env(), filepath.Join(m.Home, "api")) != nil }

func TestWhatIsNoticed(t *testing.T) {
	for name, c := range map[string]struct {
		folder, program, release string
		want                     bool
	}{
		"this release":        {"", "program", host.Version(), false},
		"the first releases":  {"", "program", "", true},
		"another release":     {"", "program", "0.0.1", true},
		"a program that went": {"", "gone", host.Version(), true},
		"a project's plugin":  {"api/", "program", "", true},
		"another project's":   {"web/", "program", "", false},
	} {
		m := testkit.NewMachine(t)
		m.Write("program", "")
		m.Write(c.folder+installed, Stamp{Program: filepath.Join(m.Home, c.program), Release: c.release}.Module())
		if starts(m) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
		if starts(m) {
			t.Errorf("%s: it is tried again at once", name)
		}
		if m.Now = m.Now.Add(time.Minute); starts(m) != c.want {
			t.Errorf("%s: a minute later, want %v", name, c.want)
		}
	}
}

func TestACopyLooksOnceAtEachNewProgram(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Vars["PATH"] = filepath.Join(m.Home, "shims")
	m.Write(installed, Stamp{Program: m.Write("copy", ""), Release: host.Version(), Origin: m.Write("1.0/glidepath", "")}.Module())
	for _, changed := range []string{"copy", "1.0/glidepath", "shims/" + Executable("glidepath")} {
		if m.Write(changed, "new"); !starts(m) {
			t.Errorf("%s is not noticed", changed)
		}
		if m.Now = m.Now.Add(time.Hour); starts(m) {
			t.Errorf("%s is noticed twice", changed)
		}
	}
}

func TestNewer(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"1.10.0", "1.9.0", true}, {"1.9.0", "1.10.0", false}, {"1.0.0", "1.0.0", false}, {"1.0.0", "1.0.0-rc.1", true},
		{"0.0.0-20261231070000-aaaaaaaaaaaa", "0.0.0-20261230070000-ffffffffffff+dirty", true},
		{"dev", "1.0.0", false}, {"1.0.0", "dev", false}, {"", "1.0.0", false},
	} {
		if Newer(c.a, c.b) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
