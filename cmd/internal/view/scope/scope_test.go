package scope

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage/theme"
)

func TestMoment(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago") // where summer time starts at midnight
	if err != nil {
		t.Fatal(err)
	}
	const day = "2026-12-01T03:00:00Z 2026-12-02T03:00:00Z"
	for typed, want := range map[string]string{
		"2026-12-01": day, " 2026/12/1 ": day, "2026.12.01": day, "20261201": day,
		"2026-09-06":                "2026-09-06T04:00:00Z 2026-09-07T03:00:00Z",
		"Yesterday":                 "2026-12-24T03:00:00Z 2026-12-25T03:00:00Z",
		"3d20h":                     "2026-12-21T16:00:00Z 2026-12-21T16:00:00Z",
		"90m":                       "2026-12-25T10:30:00Z 2026-12-25T10:30:00Z",
		"7D":                        "2026-12-18T12:00:00Z 2026-12-18T12:00:00Z",
		"2026-12-01 09:30":          "2026-12-01T12:30:00Z 2026-12-01T12:30:00Z",
		"2026-12-01T09:30:00+01:00": "2026-12-01T08:30:00Z 2026-12-01T08:30:00Z",
		"999999999w":                "1827-02-16T12:00:00Z 1827-02-16T12:00:00Z",
		"01/12/2026":                "", "2026-02-30": "", "-3d": "", "3y": "", "d": "",
	} {
		var got string
		if start, end, err := moment("--since", typed, testkit.Noon().In(zone)); err == nil {
			got = *page.Stamp(start) + " " + *page.Stamp(end)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestProgressIsOneRowThatIsCleared(t *testing.T) {
	var out strings.Builder
	quick := progress{out: &out, now: time.Now, next: time.Now().Add(time.Hour)}
	quick.draw(1, 2)
	quick.clear()
	long := progress{out: &out, now: time.Now, look: theme.Look{ASCII: true}}
	long.draw(250e6, 1000e6)
	long.clear()
	if want := "\rreading transcripts =====--------------- 25% of 1000 MB\x1b[K\r\x1b[K"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestAProjectIsFoundAsPeopleTypeIt(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Write("src/api/db/schema.sql", "")
	m.Write("src/new/main.go", "")
	api, other := filepath.Join(m.Home, "src", "api"), filepath.Join(m.Home, "old", "api")
	var sessions []ledger.Session
	for _, folder := range []string{api, api, other, api + "-docs", m.Home, `C:\Work\Shop`} {
		sessions = append(sessions, ledger.Session{Project: folder})
	}
	s := Scope{Env: m.Env()}
	for _, c := range []struct{ in, typed, want string }{
		{"src/api", ".", api},
		{"src/api/db", ".", api},
		{"src/api/db", "../", api},
		{"src/new", ".", "matches no project"},
		{"", "~", m.Home},
		{"", "~/src/api/", api},
		{"", other, other},
		{"", "OLD/api", other},
		{"", "api", "matches 2 projects"},
		{"", "docs", api + "-docs"},
		{"", "shop", `C:\Work\Shop`},
		{"", "c:/work/shop", `C:\Work\Shop`},
		{"", "", "matches no project"},
	} {
		t.Chdir(filepath.Join(m.Home, c.in))
		got, err := s.findProject(c.typed, sessions)
		if got != c.want && (err == nil || !strings.HasSuffix(err.Error(), c.want)) {
			t.Errorf("%q in %q: got %q, %v, want %q", c.typed, c.in, got, err, c.want)
		}
	}
}
