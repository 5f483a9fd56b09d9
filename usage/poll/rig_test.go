package poll

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/keychain"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

const (
	credentialsFile = ".claude/.credentials.json"
	goodReply       = "05-limits-scoped-binding.json" // 12%, 96% and 100%
)

// TestMain lets the test program stand in for macOS's security, and for
// glidepath on a system that has it.
func TestMain(m *testing.M) {
	switch append(os.Args, "")[1] {
	case "find-generic-password":
		os.Exit(fakeSecurity(os.Args[2:]))
	case keychain.Command:
		os.Exit(serveKeychain(os.Args[1:]))
	case "refresh":
		os.Exit(refreshWithKeychain())
	}
	os.Exit(m.Run())
}

// A rig is a machine that is logged in, with an endpoint of its own.
type rig struct {
	*testkit.Machine
	t        *testing.T
	cfg      config.Config
	keychain bool
	timeout  time.Duration

	mu       sync.Mutex
	handler  http.HandlerFunc
	requests []*http.Request
}

func newRig(t *testing.T) *rig {
	r := &rig{Machine: testkit.NewMachine(t), t: t, cfg: config.Default(), timeout: time.Minute}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.Vars["GLIDEPATH_USAGE_URL"] = server.URL + "/api/oauth/usage"
	r.Write(credentialsFile, login("first-token"))
	r.answer(http.StatusOK, goodReply)
	return r
}

// login returns a credential that lasts for a year.
func login(token string) string { return loginUntil(token, testkit.Noon().AddDate(1, 0, 0)) }

func loginUntil(token string, expiry time.Time) string {
	return fmt.Sprintf(`{"claudeAiOauth": {"accessToken": %q, "refreshToken": "single-use", "expiresAt": %d,
		"scopes": ["user:inference", "user:profile"], "subscriptionType": "max", "rateLimitTier": "default_claude_max_5x"}}`,
		token, expiry.UnixMilli())
}

func account(id, organization string) string {
	return fmt.Sprintf(`{"oauthAccount": {"accountUuid": %q, "organizationUuid": %q}}`, id, organization)
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	r.requests = append(r.requests, request)
	handler := r.handler
	r.mu.Unlock()
	handler(w, request)
}

func (r *rig) handle(handler http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handler = handler
}

// answer makes the endpoint send a sample, with headers given as names and values in turn.
func (r *rig) answer(status int, sample string, headers ...string) {
	r.send(status, string(testkit.Sample(r.t, "usage/"+sample)), headers...)
}

func (r *rig) send(status int, body string, headers ...string) {
	r.handle(func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func (r *rig) store() *usage.Store { return usage.Open(r.Env(), r.cfg) }

func (r *rig) poller() *Poller {
	p := New(r.Env(), r.cfg, r.store())
	p.env.HasKeychain, p.env.Executable, p.timeout = r.keychain, os.Executable, r.timeout
	return p
}

func (r *rig) later(d time.Duration) { r.Now = r.Now.Add(d) }

func (r *rig) run() quota.Poll {
	r.t.Helper()
	schedule, _, err := r.poller().Run()
	if err != nil {
		r.t.Fatal(err)
	}
	return schedule
}

// want runs a poll, and checks the stored state, the wait for the next attempt
// and the number of requests so far.
func (r *rig) want(state quota.PollState, wait time.Duration, requests int) quota.Poll {
	r.t.Helper()
	r.run()
	got := (*quota.Store)(r.store()).Schedule()
	if got.State != state || got.NextAt.Sub(r.Now) != wait {
		r.t.Fatalf("the state is %q (%s), next in %v; want %q, next in %v", got.State, got.Detail, got.NextAt.Sub(r.Now), state, wait)
	}
	r.wantRequests(requests)
	return got
}

func (r *rig) wantRequests(n int) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.requests) != n {
		r.t.Fatalf("the endpoint has had %d requests, want %d", len(r.requests), n)
	}
}

func (r *rig) wantToken(token string) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := r.requests[len(r.requests)-1].Header.Get("Authorization"); got != "Bearer "+token {
		r.t.Fatalf("the last request had %q, want the token %q", got, token)
	}
}

// wantUsed checks the figures of the limits that have a reading, such as "[12 96]".
func (r *rig) wantUsed(figures string) {
	r.t.Helper()
	var used []float64
	for _, l := range r.store().Snapshot(usage.Query{Passive: true}).Limits {
		used = append(used, l.Used)
	}
	if got := fmt.Sprint(used); got != figures {
		r.t.Fatalf("the figures are %s, want %s", got, figures)
	}
}
