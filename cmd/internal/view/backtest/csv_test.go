package backtest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := []usage.Reading{{Key: usage.FiveHour, Used: 42.5, At: testkit.Noon(), ResetsAt: testkit.Noon().Add(140 * time.Minute)}}
	for _, file := range []string{
		"at,limit,used,resets_at\n2026-12-25T12:00:00Z,five_hour,42.5,2026-12-25T14:20:00.000+00:00",
		"\ufeffAt,Limit,Used,Resets At\r\n\r\n,,,\r\n 2026-12-25 13:00 , FIVE_HOUR , 42.5% ,2026-12-25 14:20:00 UTC\r\n",
		"sep=;\nat;limit;used;resets_at\n25.12.2026 13:00;five_hour;42,5;25.12.2026 15:20\n",
		"used\tnote\tresets_at\tlimit\tat\n42.5\ta, b\t12/25/2026 3:20 PM\tfive_hour\t12/25/26 13:00\n",
		"at,limit,used,resets_at\n25/12/2026 13:00,5h,42.5,1798208400\n",
		"at,limit,used,resets_at\r2026-12-25 13:00,five_hour,42.5,2026-12-25 15:20\r",
	} {
		if got, err := ReadCSV("f.csv", strings.NewReader(file), time.FixedZone("CET", 3600)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", file, got, err)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	const head = "at,limit,used,resets_at\n"
	for file, want := range map[string]string{
		"":                                       "f.csv is empty",
		"at,limit,used\n":                        `f.csv:1: the header has no column "resets_at"`,
		head + "\n2026-12-25 12:00,five_hour,1":  "f.csv:3: the row has 3 cells, want 4",
		head + "2026-12-25 12:00,daily,1,":       `f.csv:2: limit is "daily"`,
		head + "2026-12-25 12:00,five_hour,NaN,": `f.csv:2: used is "NaN"`,
		head + "noon,five_hour,1,":               `f.csv:2: at is "noon"`,
		head + "2/3/2026 12:00,five_hour,1,2/3/2026 14:00\n": "day first or month first",
	} {
		if _, err := ReadCSV("f.csv", strings.NewReader(file), time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", file, err, want)
		}
	}
}
