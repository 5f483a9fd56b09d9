//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestTheAlertCommandHearsOfAWaitOnce(t *testing.T) {
	t.Parallel()
	s := atTheLine(t, 3, 4)
	s.Write("tell", "#!/bin/sh\ncat >>~/events\n")
	s.Config("poll.enabled = false\nalerts.command = \"~/tell\"\n")
	waits := func() string {
		return gjson.Get(s.Read("events"), `..#(event%"waiting_*")#.event`).Raw
	}
	s.Start().Say("BEGIN")
	s.AwaitWaiting(3)
	s.Eventually("the alert", func() bool { return strings.Contains(waits(), "waiting_began") })
	s.Glidepath("allow")
	awaitDone(t, s, 3)
	s.Eventually("the second alert", func() bool { return strings.Contains(waits(), "waiting_ended") })
	s.Glidepath("refresh")
	if waits() != `["waiting_began","waiting_ended"]` {
		t.Errorf("the events are\n%s", s.Read("events"))
	}
}
