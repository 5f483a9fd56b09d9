package ledger

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// growing returns a conversation that opens with 20,000 tokens and grows by each of some numbers of tokens.
func growing(growth []int) []turn {
	list := []turn{{written: 20_000, output: 500}}
	for i, tokens := range growth {
		list = append(list, turn{at: i + 1, written: tokens, read: list[i].read + list[i].written, output: 500})
	}
	return list
}

// priceUnder plays such a conversation from its start under a window, and returns its list price.
// It shares no code with the ledger's replay.
func priceUnder(window int, growth []int) float64 {
	const write, read, output = 8e-6, 0.2e-6, 20e-6
	context, price := 20_000.0, 20_000*write+500*output
	for _, tokens := range growth {
		cached := context
		if context >= float64(window-33_000) {
			price += context*read + 6000*output
			cached, context = 20_000, 20_000+6000+12_000+20_000
		}
		context += float64(tokens)
		price += cached*read + (context-cached)*write + 500*output
	}
	return price
}

func TestNoCompactionIsAdvisedWhereItWouldCostMore(t *testing.T) {
	r := newRig(t)
	for session := range 20 {
		r.transcript(fmt.Sprint(session), inSession(fmt.Sprint(session), growing(slices.Repeat([]int{2000}, 55))...))
	}
	f := r.findings(Query{}).of(LongContext)
	if f.Tokens != 130_000 || f.Cost == 0 || len(f.Changes) > 0 {
		t.Errorf("contexts of up to %d tokens cost $%v, and the advice is %+v", f.Tokens, f.Cost, f.Changes)
	}
}

func TestTheAdvisedWindowSavesWhatAnotherReplaySays(t *testing.T) {
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 0))
		growth := make([]int, 300+random.IntN(300))
		for i := range growth {
			growth[i] = random.IntN(3000)
		}
		r := newRig(t)
		r.transcript("s", turns("m", growing(growth)...)...)
		f := r.findings(Query{}).of(LongContext)
		if len(f.Changes) != 1 {
			t.Fatalf("seed %d: the changes are %+v", seed, f.Changes)
		}
		price := priceUnder(int(f.Changes[0].Tokens), growth)
		if want := priceUnder(1e9, growth) - price; !same(f.Saving.Cost, want) {
			t.Errorf("seed %d: %d saves $%v, want $%v", seed, f.Changes[0].Tokens, f.Saving.Cost, want)
		}
		for _, window := range compactWindows() {
			if priceUnder(int(window), growth) < price {
				t.Errorf("seed %d: %d is better than %d", seed, window, f.Changes[0].Tokens)
			}
		}
	}
}

func TestAReplayKeepsARealCompactionAndGoesOnIntoTheRange(t *testing.T) {
	growth := slices.Repeat([]int{1000}, 340)
	first := growing(growth)
	// The client compacts back to the opening context, and the same conversation follows again.
	second := growing(growth)
	second[0].written, second[0].read = 0, 20_000
	for i := range second {
		second[i].at += len(first)
	}
	r := newRig(t)
	r.transcript("s", turns("m", append(first, second...)...)...)
	whole := r.findings(Query{}).of(LongContext)
	once := priceUnder(1e9, growth) - priceUnder(int(whole.Changes[0].Tokens), growth)
	if later := r.findings(Query{Since: minute(len(first))}).of(LongContext); !same(whole.Saving.Cost, 2*once) || !same(later.Saving.Cost, once) {
		t.Errorf("both halves save $%v and the second $%v, want $%v for each", whole.Saving.Cost, later.Saving.Cost, once)
	}
}
