package ledger

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

// turn is a request of the session "a", on Opus 5.6 unless it names a model. That
// lists a million tokens at $8 written, $0.20 read and $20 of output.
type turn struct {
	at, written, read, output int
	model, missed             string
}

func (u turn) row(id string) string {
	return fmt.Sprintf(`{"type":"assistant","timestamp":%q,"cwd":"a","sessionId":"s","message":{"id":%q,"model":%q,"diagnostics":{"cache_miss_reason":{"type":%q}},"usage":{`+
		`"cache_creation_input_tokens":%d,"cache_creation":{"ephemeral_1h_input_tokens":%[5]d},"cache_read_input_tokens":%d,"output_tokens":%d}}}`+"\n",
		minute(u.at).Format(time.RFC3339), id, cmp.Or(u.model, "claude-opus-5-6"), u.missed, u.written, u.read, u.output)
}

func turns(prefix string, list ...turn) (rows []string) {
	for i, u := range list {
		rows = append(rows, u.row(fmt.Sprint(prefix, i)))
	}
	return rows
}

func (r *rig) findings(q Query) (found Findings) {
	r.t.Helper()
	q.Limit = usage.FiveHour
	r.must(r.ledger().Read(func(v *View) { found = v.Findings(q) }))
	return found
}

func (f Findings) of(kind Kind) Finding {
	if i := slices.IndexFunc(f.List, func(one Finding) bool { return one.Kind == kind }); i >= 0 {
		return f.List[i]
	}
	return Finding{}
}

func same(a, b float64) bool { return math.Abs(a-b) < 1e-6 }

