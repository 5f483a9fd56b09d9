package status

import (
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

// The store makes no such key, but the formats do not count on that.
func TestAHostileNameStaysText(t *testing.T) {
	now := testkit.Noon()
	snap := usage.NewSnapshot(config.Default(), now, usage.Reading{
		Key: "seven_day_x#(id)\"\\\n\x1b<b>", Used: 107, ResetsAt: now.Add(time.Hour), At: now,
	})
	for format, want := range map[string]string{
		"tmux":       `X##(id)"\ <b> 107%` + "\n",
		"waybar":     `X#(id)\u0026#34;\\ \u0026lt;b\u0026gt; 107%`,
		"prometheus": `used_ratio{limit="seven_day_x#(id)\"\\\n` + "\x1b<b>\"} 1\n",
	} {
		var out strings.Builder
		if err := Write(&out, format, snap, theme.Look{}); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s gives %q, %v; want it to hold %q", format, out.String(), err, want)
		}
	}
}
