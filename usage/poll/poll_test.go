package poll

import (
	"errors"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

func TestSuccess(t *testing.T) {
	r := newRig(t)
	r.want(quota.PollOK, 5*time.Minute, 1)
	r.wantUsed("[12 96 100]")
	r.wantToken("first-token")
	request := r.requests[0]
	if request.Method != http.MethodGet || request.UserAgent() != "glidepath/"+host.Version() {
		t.Errorf("the request is a %s by %q", request.Method, request.UserAgent())
	}
	if plan := (*quota.Store)(r.store()).Schedule().Plan; plan != claudecode.Max5x {
		t.Errorf("the plan is %q", plan)
	}

	// Not even a new token brings the next poll forward.
	r.Write(credentialsFile, login("second-token"))
	r.later(5*time.Minute - time.Second)
	r.want(quota.PollOK, time.Second, 1)
	r.later(time.Second)
	r.cfg.Poll.Interval = 3 * time.Minute
	r.want(quota.PollOK, 3*time.Minute, 2)
}

func TestManyAtOnceMakeOneRequest(t *testing.T) {
	r := newRig(t)
	var all sync.WaitGroup
	for range 25 {
		p := r.poller()
		all.Go(func() {
			if schedule, _, err := p.Run(); err != nil || schedule.State != quota.PollOK {
				t.Errorf("the state is %q, with error %v", schedule.State, err)
			}
		})
	}
	all.Wait()
	r.wantRequests(1)
}

func TestNextAttemptIsStoredBeforeTheRequest(t *testing.T) {
	r := newRig(t)
	os.Remove(r.Write(credentialsFile, ""))
	r.want(quota.PollNoLogin, time.Minute, 0)
	r.Write(credentialsFile, login("first-token"))
	during, store := make(chan quota.Poll, 1), r.store()
	r.handle(func(http.ResponseWriter, *http.Request) { during <- (*quota.Store)(store).Schedule() })
	r.run()

	// As if the process had been killed there.
	if err := (*quota.Store)(store).SetSchedule(<-during); err != nil {
		t.Fatal(err)
	}
	r.want("", 5*time.Minute, 1)
}

func TestBackoffDoublesWhile429sGoOn(t *testing.T) {
	r := newRig(t)
	r.answer(http.StatusTooManyRequests, "22-error-429.json")
	for i, minutes := range []time.Duration{5, 10, 20, 40, 80, 120, 120} {
		r.want(quota.PollRateLimited, minutes*time.Minute, i+1)
		r.later(minutes*time.Minute - time.Second)
		r.want(quota.PollRateLimited, time.Second, i+1)
		r.later(time.Second)
	}
	r.answer(http.StatusOK, goodReply)
	r.want(quota.PollOK, 5*time.Minute, 8)
	r.later(5 * time.Minute)
	r.answer(http.StatusTooManyRequests, "22-error-429.json")
	r.want(quota.PollRateLimited, 5*time.Minute, 9)
}

func TestRetryAfter(t *testing.T) {
	for header, wait := range map[string]time.Duration{
		"0":                             5 * time.Minute,
		"-7":                            5 * time.Minute,
		"60":                            5 * time.Minute,
		"soon":                          5 * time.Minute,
		"NaN":                           5 * time.Minute,
		"1800":                          30 * time.Minute,
		"1800.0":                        30 * time.Minute,
		"10800":                         3 * time.Hour,
		"99999999999999999999999":       24 * time.Hour,
		"Fri, 25 Dec 2026 13:00:00 GMT": time.Hour,
		"Fri, 25 Dec 2026 11:00:00 GMT": 5 * time.Minute,
		"Fri, 25 Dec 9026 13:00:00 GMT": 24 * time.Hour,
	} {
		t.Run(header, func(t *testing.T) {
			r := newRig(t)
			r.answer(http.StatusTooManyRequests, "22-error-429.json", "Retry-After", header)
			r.want(quota.PollRateLimited, wait, 1)
		})
	}
}

func TestNothingCutsA429Short(t *testing.T) {
	r := newRig(t)
	r.answer(http.StatusTooManyRequests, "22-error-429.json", "Retry-After", "1800")
	for _, change := range []func(){
		func() {},
		func() { r.Write(credentialsFile, "{}") },
		func() { r.Write(credentialsFile, loginUntil("second-token", r.Now)) },
		func() { r.cfg.Poll.Enabled = false },
		func() { r.cfg.Poll.Enabled = true },
		func() { r.Write(credentialsFile, login("third-token")) },
	} {
		change()
		r.want(quota.PollRateLimited, 30*time.Minute, 1)
	}
}

func TestRejection(t *testing.T) {
	for sample, status := range map[string]int{"20-error-401.json": 401, "21-error-403-scope.json": 403, "18-empty-object.json": 403} {
		t.Run(sample, func(t *testing.T) {
			r := newRig(t)
			r.answer(status, sample)
			got := r.want(quota.PollRejected, 6*time.Hour, 1)
			if strings.Contains(got.Detail, usageScope) != strings.Contains(sample, "scope") {
				t.Errorf("the cause is given as %q", got.Detail)
			}
			r.later(5 * time.Hour)
			r.want(quota.PollRejected, time.Hour, 1)
			r.later(time.Hour)
			r.want(quota.PollRejected, 6*time.Hour, 2)

			r.Write(credentialsFile, login("second-token"))
			r.answer(http.StatusOK, goodReply)
			r.want(quota.PollOK, 5*time.Minute, 3)
			r.wantToken("second-token")
		})
	}
}

func TestFailuresChangeNoReading(t *testing.T) {
	const other = `{"five_hour": {"utilization": 0, "resets_at": null}`
	for name, c := range map[string]struct {
		set    func(*rig)
		detail string
	}{
		"server error": {func(r *rig) { r.send(503, other+"}") }, "503 Service Unavailable"},
		"no content":   {func(r *rig) { r.send(204, "") }, "204"},
		"redirect":     {func(r *rig) { r.send(307, "", "Location", "/elsewhere") }, "307"},
		"login page":   {func(r *rig) { r.send(200, "<html>Sign in to the network</html>") }, "not a usage report"},
		"empty":        {func(r *rig) { r.send(200, "") }, "not a usage report"},
		"array":        {func(r *rig) { r.send(200, "[]") }, "not a usage report"},
		"error as 200": {func(r *rig) { r.answer(200, "22-error-429.json") }, "not a usage report"},
		"cut short":    {func(r *rig) { r.send(200, other, "Content-Length", "999") }, "broke off"},
		"too deep": {func(r *rig) {
			r.send(200, other+`, "x": `+strings.Repeat("[", 400_000)+strings.Repeat("]", 400_000)+"}")
		}, "not a usage report"},
		"endless": {func(r *rig) {
			r.handle(func(w http.ResponseWriter, _ *http.Request) {
				for _, err := w.Write([]byte(other + "}")); err == nil; {
					_, err = w.Write([]byte(strings.Repeat(" ", 4096)))
				}
			})
		}, "over 1 MB"},
		"hung up": {func(r *rig) {
			r.handle(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		}, "broke off"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.want(quota.PollOK, 5*time.Minute, 1)
			r.later(5 * time.Minute)
			c.set(r)
			if got := r.want(quota.PollFailed, 5*time.Minute, 2); !strings.Contains(got.Detail, c.detail) {
				t.Errorf("the cause is given as %q, want %q", got.Detail, c.detail)
			}
			r.want(quota.PollFailed, 5*time.Minute, 2)
			r.wantUsed("[12 96 100]")
		})
	}
}

func TestSilenceIsAFailure(t *testing.T) {
	for name, headersFirst := range map[string]bool{"before the headers": false, "after them": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.timeout = 50 * time.Millisecond
			r.handle(func(w http.ResponseWriter, request *http.Request) {
				if headersFirst {
					w.(http.Flusher).Flush()
				}
				<-request.Context().Done()
			})
			if got := r.run(); got.State != quota.PollFailed || !strings.Contains(got.Detail, "did not answer") {
				t.Errorf("the state is %q: %s", got.State, got.Detail)
			}
		})
	}
}

