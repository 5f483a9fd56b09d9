package job

import (
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestParseUntil(t *testing.T) {
	now := testkit.Noon().In(time.FixedZone("", 3600)) // 13:00
	for typed, want := range map[string]string{
		"08:00": "26 07:00", "8:00": "26 07:00", "8 am": "26 07:00", "13:00": "26 12:00", "13:01": "25 12:01", "1:30PM": "25 12:30",
		"8h": "25 20:00", "1d 2h": "26 14:00", "2026-12-27 08:00": "27 07:00", "2026/12/27T08:00": "27 07:00", "2026-12-27T08:00:00Z": "27 08:00",
		"": "", "8": "", "25:00": "", "0": "", "2026-12-24 08:00": "", "2026-12-27": "", "tomorrow": "",
	} {
		got := ""
		if at, err := ParseUntil(typed, now); err == nil {
			got = at.Format("02 15:04")
		}
		if got != want {
			t.Errorf("%q is %q, want %q", typed, got, want)
		}
	}
}
