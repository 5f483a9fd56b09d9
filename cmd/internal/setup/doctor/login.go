package doctor

import (
	"cmp"
	"errors"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage/poll"
)

var errNotNeeded = errors.New("this set-up works without a stored login")

// checkLogin returns what keeps a poll from being made with the login, if anything.
func (c *checker) checkLogin(dir string, recent []recentSession) error {
	const orNot = ", or do without polling: `glidepath install --no-poll`"
	auth := claudecode.ReadAuth(c.env, dir)
	if auth.Billing != "" {
		c.note("login", "not needed: "+auth.Billing+" selects an API key or a cloud provider, which has no usage limits")
		return errNotNeeded
	}
	login, err := poll.New(c.env, c.cfg, c.store).Login()
	now := c.env.Now()
	about := string(cmp.Or(login.Plan, "a subscription")) + ", in " + c.scrub(login.Where)
	switch {
	case errors.Is(err, poll.ErrOff):
		c.note("login", "not read, since polling is off")
	case errors.Is(err, claudecode.ErrNoLogin) && len(recent) > 0 && recent[0].record.Billing != "":
		c.note("login", "not needed: the last session had no usage limits ("+c.scrub(recent[0].record.Billing)+")")
		return errNotNeeded
	case errors.Is(err, claudecode.ErrNoLogin) && (auth.OwnToken || len(recent) > 0 && recent[0].record.Subscribed):
		c.note("login", "none is stored where glidepath looks, so the figures come from sessions, without per-model caps and credits")
		return errNotNeeded
	case err != nil:
		c.fail("login", c.scrub(err.Error()), "run /login in Claude Code"+orNot)
	case login.Expired(now):
		what, advice := wording.PollTrouble(quota.Poll{State: quota.PollExpired})
		c.fail("login", about+", expired "+c.ago(login.ExpiresAt), advice)
		return errors.New(what)
	case !login.ReadsUsage():
		c.fail("login", about+", lacks the scope to read usage", "run /login in Claude Code"+orNot)
		return errors.New("no scope")
	case login.ExpiresAt.IsZero():
		c.pass("login", about)
	default:
		c.pass("login", about+", expires in "+text.Span(login.ExpiresAt.Sub(now)))
	}
	return err
}

func (c *checker) checkPoll(obstacle error) {
	schedule, now := (*quota.Store)(c.store).Schedule(), c.env.Now()
	times := "none made yet"
	if !schedule.LastAt.IsZero() {
		times = "last at " + text.Clock(c.cfg.Clock).When(schedule.LastAt.Truncate(time.Minute), now) + " (" + c.ago(schedule.LastAt) + ")"
	}
	if schedule.Due(now) {
		times += ", next is due"
	} else {
		times += ", next at " + text.Clock(c.cfg.Clock).When(schedule.NextAt, now)
	}
	switch what, advice := wording.PollTrouble(schedule); {
	case errors.Is(obstacle, poll.ErrOff):
		c.note("poll", obstacle.Error())
	case errors.Is(obstacle, errNotNeeded):
		c.note("poll", "not needed")
	case obstacle != nil:
		c.note("poll", "waits for a login; "+times)
	case schedule.State == quota.PollOK:
		c.pass("poll", times)
	case what == "", schedule.State == quota.PollNoLogin, schedule.State == quota.PollExpired: // the login has come since
		c.note("poll", times)
	default:
		c.fail("poll", what+": "+c.scrub(schedule.Detail)+"; "+times, advice)
	}
}