func TestEachCauseIsFoundAtTheSizeThatWasPlanted(t *testing.T) {
	const sonnet, haiku = "claude-sonnet-5-6", "claude-haiku-4-5"
	opening := turn{at: 1, written: 50_000}
	grown := turn{at: 2, written: 150_000, read: 50_000}
	for name, c := range map[string]struct {
		main, agent  []turn
		since        int
		kind         Kind
		cost, saving float64
		requests     int64
		part         string
	}{
		"a long context": {
			main: []turn{opening, grown, {at: 3, read: 200_000}, {at: 4, read: 200_000}}, kind: LongContext, cost: 0.04, requests: 2,
		},
		"a context at the line": {main: []turn{{at: 1, written: 100_000}, {at: 2, read: 100_000}}, kind: LongContext},
		"a break": {
			main: []turn{opening, grown, {at: 63, written: 201_000}}, kind: CacheRebuild, cost: 1.56, saving: 1.014, requests: 1, part: AfterBreak,
		},
		"a break that began before the range": {
			main: []turn{opening, grown, {at: 63, written: 201_000}}, since: 30, kind: CacheRebuild, cost: 1.56, saving: 1.014, requests: 1, part: AfterBreak,
		},
		"a switch of model": {
			main: []turn{opening, grown, {at: 3, written: 200_000, model: sonnet}}, kind: CacheRebuild, cost: 0.78, saving: 0.507, requests: 1, part: AfterSwitch,
		},
		"a prefix lost within the cache's hour": {
			main: []turn{opening, grown, {at: 61, written: 180_000, read: 20_000}}, kind: CacheRebuild, cost: 1.404, requests: 1, part: NoReason,
		},
		"a cause that the API did not find": {
			main: []turn{opening, grown, {at: 3, written: 200_000, missed: "unavailable"}}, kind: CacheRebuild, cost: 1.56, requests: 1, part: NoReason,
		},
		"changed tools": {
			main: []turn{opening, grown, {at: 3, written: 200_000, missed: "tools_changed"}}, kind: CacheRebuild, cost: 1.56, saving: 1.56, requests: 1, part: ToolsChanged,
		},
		"a changed system prompt": {
			main: []turn{opening, grown, {at: 3, written: 190_000, read: 10_000, missed: "system_changed"}}, kind: CacheRebuild, cost: 1.482, saving: 1.482, requests: 1, part: SystemChanged,
		},
		"changed messages": {
			main: []turn{opening, grown, {at: 3, written: 150_000, read: 50_000, missed: "messages_changed"}}, kind: CacheRebuild, cost: 1.17, saving: 1.17, requests: 1, part: MessagesChanged,
		},
		"a changed model of the same name": {
			main: []turn{opening, grown, {at: 3, written: 200_000, missed: "model_changed"}}, kind: CacheRebuild, cost: 1.56, saving: 1.014, requests: 1, part: AfterSwitch,
		},
		"a change after the cache had expired": {
			main: []turn{opening, grown, {at: 63, written: 200_000, missed: "tools_changed"}}, kind: CacheRebuild, cost: 1.56, saving: 1.014, requests: 1, part: AfterBreak,
		},
		"a compaction's summary":         {main: []turn{opening, grown, {at: 3, written: 18_000, read: 50_000, missed: "messages_changed"}}, kind: CacheRebuild},
		"a short conversation's summary": {main: []turn{opening, {at: 2, written: 18_000, read: 30_000}}, kind: CacheRebuild},
		"an agent's break, which nobody can clear": {
			agent: []turn{opening, grown, {at: 63, written: 200_000}}, kind: CacheRebuild, cost: 1.56, requests: 1, part: AfterBreak,
		},
		"a loss too small to count": {main: []turn{opening, grown, {at: 3, written: 9000, read: 191_000}}, kind: CacheRebuild},
		"an agent beside its parent": {
			main: []turn{opening, {at: 3, read: 50_000}}, agent: []turn{{at: 2, written: 30_000, model: haiku}}, kind: CacheRebuild,
		},
		"an opening context": {main: []turn{opening, grown, {at: 3, read: 200_000}}, kind: OpeningContext, cost: 0.42, saving: 0.252, requests: 3},
		"an opening context before the range": {
			main: []turn{opening, grown, {at: 3, read: 200_000}}, since: 3, kind: OpeningContext, cost: 0.01, saving: 0.006, requests: 1,
		},
		"agents": {
			main: []turn{opening}, agent: []turn{{at: 2, output: 10_000}, {at: 3, output: 40_000}}, kind: Agents, cost: 1, saving: 0.5, requests: 2, part: "Explore",
		},
		"no agents":           {main: []turn{opening}, kind: Agents},
		"a dearer model":      {main: []turn{{at: 1, output: 100_000}}, kind: Model, cost: 1, saving: 1, requests: 1, part: "opus"},
		"the dearest model":   {main: []turn{{at: 1, output: 100_000, model: "claude-mythos-5-2"}}, kind: Model, cost: 2, saving: 2, requests: 1, part: "mythos"},
		"the cheapest model":  {main: []turn{{at: 1, output: 100_000, model: haiku}}, kind: Model},
		"a model, not Claude": {main: []turn{{at: 1, written: 50_000, model: "glm-5"}}, kind: OpeningContext},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.transcript("s", turns("main", c.main...)...)
			r.agent("x", "Explore", turns("agent", c.agent...)...)
			f := r.findings(Query{Since: minute(c.since)}).of(c.kind)
			var part string
			if len(f.Parts) > 0 {
				part = f.Parts[0].Key
			}
			if !same(f.Cost, c.cost) || !same(f.Saving.Cost, c.saving) || f.Requests != c.requests || part != c.part {
				t.Errorf("got $%v and a saving of $%v, in %d requests of %q", f.Cost, f.Saving.Cost, f.Requests, part)
			}
		})
	}
}

