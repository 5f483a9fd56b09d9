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
		{usage.SevenDay, 95, 72 * time.Hour, WrapUp, WrapUp},
		{usage.SevenDay, 97, 7 * time.Hour, WorkInline, WrapUp},
		{"seven_day_opus", 99, 72 * time.Hour, SwitchModel, WrapUp},
	} {
		w := newWorld().read(c.key, c.used, c.left)
		w.schedule()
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
		if got := s.instead(s.Decide(Spawn{Model: "fable"})); !strings.Contains(got, want) {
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
		w.schedule()
		spawn := Spawn{Unattended: true, Nested: rapid.Bool().Draw(t, "nested")}
		if said := w.ForModel(w.Decide(spawn)); !strings.HasSuffix(said, w.Instruction(spawn.Nested)) {
			t.Fatalf("the gate says %q, and the brief %q", said, w.Instruction(spawn.Nested))
		}
		w.allow()
		if said := w.ForModel(w.Decide(spawn)) + w.Instruction(spawn.Nested); !strings.HasPrefix(said, "The user has opened") || strings.Contains(said, "stop") {
			t.Fatalf("under allow the model hears %q", said)
		}
	})
}
