package config

import (
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/glidepath/glidepath/internal/tomltext"
)

func TestSetPolling(t *testing.T) {
	for file, want := range map[string]string{
		"":                   "[poll]\nenabled = false\n",
		"\nascii = true # a": "\nascii = true # a\n\n[poll]\nenabled = false\n",
		"[gate]\r\n":         "[gate]\r\n\r\n[poll]\r\nenabled = false\r\n",
		"[poll]":             "[poll]\nenabled = false\n",
		"[poll] # mine\n# enabled = true\n[gate]\n":  "[poll] # mine\nenabled = false\n# enabled = true\n[gate]\n",
		"[Poll]\n  Enabled\t=  \"True\" # why\n":     "[Poll]\n  Enabled\t=  false # why\n",
		"poll.enabled=true":                          "poll.enabled=false",
		"poll.interval = '9m'\n":                     "poll.enabled = false\npoll.interval = '9m'\n",
		"poll = {}\n":                                "poll = { enabled = false}\n",
		"poll = { interval = '9m' }\n":               "poll = { enabled = false, interval = '9m' }\n",
		"poll = { enabled = true, interval = '9m' }": "poll = { enabled = false, interval = '9m' }",
	} {
		got, err := Set(file, "poll.enabled", "false")
		if err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", file, got, err, want)
		}
		if c := Parse([]byte(got)); c.Poll.Enabled || c.Problems != nil || toml.Unmarshal([]byte(got), new(any)) != nil {
			t.Errorf("%q does not read back: %v", got, c.Problems)
		}
	}
	if _, err := Set("ascii = true\n[poll\n", "poll.enabled", "false"); err == nil || !strings.HasPrefix(err.Error(), "config.toml:2: ") {
		t.Errorf("a broken file gave %v", err)
	}
}

func TestSetChangesOneKeyAndNoOtherByte(t *testing.T) {
	for _, c := range [][4]string{
		{"", "layout", "Compact", "layout = \"compact\"\n"},
		{"# mine\nascii = true # a\n\n[gate]\n", "Clock", "12h", "# mine\nascii = true # a\nclock = \"12h\"\n\n[gate]\n"},
		{"[gate]\nexempt = [\n 'a', # one\n] # two\n", "gate.exempt", "Explore, Plan", "[gate]\nexempt = [\"Explore\", \"Plan\"] # two\n"},
		{"gate.exempt = ['a']\n", "gate.exempt", "", "gate.exempt = []\n"},
		{"[hold]\n", "zones.fixed_weekly", "70,80,90", "[hold]\n\n[zones]\nfixed_weekly = [70, 80, 90]\n"},
		{"[statusline]\n", "statusline.segments", `["zone", "cost"]`, "[statusline]\nsegments = [\"zone\", \"cost\"]\n"},
		{"[statusline]\n", "statusline.separator", " > ", "[statusline]\nseparator = \" > \"\n"},
		{"[colors]\n", "colors.red", "#FF0000", "[colors]\nred = \"#ff0000\"\n"},
		{"[prices.a]\ninput = 1\n", "prices.b-1.5.output", "2", "[prices.a]\ninput = 1\n\n[prices.\"b-1.5\"]\noutput = 2\n"},
		{"[prices]\na.input = 1\n", "prices.a.output", "2", "[prices]\na.output = 2\na.input = 1\n"},
		{"prices = { a = { input = 1 } }\n", "prices.a.output", "2", "prices = { a = { output = 2, input = 1 } }\n"},
		{"prices = { a.input = 1 }\n", "prices.a.output", "2", "prices = { a.output = 2, a.input = 1 }\n"},
		{"prices = { a = { input = 1 } }\n", "prices.b.input", "2", "prices = { b.input = 2, a = { input = 1 } }\n"},
		{"[accounts]\n", `accounts.".claude-work"`, "work", "[accounts]\n\".claude-work\" = \"work\"\n"},
		{"layuot = 1\n", "ascii", "true", "layuot = 1\nascii = true\n"},
	} {
		got, err := Set(c[0], c[1], c[2])
		if err != nil || got != c[3] || toml.Unmarshal([]byte(got), new(any)) != nil {
			t.Errorf("%s = %s in %q: got %q, %v; want %q", c[1], c[2], c[0], got, err, c[3])
		}
	}
}

func TestSetRefusesWhatWouldBeAProblem(t *testing.T) {
	for _, c := range [][3]string{
		{"gate.mdoe", "off", "unknown key gate.mdoe"},
		{"layout", "wide", `layout cannot be "wide", want one of`},
		{"layout", "'line'\nascii = true", "layout cannot be"},
		{"colors.red", "256", "want a colour"},
		{"zones.red", "90", "want falling cushions"},
		{"statusline.segments", "zone,wether", `no segment "wether"`},
	} {
		if got, err := Set("", c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s = %s: got %q, %v; want %s", c[0], c[1], got, err, c[2])
		}
	}
}

func TestSetTakesEveryKeyInEveryShapeOfFile(t *testing.T) {
	chosen := Parse([]byte("layout = 'compact'\nweek.days = ['sun']\nalerts.command = ['a', 'b c']\nhold.max = '2h'\nzones.fixed_weekly = [70, 80, 99]")).TOML()
	for _, file := range []string{"", "[hold]", "hold = { keep = 3 }\nweek.days = ['mon']", Default().TOML()} {
		table, keys := "", 0
		for row := range strings.Lines(chosen) {
			name, value, isPair := strings.Cut(strings.TrimSpace(row), " = ")
			if strings.HasPrefix(row, "[") {
				table = strings.Trim(name, "[]") + "."
			}
			if !isPair || strings.HasPrefix(row, "#") {
				continue
			}
			keys++
			edited, err := Set(file, table+name, value)
			if got := tomltext.Find(Parse([]byte(edited)).TOML(), pathOf(table+name)); err != nil || got != value || toml.Unmarshal([]byte(edited), new(any)) != nil {
				t.Errorf("%s%s in %.20q: got %q, %v", table, name, file, got, err)
			}
		}
		if keys < 40 {
			t.Fatalf("tried only %d keys", keys)
		}
	}
}
