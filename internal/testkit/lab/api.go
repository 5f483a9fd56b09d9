//go:build e2e

package lab

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const usagePath = "/api/oauth/usage"

type object = map[string]any

// API stands in for the Messages API and the usage endpoint. Unless told
// otherwise it answers "ok", and both report the limits last set.
type API struct {
	t      *testing.T
	url    string
	serial atomic.Int64
	paused atomic.Int64

	mu sync.Mutex
	account
	announced time.Duration
	rules     []*rule
	work      func(Request) Reply
	aside     func(Request) Reply
	usage     http.HandlerFunc
	polls     int
	requests  []Request
}

type rule struct {
	match    string
	replies  []Reply
	noAgents bool
}

// Request is one call of the model by a session or its agents. The client's
// side requests, such as those for a title, are answered but not kept.
type Request struct {
	Model   string
	Session string
	Agent   string // the id of the sub-agent that made it, or ""
	Input   string // the text added since the model last spoke: prompt, hook output and tool results
	Text    string // the text of the whole conversation
	Calls   string // the inputs of all the conversation's tool calls, as JSON
	At      time.Time
	Refused bool    // by a metered limit
	Paid    float64 // the dollars that it took from the credits
	Limits  []Limit // as it left them
}

// String describes a request for a failed test's log.
func (r Request) String() string {
	var used []float64
	for _, limit := range r.Limits {
		used = append(used, limit.Used)
	}
	return fmt.Sprintf("%s %.4s/%.6s used=%.4g refused=%t paid=%g …%q", r.At.Format("15:04:05.0"), r.Session, r.Agent,
		used, r.Refused, r.Paid, r.Input[max(0, len(r.Input)-300):])
}

func newAPI(t *testing.T) *API {
	api := &API{t: t}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", api.serveMessage)
	mux.HandleFunc("GET "+usagePath, api.serveUsage)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	api.url = server.URL
	return api
}

// On scripts the replies to requests whose Input holds match: one after the
// other, and the last from then on. Of several rules that match, the newest
// wins. Input also holds pages of the client's own words, so match an odd one.
func (a *API) On(match string, replies ...Reply) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.rules = append(a.rules, &rule{match: match, replies: replies})
}

// OnPrompt is On for a session's own conversation. A workflow's agents are shown the prompt too.
func (a *API) OnPrompt(match string, replies ...Reply) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.rules = append(a.rules, &rule{match: match, replies: replies, noAgents: true})
}

// Forget drops the rules for a match.
func (a *API) Forget(match string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.rules = slices.DeleteFunc(a.rules, func(r *rule) bool { return r.match == match })
}

// Aside scripts the reply to the client's side requests, such as the check of a goal.
func (a *API) Aside(reply func(Request) Reply) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.aside = reply
}

// Otherwise scripts the reply to every request that no rule matches. reply must not call the API's methods.
func (a *API) Otherwise(reply func(Request) Reply) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.work = reply
}

// SetUsage makes the usage endpoint give this answer, whatever the limits are.
func (a *API) SetUsage(status int, body string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.usage = func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Polls returns how often the usage endpoint has been asked.
func (a *API) Polls() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.polls
}

// Requests returns the requests so far whose Input holds match, oldest first.
func (a *API) Requests(match string) []Request {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(a.requests), func(r Request) bool { return !strings.Contains(r.Input, match) })
}

// Await waits for a request whose Input holds match, and returns the newest.
func (a *API) Await(match string) Request {
	a.t.Helper()
	var found []Request
	if !Within(timeout, func() bool { found = a.Requests(match); return len(found) > 0 }) {
		a.t.Fatalf("waited in vain for a request with %q", match)
	}
	return found[len(found)-1]
}

// Quiet returns the time since the last request, or 0 before the first.
func (a *API) Quiet() time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.requests) == 0 {
		return 0
	}
	return time.Since(a.requests[len(a.requests)-1].At)
}

// Holding reports whether a reply is paused.
func (a *API) Holding() bool { return a.paused.Load() > 0 }

// Agents returns the first request of each sub-agent that has run.
func (a *API) Agents() (first []Request) {
	seen := map[string]bool{"": true}
	for _, request := range a.Requests("") {
		if !seen[request.Agent] {
			seen[request.Agent] = true
			first = append(first, request)
		}
	}
	return first
}

func (a *API) serveUsage(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.polls++
	switch {
	case r.Header.Get("Authorization") != "Bearer "+Token:
		w.WriteHeader(http.StatusUnauthorized)
	case a.usage != nil:
		a.usage(w, r)
	default:
		_ = json.NewEncoder(w).Encode(a.current().usageBody())
	}
}

func (a *API) serveMessage(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body)
	body := gjson.ParseBytes(data)
	request := Request{
		Model:   body.Get("model").Str,
		Session: r.Header.Get("X-Claude-Code-Session-Id"), Agent: r.Header.Get("X-Claude-Code-Agent-Id"),
	}
	for _, message := range body.Get("messages").Array() {
		text := textOf(message.Get("content"))
		request.Text += text
		request.Input += text
		if message.Get("role").Str == "assistant" {
			request.Input = ""
			request.Calls += message.Get("content.#.input").Raw
		}
	}
	reply, state := a.answer(&request, body.Get("tools.0").Exists())
	if reply.Hold != nil {
		a.paused.Add(1)
		defer a.paused.Add(-1)
		select {
		case <-reply.Hold:
		case <-a.t.Context().Done():
		}
	}
	if !reply.NoLimits {
		state.setHeaders(w.Header(), request, reply.Refuse)
	}
	reply.write(w, a.serial.Add(1), request.Model, body.Get("stream").Bool())
}

// answer picks a reply, and the figures that go with it. Side requests are those that offer no tools.
func (a *API) answer(request *Request, offersTools bool) (Reply, account) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !offersTools {
		if a.aside != nil {
			return a.aside(*request), a.current()
		}
		return Reply{}, a.current()
	}
	request.At = time.Now()
	a.charge(request)
	a.requests = append(a.requests, *request)
	state, reply := account{slices.Clone(a.limits), a.credits}, Reply{Refuse: true}
	if !request.Refused {
		reply = a.scripted(*request)
	}
	if reply.Refuse && a.announced > 0 {
		spent := &state.limits[max(state.spent(request.Model), 0)]
		spent.Used, spent.Resets = max(spent.Used, 100), after(a.announced)
	}
	return reply, state
}

func (a *API) scripted(request Request) Reply {
	for _, rule := range slices.Backward(a.rules) {
		if strings.Contains(request.Input, rule.match) && (request.Agent == "" || !rule.noAgents) {
			reply := rule.replies[0]
			if len(rule.replies) > 1 {
				rule.replies = rule.replies[1:]
			}
			return reply
		}
	}
	if a.work != nil {
		return a.work(request)
	}
	return Reply{}
}

// textOf flattens a message's content, which is a string or blocks that may hold content again.
func textOf(content gjson.Result) (text string) {
	if content.Type == gjson.String {
		return content.Str + "\n"
	}
	for _, block := range content.Array() {
		text += textOf(block.Get("text")) + textOf(block.Get("content"))
	}
	return text
}
