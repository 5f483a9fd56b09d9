package poll

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

const (
	usageURL = "https://api.anthropic.com/api/oauth/usage"
	maxReply = 1 << 20 // bytes
	// One wrong header must not stop polling for good.
	longestRetryAfter = 24 * time.Hour
)

// ErrOff means that polling is turned off.
var ErrOff = errors.New("polling is off")

// endpoint returns the URL to ask, or ErrOff and its reason. A project's
// settings can set variables for hooks, so none may send the token off the machine.
func (p *Poller) endpoint() (string, error) {
	override := p.env.Getenv("GLIDEPATH_USAGE_URL")
	switch {
	case !p.cfg.Poll.Enabled:
		return "", fmt.Errorf("%w: %s", ErrOff, p.cfg.WhyNoPolling())
	case override == "":
		return usageURL, nil
	case !isLoopback(override):
		return "", fmt.Errorf("%w: GLIDEPATH_USAGE_URL is not a loopback URL", ErrOff)
	}
	return override, nil
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") &&
		(u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

type reply struct {
	status int
	header http.Header
	// body is as much as came, and bodyErr why that is not all of it.
	body    []byte
	bodyErr error
}

// fetch makes the request. Its errors are safe to store and to show.
func (p *Poller) fetch(endpoint, token string) (reply, error) {
	web, err := webClient(p.env, p.timeout)
	if err != nil {
		return reply{}, err
	}
	request, err := http.NewRequest(http.MethodGet, endpoint, nil)
	if err != nil {
		return reply{}, safeError(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Anthropic-Beta", "oauth-2025-04-20")
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "glidepath/"+host.Version())
	response, err := web.Do(request)
	if err != nil {
		return reply{}, safeError(err)
	}
	defer response.Body.Close()

	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	answer := reply{status: response.StatusCode, header: response.Header, body: text.Decode(body)}
	switch {
	case err != nil:
		answer.bodyErr = safeError(err)
	case len(body) > maxReply:
		answer.bodyErr = errors.New("the reply is over 1 MB")
	case !json.Valid(answer.body) || !gjson.ParseBytes(answer.body).IsObject() || gjson.GetBytes(answer.body, "error").IsObject():
		answer.bodyErr = errors.New("the reply is not a usage report")
	}
	return answer, nil
}

// judge says what a reply means. backoff is the wait after the last 429, if the last reply was one.
func (p *Poller) judge(answer reply, backoff time.Duration) outcome {
	answered := strings.TrimSpace(fmt.Sprintf("the endpoint answered %d %s", answer.status, http.StatusText(answer.status)))
	named, own := answer.header.Get("Anthropic-Organization-Id"), p.store.Account.Organization
	switch {
	case answer.status == http.StatusTooManyRequests:
		backoff = min(max(2*backoff, afterFailure), longestBackoff)
		wait := max(backoff, retryAfter(answer.header.Get("Retry-After"), p.env.Now()))
		return outcome{state: quota.PollRateLimited, detail: answered, wait: wait, backoff: backoff}
	case answer.status == http.StatusForbidden && strings.Contains(string(answer.body), usageScope):
		return rejected(lacksScope)
	case answer.status == http.StatusUnauthorized, answer.status == http.StatusForbidden:
		return rejected(answered)
	case answer.status != http.StatusOK:
		return failed(answered)
	case answer.bodyErr != nil:
		return failed(answer.bodyErr.Error())
	case named != "" && own != "" && !strings.EqualFold(named, own):
		state.LogFault(p.env, "refresh", p.store.MarkTokenReplaced())
		return rejected("the token is for another organisation than the one Claude Code is logged in to")
	case usage.Open(p.env, p.cfg).Account.Key != p.store.Account.Key:
		return failed("the login changed during the poll")
	}
	return outcome{state: quota.PollOK, wait: p.cfg.Poll.Interval}
}

// retryAfter reads the header as seconds or as a date. Anything else is no wait.
func retryAfter(header string, now time.Time) time.Duration {
	if at, err := http.ParseTime(header); err == nil {
		return min(at.Sub(now), longestRetryAfter)
	}
	if seconds, _ := strconv.ParseFloat(header, 64); seconds > 0 {
		return time.Duration(min(seconds, longestRetryAfter.Seconds()) * float64(time.Second))
	}
	return 0
}
