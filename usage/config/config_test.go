package config

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const everything = `layout = "compact"
ascii = true
colors = { theme = "colorblind" }
statusline.segments = ["zone", "cost"]

[poll]
enabled = false
interval = "1h30m"

[zones]
policy = "fixed"
yellow = 60.5
fixed_weekly = [70, 80, 99]

[week]
days = ["sun", "thu"]
hours = "22:30-06:00"

[gate]
mode = "ask"
exempt = ["Explore"]
downgrade = "haiku"

[prices."claude-new-1.5"]
input = 1
output = 0
`

func TestWhatIsPrintedReadsBack(t *testing.T) {
	for _, c := range []Config{Default(), Parse([]byte(everything)), Parse([]byte(`layout = "line"`))} {
		if again := Parse([]byte(c.TOML())); len(c.Problems) > 0 || !reflect.DeepEqual(again.TOML(), c.TOML()) || len(again.Problems) > 0 {
			t.Errorf("%+v\nread back as\n%+v", c, again)
		}
	}
	c := Parse([]byte(everything))
	if c.Poll.Enabled || c.Poll.Interval != 90*time.Minute || c.Week.From != 22*time.Hour+30*time.Minute || c.Week.Off[time.Thursday] ||
		c.Theme != "colorblind" || *c.Prices["claude-new-1.5"].Output != 0 || c.Prices["claude-new-1.5"].CacheRead != nil {
		t.Errorf("got %+v", c)
	}
}

func TestAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everything)
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(everything, "\n", "\r\n"),
		"UTF-16":       utf16,
		"letter case":  strings.NewReplacer("compact", "Compact", `"ask"`, `"ASK"`, "1h30m", "1H 30M", `"sun"`, `"Sunday"`, "[gate]", "[Gate]", "true", `"True"`).Replace(everything),
	} {
		if got := Parse([]byte(file)); !reflect.DeepEqual(got, Parse([]byte(everything))) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAWrongValueFallsBackAlone(t *testing.T) {
	want := Default()
	want.ASCII = true
	for row, problem := range map[string]string{
		`layout = "wide"`:                 `layout is "wide", want one of "stacked", "compact", "line"`,
		`poll.interval = "1m"`:            `poll.interval is "1m", want a duration from "3m" to "24h"`,
		`poll.interval = 300`:             `poll.interval is 300`,
		`zones.red = 90`:                  `want falling cushions`,
		`zones.red = nan`:                 `zones.red is NaN`,
		`zones.fixed_weekly = [9, 8, 99]`: `want three rising percentages`,
		`week.days = []`:                  `want a list of days`,
		`week.hours = "9:75-17"`:          `want a span`,
		`gate.exempt = [1]`:               `want a list of names`,
		`gate.mdoe = "off"`:               `unknown key gate.mdoe (the nearest known key is gate.mode)`,
		`theme = "pastel"`:                `nearest known key is colors.theme`,
		`prices.opus.inptu = 3`:           `nearest known key is prices.opus.input`,
		`"\u001b[2J" = 1`:                 `unknown key [2j`,
	} {
		got := Parse([]byte("ascii = true\n" + row))
		if len(got.Problems) != 1 || got.Problems[0].Line != 2 || !strings.Contains(fmt.Sprintf("%s (%s)", got.Problems[0], got.Problems[0].Hint), problem) {
			t.Errorf("%s: got %q, want %s", row, got.Problems, problem)
		}
		if got.Problems = nil; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", row, got)
		}
	}
}

func TestAFileThatDoesNotParseFallsBackWhole(t *testing.T) {
	for _, row := range []string{"layout = compact", "[poll", "ascii = false", `x = "`, "x = " + strings.Repeat("[", 500_000)} {
		if got := Parse([]byte("ascii = true\n" + row + "\n")); got.ASCII || len(got.Problems) != 1 || got.Problems[0].Line != 2 {
			t.Errorf("%.20s: got %+v", row, got)
		}
	}
}

func TestTheManualListsEveryKeyWithItsDefault(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference.md")
	if err != nil {
		t.Fatal(err)
	}
	var got, want []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z_.]+)` \\| `(.*?)` \\|").FindAllStringSubmatch(string(page), -1) {
		got = append(got, row[1]+" = "+row[2])
	}
	for _, s := range new(Default()).settings() {
		want = append(want, s.key+" = "+literal(s.get()))
		for _, option := range regexp.MustCompile(`"([^"]+)"`).FindAllStringSubmatch(s.want, -1) {
			if !strings.Contains(string(page), option[1]) {
				t.Errorf("the page does not mention %s for %s", option[0], s.key)
			}
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the page has\n%s\n\nand the code\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everything))
	f.Add([]byte(Default().TOML()))
	f.Fuzz(func(t *testing.T, file []byte) {
		if again := Parse([]byte(Parse(file).TOML())); len(again.Problems) > 0 {
			t.Fatalf("what is printed has problems: %q", again.Problems)
		}
	})
}

func TestAZeroPartTakesItsDefaultUnlessItWasChosen(t *testing.T) {
	if got := (Config{}).OrDefault(); !reflect.DeepEqual(got, Default()) {
		t.Errorf("the zero Config gave %+v", got)
	}
	part := Config{Layout: "compact"}
	part.Zones.Policy = "fixed"
	if got := part.OrDefault(); got.Layout != "compact" || got.Zones.Policy != "fixed" || got.Zones.FixedWeekly[2] != 95 {
		t.Errorf("a partial Config gave %+v", got)
	}
	if got := Parse([]byte(`hold = { enabled = false, keep = 0, max = "0" }`)).OrDefault(); !reflect.ValueOf(got.Hold).IsZero() {
		t.Errorf("a hold of zeros from the file became %+v", got.Hold)
	}
}

func TestAnUnknownSegmentDropsOnlyItself(t *testing.T) {
	got := Parse([]byte(`statusline.segments = ["Zone", "wether", "5h"]`))
	if !reflect.DeepEqual(got.Segments, []string{"zone", "five_hour"}) || len(got.Problems) != 1 || !strings.Contains(got.Problems[0].Message, `"wether"`) {
		t.Errorf("got %q, %q", got.Segments, got.Problems)
	}
}
