package config

import (
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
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
		got, err := SetPolling(file, false)
		if err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", file, got, err, want)
		}
		if c := Parse([]byte(got)); c.Poll.Enabled || c.Problems != nil || toml.Unmarshal([]byte(got), new(any)) != nil {
			t.Errorf("%q does not read back: %v", got, c.Problems)
		}
	}
	if _, err := SetPolling("ascii = true\n[poll\n", false); err == nil || !strings.HasPrefix(err.Error(), "config.toml:2: ") {
		t.Errorf("a broken file gave %v", err)
	}
}
