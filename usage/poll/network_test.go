package poll

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
)

func settingsWith(name, value string) string {
	data, _ := json.Marshal(map[string]any{"env": map[string]string{name: value}})
	return string(data)
}

// overTLS moves the rig's endpoint behind a certificate of its own, and returns that as a file.
func (r *rig) overTLS() (server *httptest.Server, authority string) {
	server = httptest.NewUnstartedServer(r)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	r.t.Cleanup(server.Close)
	r.Vars["GLIDEPATH_USAGE_URL"] = server.URL
	return server, r.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
}

// getThrough asks for a name that the test certificate covers, by a client that
// can connect to nothing but the proxy.
func (r *rig) getThrough(proxy *httptest.Server) error {
	web, err := webClient(r.Env(), time.Minute)
	if err != nil {
		return err
	}
	web.Transport.(*http.Transport).DialContext = func(_ context.Context, network, address string) (net.Conn, error) {
		if address != proxy.Listener.Addr().String() {
			return nil, errors.New("went past the proxy")
		}
		return net.Dial(network, address)
	}
	response, err := web.Get("https://example.com/")
	if err != nil {
		return safeError(err)
	}
	return response.Body.Close()
}

// tunnelTo returns a proxy that wants a password, and connects everybody to one server.
func tunnelTo(t *testing.T, server *httptest.Server) *httptest.Server {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodConnect || request.Header.Get("Proxy-Authorization") != "Basic c2FtOnNlY3JldA==" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		far, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			t.Error(err)
			return
		}
		defer far.Close()
		near, _, _ := w.(http.Hijacker).Hijack()
		defer near.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
	}))
	t.Cleanup(proxy.Close)
	return proxy
}

func TestRequestGoesThroughTheProxy(t *testing.T) {
	r := newRig(t)
	server, authority := r.overTLS()
	proxy := tunnelTo(t, server)
	r.Vars["NODE_EXTRA_CA_CERTS"] = authority
	r.Vars["HTTPS_PROXY"] = "http://sam:secret@" + proxy.Listener.Addr().String()
	if err := r.getThrough(proxy); err != nil {
		t.Fatal(err)
	}
	r.wantRequests(1)

	r.Vars["HTTPS_PROXY"] = "http://sam:wrong@" + proxy.Listener.Addr().String()
	if err := r.getThrough(proxy); fmt.Sprint(err) != "the proxy answered 407" {
		t.Errorf("with a wrong password: %v", err)
	}
	proxy.Close()
	if err := r.getThrough(proxy); fmt.Sprint(err) != "the proxy cannot be reached" {
		t.Errorf("with the proxy down: %v", err)
	}
}

func TestProxyIsChosenAsTheClientDoes(t *testing.T) {
	type vars = map[string]string
	for _, c := range []struct {
		vars     vars
		settings string
		want     string
	}{
		{vars{}, "", "<nil>"},
		{vars{"https_proxy": "http://a", "HTTPS_PROXY": "http://b"}, "", "http://a"},
		{vars{"HTTPS_PROXY": "http://b", "http_proxy": "http://c"}, "", "http://b"},
		{vars{"http_proxy": "http://c", "HTTP_PROXY": "http://d"}, "", "http://c"},
		{vars{"HTTP_PROXY": "d:3128"}, "", "http://d:3128"},
		{vars{"HTTPS_PROXY": "http://b", "NO_PROXY": "localhost .endpoint.invalid"}, "", "<nil>"},
		{vars{"HTTPS_PROXY": "http://b", "no_proxy": "localhost, api.endpoint.invalid"}, "", "<nil>"},
		{vars{"HTTPS_PROXY": "http://b", "NO_PROXY": "*"}, "", "<nil>"},
		{vars{"HTTPS_PROXY": "http://b", "NO_PROXY": "other.invalid"}, "", "http://b"},
		{vars{}, "\ufeff" + settingsWith("HTTPS_PROXY", "http://e"), "http://e"},
		{vars{"HTTPS_PROXY": "http://b"}, settingsWith("HTTPS_PROXY", "http://e"), "http://e"},
		{vars{"HTTPS_PROXY": "http://b"}, settingsWith("HTTPS_PROXY", ""), "<nil>"},
		{vars{"HTTPS_PROXY": "http://sam:secret@b:port"}, "", "the proxy's address is not a URL"},
	} {
		m := testkit.NewMachine(t)
		maps.Copy(m.Vars, c.vars)
		m.Write(".claude/settings.json", c.settings)
		m.Write("project/.claude/settings.json", settingsWith("https_proxy", "http://projects-own"))
		t.Chdir(filepath.Join(m.Home, "project"))

		web, err := webClient(m.Env(), time.Minute)
		got := fmt.Sprint(err)
		if err == nil {
			via, _ := web.Transport.(*http.Transport).Proxy(&http.Request{URL: &url.URL{Scheme: "https", Host: "api.endpoint.invalid"}})
			got = fmt.Sprint(via)
		}
		if got != c.want {
			t.Errorf("with %v and settings %s: %s, want %s", c.vars, c.settings, got, c.want)
		}
	}
}

func TestExtraAuthorities(t *testing.T) {
	r := newRig(t)
	_, authority := r.overTLS()
	r.Vars["NODE_EXTRA_CA_CERTS"] = authority + ".missing"
	if got := r.want(quota.PollFailed, 5*time.Minute, 0); !strings.Contains(got.Detail, "NODE_EXTRA_CA_CERTS") {
		t.Errorf("the cause is given as %q", got.Detail)
	}
	r.later(5 * time.Minute)
	r.Write(".claude/settings.json", settingsWith("NODE_EXTRA_CA_CERTS", authority))
	r.want(quota.PollOK, 5*time.Minute, 1)
}

func TestEndpointIsDown(t *testing.T) {
	r := newRig(t)
	server, _ := r.overTLS()
	server.Close()
	r.want(quota.PollFailed, 5*time.Minute, 0)
}
