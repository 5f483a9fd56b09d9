package poll

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/wording"
)

// noLogins are what a store holds when it holds no login.
func noLogins() []string {
	return []string{
		"", "null", "{}", `{"mcpOAuth": {"server": {"accessToken": "another-services-token"}}}`,
		`{"claudeAiOauth": {"accessToken": "", "expiresAt": 0}}`, `{"claudeAiOauth": {"accessToken": 7}}`,
		`{"claudeAiOauth": {"accessToken": "cut-short", "exp`,
	}
}

func TestNoLogin(t *testing.T) {
	r := newRig(t)
	for _, contents := range noLogins() {
		r.Write(credentialsFile, contents)
		r.want(quota.PollNoLogin, time.Minute, 0)
	}
	r.Write(credentialsFile, login("first-token"))
	r.want(quota.PollOK, 5*time.Minute, 1)
}

func TestFileAsItMayBeSaved(t *testing.T) {
	for name, contents := range map[string]string{
		"BOM and CRLF":        "\ufeff" + strings.ReplaceAll(login("token"), "\n", "\r\n") + "\r\n",
		"token alone":         `{"claudeAiOauth": {"accessToken": "token"}}`,
		"null expiry":         `{"claudeAiOauth": {"accessToken": "token", "expiresAt": null, "scopes": null}}`,
		"pasted with a break": login("token\n"),
		"after MCP logins":    `{"mcpOAuth": {"a": {"accessToken": "other"}},` + login("token")[1:],
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Write(credentialsFile, contents)
			r.want(quota.PollOK, 5*time.Minute, 1)
			r.wantToken("token")
		})
	}
}

func TestExpiredTokenIsNeitherSentNorRenewed(t *testing.T) {
	r := newRig(t)
	expired := loginUntil("first-token", r.Now.Add(-time.Hour))
	path := r.Write(credentialsFile, expired)
	if what, _ := wording.PollTrouble(r.want(quota.PollExpired, time.Minute, 0)); what != "login expired" {
		t.Errorf("the trouble is %q", what)
	}
	if after, _ := os.ReadFile(path); string(after) != expired {
		t.Errorf("the credentials are now %s", after)
	}

	r.Write(credentialsFile, login("second-token"))
	r.want(quota.PollOK, 5*time.Minute, 1)
	r.wantToken("second-token")
}

func TestMissingScopeCostsNoRequest(t *testing.T) {
	r := newRig(t)
	r.Write(credentialsFile, `{"claudeAiOauth": {"accessToken": "token", "scopes": ["user:inference"]}}`)
	if got := r.want(quota.PollRejected, 6*time.Hour, 0); !strings.Contains(got.Detail, "user:profile") {
		t.Errorf("the cause is given as %q", got.Detail)
	}
}

func TestFileFollowsTheVariables(t *testing.T) {
	r := newRig(t)
	r.Vars["CLAUDE_CONFIG_DIR"] = filepath.Join(r.Home, "work")
	r.want(quota.PollNoLogin, time.Minute, 0) // the default folder's login is another account's
	r.Write("work/.credentials.json", login("work-token"))
	r.want(quota.PollOK, 5*time.Minute, 1)
	r.wantToken("work-token")

	r.later(5 * time.Minute)
	r.Vars["CLAUDE_SECURESTORAGE_CONFIG_DIR"] = filepath.Dir(r.Write("vault/.credentials.json", login("vault-token")))
	r.want(quota.PollOK, 5*time.Minute, 2)
	r.wantToken("vault-token")
}

func TestLoginIsDescribedWithoutTheToken(t *testing.T) {
	r := newRig(t)
	got, err := r.poller().Login()
	want := Login{
		Where: filepath.Join(r.Home, credentialsFile), Plan: claudecode.Max5x,
		Scopes: []string{"user:inference", "user:profile"}, ExpiresAt: testkit.Noon().AddDate(1, 0, 0),
	}
	if err != nil || !reflect.DeepEqual(got, want) || strings.Contains(fmt.Sprintf("%#v", got), "first-token") {
		t.Errorf("got %#v and %v, want %#v", got, err, want)
	}
	r.wantRequests(0)
}
