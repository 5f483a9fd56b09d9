package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/poll"
)

// checkLogin returns what keeps a poll from being made with the login, if anything.
func (e *exam) checkLogin() error {
	const orNot = ", or do without polling: `glidepath install --no-poll`"
	login, err := poll.New(e.env, e.cfg, e.store).Login()
	now := e.env.Now()
	about := string(cmp.Or(login.Plan, "a subscription")) + ", in " + e.scrub(login.Where)
	switch {
	case errors.Is(err, poll.ErrOff):
		e.note("login", "not read, since polling is off")
	case err != nil && client.ReadAuth(e.env, ".").Billing != "":
		e.note("login", "an API key or a cloud provider, which has no usage limits")
	case err != nil:
		e.fail("login", e.scrub(err.Error()), "run /login in Claude Code"+orNot)
	case login.Expired(now):
		what, advice := usage.Poll{State: usage.PollExpired}.Trouble()
		e.fail("login", about+", expired "+e.ago(login.ExpiresAt), advice)
		return errors.New(what)
	case !login.ReadsUsage():
		e.fail("login", about+", lacks the scope to read usage", "run /login in Claude Code"+orNot)
		return errors.New("no scope")
	case login.ExpiresAt.IsZero():
		e.pass("login", about)
	default:
		e.pass("login", about+", expires in "+text.Span(login.ExpiresAt.Sub(now)))
	}
	return err
}

func (e *exam) checkPoll(obstacle error) {
	schedule, now := e.store.Schedule(), e.env.Now()
	times := "none made yet"
	if !schedule.LastAt.IsZero() {
		times = "last at " + text.Clock(schedule.LastAt.Truncate(time.Minute), now) + " (" + e.ago(schedule.LastAt) + ")"
	}
	if schedule.Due(now) {
		times += ", next is due"
	} else {
		times += ", next at " + text.Clock(schedule.NextAt, now)
	}
	switch what, advice := schedule.Trouble(); {
	case errors.Is(obstacle, poll.ErrOff):
		e.note("poll", obstacle.Error())
	case obstacle != nil:
		e.note("poll", "waits for a login; "+times)
	case schedule.State == usage.PollOK:
		e.pass("poll", times)
	case what == "", schedule.State == usage.PollNoLogin, schedule.State == usage.PollExpired: // the login has come since
		e.note("poll", times)
	default:
		e.fail("poll", what+": "+e.scrub(schedule.Detail)+"; "+times, advice)
	}
}

func (e *exam) checkReadings() {
	var ages []string
	result := noted
	for _, source := range []usage.Source{usage.FromSession, usage.FromEndpoint, usage.FromClient} {
		age := "never"
		if at := e.store.Heard(source); !at.IsZero() {
			age, result = e.ago(at), passed
		}
		ages = append(ages, string(source)+" "+age)
	}
	e.add(result, "readings", strings.Join(ages, ", "), "")
}

func (e *exam) checkConfig() {
	const most = 5
	path, problems := e.env.ConfigFile(), e.cfg.Problems
	for _, problem := range problems[:min(len(problems), most)] {
		e.fail("config", e.scrub(problem.String()), e.scrub(problem.Hint))
	}
	switch _, err := os.Stat(path); {
	case len(problems) > most:
		e.note("config", fmt.Sprintf("and %d more, which `glidepath config` lists", len(problems)-most))
	case len(problems) > 0:
	case err != nil:
		e.pass("config", "the defaults; there is no "+e.scrub(path))
	default:
		e.pass("config", e.scrub(path))
	}
}

func (e *exam) checkState() {
	dir := e.env.StateDir()
	trial := state.In(e.env).Probe()
	err := state.Write(trial, struct{}{})
	_ = os.Remove(trial.Path) // another doctor may have been quicker
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		e.fail("state", e.scrub(dir+" cannot be written: "+err.Error()), "make it writable, see that its disk has room, or set XDG_STATE_HOME")
	} else {
		e.pass("state", e.scrub(dir))
	}
}

// checkFaults shows the latest kinds of fault. One fails the check only while it is new,
// since nothing tells doctor that its cause was mended.
func (e *exam) checkFaults() {
	const (
		most   = 4
		fresh  = time.Hour
		recent = 7 * 24 * time.Hour
	)
	faults, err := state.Faults(e.env)
	if err != nil {
		e.note("faults", "the log cannot be read")
		return
	}
	kind := func(f state.Fault) string { return f.Command + ": " + e.scrub(f.Message) }
	var latest []state.Fault
	counts := map[string]int{}
	for _, f := range slices.Backward(faults) {
		if e.env.Now().Sub(f.At).Abs() <= recent {
			if counts[kind(f)]++; counts[kind(f)] == 1 {
				latest = append(latest, f)
			}
		}
	}
	if latest == nil {
		e.pass("faults", "none in the last week")
	}
	for _, f := range latest[:min(len(latest), most)] {
		what := fmt.Sprintf("%s (%s, last %s)", kind(f), text.Count(counts[kind(f)], "time"), e.ago(f.At))
		if e.env.Now().Sub(f.At).Abs() <= fresh {
			e.fail("faults", what, cmp.Or(e.scrub(f.Hint), "if nothing above explains it and it comes again, report it with this output"))
		} else {
			e.note("faults", what)
		}
	}
}

func (e *exam) ago(t time.Time) string { return text.Span(e.env.Now().Sub(t)) + " ago" }