func TestAgentsAreGroupedByTheReplyThatStartedThem(t *testing.T) {
	r := newRig(t)
	call := func(id string, at int, calls ...string) string {
		var blocks []string
		for _, call := range calls {
			blocks = append(blocks, `{"type":"tool_use","id":"`+call+`","name":"Agent","input":{}}`)
		}
		return strings.Replace(turn{at: at, output: 1}.row(id), `"usage"`, `"content":[`+strings.Join(blocks, ",")+`],"usage"`, 1)
	}
	r.transcript("s", call("m1", 1, "toolu_1", "toolu_2", "toolu_3"), call("m2", 5, "toolu_4"))
	for i := 1; i <= 4; i++ {
		r.transcript(fmt.Sprint("s/subagents/agent-", i), turn{at: 6, output: 50_000}.row(fmt.Sprint("a", i)))
		r.Write(fmt.Sprintf(".claude/projects/p/s/subagents/agent-%d.meta.json", i), fmt.Sprintf(`{"agentType":"Explore","toolUseId":"toolu_%d"}`, i))
	}
	var got []string
	for _, fanOut := range r.findings(Query{}).of(Agents).FanOuts {
		got = append(got, fmt.Sprintf("%d for $%.0f", fanOut.Conversations, fanOut.Cost))
	}
	if want := []string{"3 for $3", "1 for $1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPointsGoByTheBuiltInWeightsOnDayOne(t *testing.T) {
	r := newRig(t)
	r.transcript("s", turns("m", turn{at: 1, written: 100_000}, turn{at: 2, read: 100_000, output: 1000}, turn{at: 63, written: 100_000})...)
	// In tokens of input, a write weighs 1.25, a read 0.02 and output 5: 257,000 in all.
	r.read(0, 0, 200)
	r.read(100, 25.7, 200)
	if f := r.findings(Query{}).of(CacheRebuild); !same(f.Points, 12.5-0.2) {
		t.Errorf("the rebuild took %v points, want 12.3", f.Points)
	}
}

func TestInputThatWasNeverCachedIsNotLost(t *testing.T) {
	r := newRig(t)
	first := strings.Replace(turn{at: 1, written: 14_000}.row("m1"), `"usage":{`, `"usage":{"input_tokens":6000,`, 1)
	r.transcript("s", first, turn{at: 2, written: 6200, read: 14_000}.row("m2"))
	if f := r.findings(Query{}).of(CacheRebuild); f.Requests > 0 {
		t.Errorf("%d tokens are said to be lost", f.Tokens)
	}
}

func TestALongerCacheIsAdvisedOnlyWhereItPays(t *testing.T) {
	// On the 5-minute cache a million tokens are written for $5, and on the 1-hour cache for $8.
	for pause, want := range map[int]float64{10: 3*0.1*(5-0.2) - 0.1*(8-5), 61: 0} {
		r := newRig(t)
		var rows []string
		for i := range 4 {
			rows = append(rows, strings.Replace(turn{at: i * pause, written: 100_000}.row(fmt.Sprint(i)), "ephemeral_1h", "ephemeral_5m", 1))
		}
		r.agent("x", "Explore", rows...)
		f := r.findings(Query{}).of(CacheRebuild)
		if !same(f.Saving.Cost, want) || want > 0 && f.Changes[0].Key != LongerAgentCache || f.Requests != 3 {
			t.Errorf("pauses of %d minutes: got %+v, want a saving of $%v", pause, f.Changes, want)
		}
	}
}

func TestTeammatesAreAgents(t *testing.T) {
	r := newRig(t)
	r.transcript("lead", reply("m0", "lead", 1, 1))
	for i, name := range []string{"tester", "writer"} {
		r.transcript(name, strings.Replace(reply(name, name, 2, 2<<i), "{", `{"teamName":"t","agentName":"`+name+`",`, 1))
	}
	r.expect(Query{By: ByAgent}, outputs, "teammate=6 main=1")
	if f := r.findings(Query{}).of(Agents); f.Conversations != 2 {
		t.Errorf("got %d agents, want 2", f.Conversations)
	}
}

// A migration has every transcript read again.
func TestStoredRequestsGainWhatIsReadAgain(t *testing.T) {
	r := newRig(t)
	rows := strings.Join(turns("m", turn{at: 1, written: 50_000}, turn{at: 2, written: 50_000, missed: "tools_changed"}), "")
	rows = strings.ReplaceAll(rows, `{"type":"assistant"`, `{"teamName":"t","agentName":"a","entrypoint":"sdk-cli","type":"assistant"`)
	r.transcript("s", strings.NewReplacer("teamName", "x", "entrypoint", "y", "diagnostics", "z").Replace(rows))
	r.expect(Query{By: ByAgent}, func(row Row) string { return fmt.Sprint(row.Requests) }, "main=2")
	r.transcript("s", rows)
	r.expect(Query{By: ByAgent}, func(row Row) string { return fmt.Sprint(row.Requests) }, "teammate=2")
	if parts := r.findings(Query{}).of(CacheRebuild).Parts; len(parts) != 1 || parts[0].Key != ToolsChanged {
		t.Errorf("the reasons are %+v", parts)
	}
}

func TestAChangeShowsAgainstTheWeekBefore(t *testing.T) {
	const day = 24 * 60
	r := newRig(t)
	// Every day has one session. Until a week ago it opened with 60,000 tokens and lost its cache once.
	for ago := 1; ago <= 21; ago++ {
		at := -ago*day + 10
		list := []turn{{at: at, written: 25_000}, {at: at + 1, read: 25_000}}
		if ago > 7 {
			list = []turn{{at: at, written: 60_000}, {at: at + 1, written: 60_000, missed: "tools_changed"}}
		}
		r.transcript(fmt.Sprint(ago), inSession(fmt.Sprint(ago), list...))
	}
	week := r.findings(Query{Since: minute(-7 * day)})
	if f := week.of(OpeningContext); !same(f.Cost, 7*0.205) || !same(f.Earlier.Cost, 7*0.48) {
		t.Errorf("the opening context took $%v, and $%v a week earlier", f.Cost, f.Earlier.Cost)
	}
	if f := week.of(CacheRebuild); f.Kind != CacheRebuild || f.Requests != 0 || !same(f.Earlier.Cost, 7*0.468) {
		t.Errorf("the rebuilds that have stopped are %+v", f)
	}
	if part := r.findings(Query{Since: minute(-2 * day)}); part.Earlier.Total.Requests != 4 {
		t.Errorf("two days are compared with %d requests, want 4", part.Earlier.Total.Requests)
	}
	for _, q := range []Query{{}, {Since: minute(-21 * day), Until: minute(-14 * day)}, {Since: minute(-7 * day), Session: "1"}} {
		if earlier := r.findings(q).Earlier; earlier != nil {
			t.Errorf("%+v is compared with %+v", q, earlier.Total)
		}
	}
}

// inSession returns a transcript of turns in a session of its own.
func inSession(id string, list ...turn) string {
	return strings.ReplaceAll(strings.Join(turns(id+"-", list...), ""), `"sessionId":"s"`, `"sessionId":"`+id+`"`)
}

func TestACapSeesASwitchOfModelAndIsSparedByOne(t *testing.T) {
	const opusCap = usage.Key("seven_day_opus")
	r := newRig(t)
	r.transcript("s", turns("m", turn{at: 1, written: 50_000}, turn{at: 2, written: 50_000, model: "claude-sonnet-5-6"}, turn{at: 3, written: 50_000})...)
	for at, used := range []float64{0, 10} {
		r.must(state.Append(r.store().Dir().History(), usage.Reading{Key: opusCap, Used: used, At: minute(10 * at), ResetsAt: minute(5000)}))
	}
	r.must(r.ledger().Read(func(v *View) {
		found := v.Findings(Query{Limit: opusCap})
		if reasons, saved := found.of(CacheRebuild).Parts, found.of(Model).Saving.Points; len(reasons) != 1 || reasons[0].Key != AfterSwitch || !same(saved, 10) {
			t.Errorf("the reasons are %+v, and Sonnet saves %v points", reasons, saved)
		}
	}))
}
