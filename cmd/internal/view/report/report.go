// Package report prints where the budget went, and the windows that have passed.
//
// A table is for people: it fits the terminal, and its notes say what is estimated
// or missing. JSON and CSV are for programs: what is unknown is null or empty, and
// nothing but data goes to standard output.
package report

import (
	"io"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/cmd/internal/view/scope"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/usage/config"
)

// Formats lists the forms of output, the default first.
func Formats() []string { return []string{"table", "json", "csv"} }

// Options are the flags of report, as typed.
type Options struct {
	scope.Flags
	By, Format string
}

// Run brings the ledger up to date and prints a report.
func Run(env host.Env, cfg config.Config, opts Options) error {
	v := view{Page: page.New(env, cfg), Scope: scope.Open(env, cfg)}
	err := v.Ask(opts.Flags, opts.grouping(), func(view *ledger.View) { v.Table = view.Table(v.Query) })
	switch {
	case err != nil:
		return err
	case opts.Format == "json":
		return page.WriteJSON(env.Out, v.json())
	case opts.Format == "csv":
		v.WarnOfMissing()
		return v.csv(env.Out)
	}
	_, err = io.WriteString(env.Out, v.draw())
	return err
}

// grouping returns what a row is. Unless that is given, it is the next level below the filter.
func (o Options) grouping() ledger.By {
	switch {
	case o.By != "":
		return ledger.By(o.By)
	case o.Session != "":
		return ledger.ByAgent
	case o.Project != "":
		return ledger.BySession
	}
	return ledger.ByProject
}
