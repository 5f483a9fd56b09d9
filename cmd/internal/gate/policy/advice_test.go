package policy

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

func TestAdvice(t *testing.T) {
	for _, c := range []struct {
		key            usage.Key
		used           float64
		left           time.Duration
		session, agent Advice
	}{
		{usage.FiveHour, 20, 2 * time.Hour, WorkNormally, WorkNormally},
		{usage.FiveHour, 80, 2 * time.Hour, WorkInline, WorkInline},
		{usage.FiveHour, 95, 2 * time.Hour, CarryOn, CarryOn},
		{usage.SevenDay, 95, 3 * day, CarryOn, CarryOn},
		{usage.SevenDay, 94, 10 * time.Hour, SizeTheWork, SizeTheWork},
		{"seven_day_opus", 99, 3 * day, SwitchModel, CarryOn},
	} {
		w := newWorld().read(c.key, c.used, c.left)
		w.decide()
		if w.Advice(false) != c.session || w.Advice(true) != c.agent {
			t.Errorf("%+v: the session is to %s, and an agent to %s", c, w.Advice(false), w.Advice(true))
		}
	}
}

func TestWhereOnlyTheAgentsAreTheTrouble(t *testing.T) {
	for want, s := range map[string]State{
		"until those that run have finished": stateOf(60, reading(usage.FiveHour, 20, 0)),
		"switch the agent to another model":  stateOf(0, reading("seven_day_fable", 99, 0)),
	} {
		if got := s.instead(s.Preview(Step{Agents: 1, Model: "fable"})); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheGateNeverContradictsTheBriefOrAllow(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		w := newWorld()
		for _, key := range []usage.Key{usage.FiveHour, usage.SevenDay} {
			w.read(key, float64(rapid.IntRange(70, 100).Draw(t, "used")), key.Length()*time.Duration(rapid.IntRange(40, 99).Draw(t, "left"))/100)
		}
		w.decide()
		w.script()
		spawn := Step{Agents: 1, Agent: rapid.SampledFrom([]string{"", "a"}).Draw(t, "agent")}
		isAgent := spawn.Agent != ""
		if said := w.ForModel(w.Preview(spawn)); !strings.HasSuffix(said, w.Instruction(isAgent)) {
			t.Fatalf("the gate says %q, and the brief %q", said, w.Instruction(isAgent))
		}
		w.allow()
		if said := w.ForModel(w.Preview(spawn)) + w.Instruction(isAgent); !strings.HasPrefix(said, "The user has opened") || strings.Contains(said, "stop") {
			t.Fatalf("under allow the model hears %q", said)
		}
	})
}