func TestReplyWithoutLimitsChangesNoReading(t *testing.T) {
	r := newRig(t)
	r.want(quota.PollOK, 5*time.Minute, 1)
	for i, sample := range []string{"13-all-null.json", "18-empty-object.json"} {
		r.later(5 * time.Minute)
		r.answer(http.StatusOK, sample)
		r.want(quota.PollOK, 5*time.Minute, 2+i)
		r.wantUsed("[12 96 100]")
	}
}

func TestClockSetBack(t *testing.T) {
	r := newRig(t)
	r.later(24 * time.Hour)
	r.want(quota.PollOK, 5*time.Minute, 1)
	r.Now = testkit.Noon()
	r.want(quota.PollOK, 5*time.Minute, 2)
	r.wantUsed("[12 96 100]")
}

func TestOff(t *testing.T) {
	r := newRig(t)
	r.withKeychain()
	r.cfg.Poll.Enabled = false
	if got := r.want(quota.PollOff, time.Minute, 0); got.Login != "" {
		t.Error("the token was read")
	}
	if _, err := r.poller().Login(); !errors.Is(err, ErrOff) {
		t.Errorf("looking for the login gave %v", err)
	}
	r.wantAsked()

	r.cfg.Poll.Enabled = true
	r.want(quota.PollOK, 5*time.Minute, 1)
}

