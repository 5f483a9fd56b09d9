package dashboard

import (
	"os"
	"strings"
	"testing"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

func TestSpendRepairsTheLedgerAndSaysWhatIsMissing(t *testing.T) {
	m := newMachine(t)
	m.read(0, 6)
	path := m.Write(".claude/projects/p/s.jsonl", `{"type":"assistant","timestamp":"2026-12-25T11:30:00Z","message":{"id":"m","usage":{"output_tokens":1}}}`+"\n")
	m.check(ledger.New(m.Env(), config.Default(), m.store()).Update())
	m.check(os.Remove(path))
	m.check(os.Truncate(state.In(m.Env()).Ledger().Path, 5000))
	if spend := m.Spend(m.Live("")); spend.Err != nil || !strings.Contains(spend.Limits[usage.FiveHour].Missing, "at least 1 request made") {
		t.Errorf("got %+v", spend)
	}
}
