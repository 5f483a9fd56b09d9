package poll

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
)

// webClient returns a client that takes the same way out as Claude Code does.
func webClient(env host.Env, timeout time.Duration) (*http.Client, error) {
	getenv := claudecode.Variables(env)
	proxy, err := proxyFor(getenv)
	if err != nil {
		return nil, err
	}
	return &http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:                  func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
			OnProxyConnectResponse: checkTunnel,
			TLSClientConfig:        &tls.Config{RootCAs: trustedRoots(getenv("NODE_EXTRA_CA_CERTS"))},
			DisableKeepAlives:      true,
		},
	}, nil
}

// proxyFor reads the variables in the client's order. Go's own differs, and
// neither uses HTTP_PROXY for HTTPS nor splits NO_PROXY at spaces.
func proxyFor(getenv func(string) string) (func(*url.URL) (*url.URL, error), error) {
	address := cmp.Or(getenv("https_proxy"), getenv("HTTPS_PROXY"), getenv("http_proxy"), getenv("HTTP_PROXY"))
	if address != "" && !strings.Contains(address, "://") {
		address = "http://" + address
	}
	// Left to itself, the library goes direct when it cannot read the address.
	if _, err := url.Parse(address); err != nil {
		return nil, errors.New("the proxy's address is not a URL")
	}
	except := strings.Fields(cmp.Or(getenv("no_proxy"), getenv("NO_PROXY")))
	return (&httpproxy.Config{HTTPSProxy: address, NoProxy: strings.Join(except, ",")}).ProxyFunc(), nil
}

// trustedRoots returns the system's authorities and those in a file. Like the
// client, it does without a file that it cannot read.
func trustedRoots(extra string) *x509.CertPool {
	pem, err := os.ReadFile(extra)
	if err != nil {
		return nil
	}
	roots, _ := x509.SystemCertPool()
	roots = cmp.Or(roots, x509.NewCertPool())
	roots.AppendCertsFromPEM(pem)
	return roots
}

// A tunnelError is the status with which a proxy refused to connect.
type tunnelError int

func (e tunnelError) Error() string { return fmt.Sprintf("the proxy answered %d", int(e)) }

func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode != http.StatusOK {
		return tunnelError(response.StatusCode)
	}
	return nil
}

// safeError names the kind of a network error. Its own text can quote what a
// server sent, or the user's hosts.
func safeError(err error) error {
	refusal, refused := errors.AsType[tunnelError](err)
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case refused:
		return refusal
	case errors.Is(err, context.DeadlineExceeded), os.IsTimeout(err):
		return errors.New("the endpoint did not answer in time")
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return errors.New("the certificate is not trusted; behind a proxy, name its authority's file in NODE_EXTRA_CA_CERTS")
	case op != nil && op.Op == "proxyconnect":
		return errors.New("the proxy cannot be reached")
	case op != nil && op.Op == "dial":
		return errors.New("the endpoint cannot be reached")
	}
	return errors.New("the request broke off")
}
