// Package report prints where the budget went, and the windows that have passed.
//
// A table is for people: it fits the terminal, and its notes say what is estimated
// or missing. JSON and CSV are for programs: what is unknown is null or empty, and
// nothing but data goes to standard output.
package report

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/charmbracelet/x/term"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

// Formats lists the forms of output, the default first.
func Formats() []string { return []string{"table", "json", "csv"} }

// Options are the flags of report, as typed.
type Options struct{ By, Since, Until, Limit, Format string }

// Run brings the ledger up to date and prints a report.
func Run(env host.Env, cfg config.Config, opts Options) error {
	store := usage.Open(env, cfg)
	snap := store.Snapshot(usage.Query{Passive: true})
	query, err := opts.query(snap)
	if err != nil {
		return err
	}

	book := ledger.New(env, cfg, store)
	shown := progress{out: env.Err, look: cfg.Look(env, true), width: width(env, env.Err), next: time.Now().Add(progressDelay)}
	if host.IsTerminal(env.Err) {
		book.Progress = shown.draw
	}
	book.Warn = func(err error) {
		shown.clear()
		fmt.Fprintln(env.Err, "warning:", text.Clean(err.Error()))
	}
	table, err := book.Report(query)
	if shown.clear(); err != nil {
		return err
	}

	switch opts.Format {
	case "json":
		return writeJSON(env.Out, reportJSON(query, table))
	case "csv":
		return reportCSV(env.Out, table)
	}
	v := view{newPage(env, cfg), query, table, snap, store.Account.ConfigDir, env.Tilde}
	_, err = io.WriteString(env.Out, v.draw())
	return err
}

// width returns the columns that a stream has, or 0 for any number.
func width(env host.Env, stream io.Writer) int {
	columns := env.Columns()
	if file, ok := stream.(*os.File); ok && columns == 0 {
		columns, _, _ = term.GetSize(file.Fd()) // it fails off a terminal
	}
	return columns
}

// A scan that is over sooner than this shows no progress.
const progressDelay = 200 * time.Millisecond

// progress is one line on a terminal, redrawn in place.
type progress struct {
	out   io.Writer
	look  theme.Look
	width int
	next  time.Time
	drawn bool
}

func (p *progress) draw(done, total int64) {
	line := "waiting for another glidepath that is reading transcripts"
	if total > 0 {
		if time.Now().Before(p.next) {
			return
		}
		share := 100 * float64(done) / float64(total)
		line = fmt.Sprintf("reading transcripts %s %s of %d MB", bar.Thin(share, 20, theme.Accent, p.look), text.Percent(share), total/1e6)
	}
	if p.width > 0 {
		line = text.Truncate(line, p.width-1, "")
	}
	fmt.Fprint(p.out, "\r", line, "\x1b[K")
	p.drawn, p.next = true, time.Now().Add(progressDelay/2)
}

func (p *progress) clear() {
	if p.drawn {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.drawn = false
	}
}
