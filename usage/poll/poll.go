// Package poll asks Anthropic's usage endpoint for an account's figures, with
// the login that Claude Code holds.
//
// The token is only read. It is never refreshed, which would log the user out,
// and never stored, logged, put on a command line or sent after a redirect.
// Nothing that a server says is repeated either, since that could hold the token.
//
// The endpoint allows about 30 requests an hour, shared with the user's other
// tools. So the time of the next attempt is stored before each request, and a
// process that cannot store it sends nothing.
//
// On macOS the login is read from the Keychain, which gets 10 seconds to answer.
// A program that imports this package is never started a second time for that.
package poll

import (
	"cmp"
	"errors"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/keychain"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// How long the next attempt waits, when that is not the config's interval.
const (
	afterNoRequest = time.Minute
	afterFailure   = 5 * time.Minute
	afterRejection = 6 * time.Hour
	longestBackoff = 2 * time.Hour
)

// timeout is how long the Keychain and the endpoint each get to answer.
const timeout = 10 * time.Second

// Poller polls for one account.
type Poller struct {
	env     host.Env
	cfg     config.Config
	store   *quota.Store
	timeout time.Duration
}

// New returns a Poller for the store of the account that the client is logged in to.
func New(env host.Env, cfg config.Config, store *usage.Store) *Poller {
	return &Poller{env: env, cfg: cfg.OrDefault(), store: (*quota.Store)(store), timeout: timeout}
}

// An outcome is how an attempt went, and how long the next one waits.
type outcome struct {
	state   quota.PollState
	detail  string
	wait    time.Duration
	backoff time.Duration
}

func failed(detail string) outcome {
	return outcome{state: quota.PollFailed, detail: detail, wait: afterFailure}
}

func rejected(detail string) outcome {
	return outcome{state: quota.PollRejected, detail: detail, wait: afterRejection}
}

// Run polls if a poll is due, and returns the schedule as it is then. tried is
// false if it was not yet time. Where the login was what stood in the way, Run
// always looks at it again, which costs no request.
//
// A poll that went wrong shows in the schedule's State. An error means that the
// state folder could not be used.
func (p *Poller) Run() (schedule quota.Poll, tried bool, err error) {
	unlock, err := p.lock()
	if err != nil {
		return schedule, false, err
	}
	defer unlock()

	saved := p.store.Schedule()
	early := !saved.Due(p.env.Now())
	endpoint, err := p.endpoint()
	switch {
	case err != nil && early && !aboutLogin(saved.State):
		// Turning polling off and on again must not cut a wait short.
		return quota.Poll{State: quota.PollOff, Detail: err.Error()}, true, nil
	case err != nil:
		return p.record(saved, outcome{state: quota.PollOff, detail: err.Error(), wait: afterNoRequest})
	case early && !aboutLogin(saved.State):
		return saved, false, nil
	}

	found, err := p.credential()
	next := saved
	next.Login, next.Plan = found.fingerprint(), cmp.Or(found.Plan, saved.Plan)
	switch {
	case errors.Is(err, keychain.ErrTimeout):
		next.LastAt = p.env.Now().UTC() // by which a clock that is set back is noticed
		return p.record(next, failed(err.Error()))
	case err != nil:
		return p.record(next, outcome{state: quota.PollNoLogin, detail: err.Error(), wait: afterNoRequest})
	case found.Expired(p.env.Now()):
		return p.record(next, outcome{state: quota.PollExpired, detail: "the token is past its expiry", wait: afterNoRequest})
	case early && saved.State == quota.PollRejected && saved.Login == next.Login:
		return saved, false, nil
	case !found.ReadsUsage():
		return p.record(next, rejected(lacksScope))
	}
	return p.request(next, endpoint, found.token)
}

// aboutLogin reports whether a state ends when the login or the config changes,
// rather than at its time.
func aboutLogin(s quota.PollState) bool {
	return s == quota.PollNoLogin || s == quota.PollExpired || s == quota.PollRejected || s == quota.PollOff
}

// lock keeps an account to one attempt, and so one Keychain child, at a time.
// It outwaits another attempt, whose result is then there to report.
func (p *Poller) lock() (unlock func(), err error) {
	return state.Lock(p.store.Dir().Lock("poll"), 3*timeout)
}

// request makes the one request of an attempt, and stores what came of it.
func (p *Poller) request(next quota.Poll, endpoint, token string) (quota.Poll, bool, error) {
	// If this process dies, the schedule stands as after a failure.
	next.LastAt = p.env.Now().UTC()
	next.NextAt = next.LastAt.Add(max(afterFailure, next.Backoff))
	if aboutLogin(next.State) {
		next.State, next.Detail = "", ""
	}
	if err := p.store.SetSchedule(next); err != nil {
		return next, false, err
	}

	answer, err := p.fetch(endpoint, token)
	var result outcome
	if err != nil {
		result = failed(err.Error())
	} else {
		result = p.judge(answer, next.Backoff)
	}
	if result.state == quota.PollOK {
		reported, err := p.store.RecordReply(answer.body, next.LastAt)
		if err != nil {
			return next, true, err
		}
		if !reported {
			result.detail = "the reply names no limit and no credits"
		}
	}
	next.Backoff = result.backoff
	return p.record(next, result)
}

// record stores how an attempt went.
func (p *Poller) record(next quota.Poll, result outcome) (quota.Poll, bool, error) {
	next.State, next.Detail, next.NextAt = result.state, result.detail, p.env.Now().UTC().Add(result.wait)
	return next, true, p.store.SetSchedule(next)
}
