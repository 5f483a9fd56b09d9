package job

import (
	"slices"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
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

func TestResumeCommands(t *testing.T) {
	now := testkit.Noon()
	job := policy.Job{Sessions: []policy.JobSession{{ID: "one", Dir: "/api"}, {ID: "two", Dir: "/my web"}}}
	for _, c := range []struct {
		budget        policy.Job
		command, want []string
	}{
		{
			policy.Job{Keep: map[usage.Key]float64{usage.SevenDay: 30}, Until: now},
			[]string{"claude", "-c", "-p", "it's late", "--resume", "old", "--allowedTools", "Bash"},
			[]string{`glidepath run --keep week=30 -- claude --resume one -p 'it'"'"'s late' --allowedTools Bash`},
		},
		{
			policy.Job{Until: now.Add(time.Hour)},
			[]string{"./loop.sh"},
			[]string{
				"cd '/my web' && glidepath run --until 2026-12-25T13:00 -- claude --resume two -p 'Go on with the task.'",
				"glidepath run --until 2026-12-25T13:00 -- claude --resume one -p 'Go on with the task.'",
				"glidepath run --until 2026-12-25T13:00 -- ./loop.sh",
			},
		},
	} {
		if got := resumeCommands(now, RunOptions{Budget: c.budget, Command: c.command, Dir: "/api"}, job); !slices.Equal(got, c.want) {
			t.Errorf("got %q\nwant %q", got, c.want)
		}
	}
}