func TestOnlyLoopbackReplacesTheEndpoint(t *testing.T) {
	r := newRig(t)
	r.Write(credentialsFile, "") // so that nothing is sent, whatever the outcome
	for address, allowed := range map[string]bool{
		"http://127.0.0.1:8080/usage":        true,
		"https://localhost/usage":            true,
		"http://[::1]:8080":                  true,
		"https://usage.invalid/":             false,
		"http://127.0.0.1.usage.invalid/":    false,
		"http://localhost.usage.invalid/":    false,
		"http://127.0.0.1@usage.invalid/":    false,
		"http://usage.invalid/#@127.0.0.1/":  false,
		"http://192.0.2.1/?to=127.0.0.1":     false,
		"127.0.0.1:8080":                     false,
		"ftp://127.0.0.1/":                   false,
		"http://127.0.0.1\\@usage.invalid/x": false,
	} {
		r.Vars["GLIDEPATH_USAGE_URL"] = address
		if got := r.run().State; (got != quota.PollOff) != allowed {
			t.Errorf("with %s, the state is %q", address, got)
		}
	}
}

func TestAnotherOrganizationsReply(t *testing.T) {
	r := newRig(t)
	r.Write(".claude.json", account("sam", "home"))
	r.answer(http.StatusOK, goodReply, "anthropic-organization-id", "work")
	r.want(quota.PollRejected, 6*time.Hour, 1)
	r.wantUsed("[]")

	r.Write(credentialsFile, login("second-token"))
	r.answer(http.StatusOK, goodReply, "anthropic-organization-id", "home")
	r.want(quota.PollOK, 5*time.Minute, 2)
	r.wantUsed("[12 96 100]")
	newSession := usage.Query{Event: &usage.Event{SessionID: "new"}}
	if limits := r.store().Read(newSession).Limits; len(limits) != 3 {
		t.Errorf("a new session is bound by %v", limits)
	}

	// A switcher replaces the token alone.
	r.Now = r.Now.Add(5 * time.Minute)
	r.Write(credentialsFile, login("third-token"))
	r.answer(http.StatusOK, goodReply, "anthropic-organization-id", "work")
	r.want(quota.PollRejected, 6*time.Hour, 3)
	if limits := r.store().Read(newSession).Limits; len(limits) > 0 {
		t.Errorf("a new session is still bound by %v", limits)
	}
}

func TestLoginChangesDuringThePoll(t *testing.T) {
	r := newRig(t)
	r.Write(".claude.json", account("sam", "team"))
	p := r.poller()
	r.Write(".claude.json", account("colleague", "team"))
	r.Write(credentialsFile, login("colleagues-token"))
	if _, _, err := p.Run(); err != nil {
		t.Fatal(err)
	}
	r.Write(".claude.json", account("sam", "team"))
	r.wantUsed("[]")
}
