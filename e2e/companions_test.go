//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// recipe returns the first code block of docs/budget.md that holds a text.
func recipe(t *testing.T, holding string) string {
	t.Helper()
	page, err := os.ReadFile("../docs/budget.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		if strings.Contains(block[1], holding) {
			return block[1]
		}
	}
	t.Fatalf("no code block holds %q", holding)
	return ""
}

func TestAlertsSoundAndNotify(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Write("desk/pw-play", "#!/bin/sh\necho \"$@\" >>~/played\n")
	l.Write("desk/notify-send", "#!/bin/sh\necho \"$@\" >>~/shown\n")
	l.Setenv("PATH", l.Path("desk")+":"+l.Getenv("PATH"))
	l.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+l.Path("no-bus"))
	l.API.SetLimits(lab.FiveHour(80, 2*time.Hour))
	l.Glidepath("install", "--alerts")
	first, second := l.Start(), l.Start()
	first.Chat()
	second.Chat()
	l.Eventually("the sound", func() bool { return strings.Contains(l.Read("played"), "chime.wav") })
	l.Eventually("the notification", func() bool { return strings.Contains(l.Read("shown"), "ORANGE: 5-hour limit") })
	l.Glidepath("refresh")
	if shown := l.Read("shown"); strings.Count(shown, "ORANGE") != 1 {
		t.Errorf("want one notification, got\n%s", shown)
	}
}

func TestWaitCountsDownToAReset(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(100, 30*time.Minute))
	l.Glidepath("refresh")
	screen := l.Open("sh", "-c", "glidepath wait && echo GO-ON && sleep 600")
	screen.Await(`\A0:\d\d:\d\d  RED 5h 100%, waiting for yellow until`)
	l.API.ResetNow()
	l.Poll()
	screen.Await(`\AThe zone is green now\.\nGO-ON`)
}

func TestTmuxStatusBar(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(80, 2*time.Hour), lab.Week(41, 90*time.Hour), lab.ModelWeek("#(touch ran) #[bg=red]", 14, 90*time.Hour))
	l.Glidepath("refresh")
	inner := l.Open("sleep", "600")
	l.Write("tmux.conf", recipe(t, "status-right"))
	l.Tmux("source-file", l.Path("tmux.conf"))
	window := inner.Window()
	l.Tmux("set", "-t", inner.Pane, "status", "on")
	window.Await(`ORANGE 5h 80% \dh\d\dm · week 41% · Touch ran bg red 14%`)
	if screen := window.Colored(); !regexp.MustCompile(`38;5;166m(\x1b\[\d+m)*ORANGE`).MatchString(screen) {
		t.Errorf("the zone is not orange: %q", screen)
	}
}

func TestPrometheusRecipe(t *testing.T) {
	t.Parallel()
	promtool, err := exec.LookPath("promtool")
	if err != nil {
		t.Fatal("promtool is missing; .ci/run shows how to get it")
	}
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(80, 2*time.Hour), lab.Week(41, 90*time.Hour), lab.ModelWeek("Fa\"ble\\\n}", 14, 90*time.Hour))
	l.Glidepath("refresh")
	l.Write("textfile/.keep", "")
	_, cronCommand, _ := strings.Cut(recipe(t, "* * * * *"), "* * * * *")
	l.Run("sh", "-c", strings.ReplaceAll(cronCommand, "/var/lib/node_exporter", l.Home))
	metrics := l.Read("textfile/glidepath.prom")
	if !strings.Contains(metrics, `glidepath_limit_used_ratio{limit="five_hour"} 0.8`+"\n") {
		t.Errorf("the cron command wrote\n%s", metrics)
	}
	if result := l.Try(metrics, promtool, "check", "metrics"); result.Code != 0 {
		t.Errorf("promtool check metrics: %s%s", result.Out, result.Err)
	}

	// The rule is tried on those very figures, at a time just after they were read and once they are old.
	l.Write("api/rules.yml", recipe(t, "groups:"))
	l.Run(promtool, "check", "rules", "rules.yml")
	var series strings.Builder
	for _, sample := range regexp.MustCompile(`(?m)^(glidepath_\S+) (\S+)$`).FindAllStringSubmatch(metrics, -1) {
		if strings.Contains(sample[1], "_observed_") {
			sample[2] = "0" // where promtool's clock starts
		}
		series.WriteString("      - {series: '" + sample[1] + "', values: '" + sample[2] + "+0x60'}\n")
	}
	l.Write("api/test.yml", `rule_files: [rules.yml]
tests:
  - interval: 1m
    input_series:
`+series.String()+`    alert_rule_test:
      - eval_time: 10m
        alertname: ClaudeBudgetTight
        exp_alerts:
          - exp_labels: {limit: five_hour, severity: warning}
            exp_annotations: {summary: "five_hour is 80% used on "}
      - eval_time: 45m
        alertname: ClaudeBudgetTight
`)
	l.Run(promtool, "test", "rules", "test.yml")
}
