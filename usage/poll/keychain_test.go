package poll

import (
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/keychain"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

const plainItem = "Claude Code-credentials/sam"

type question struct{ Item string }

// fakeSecurity prints the file keychain/SERVICE/ACCOUNT under the home, and notes
// what it was asked for. The items "locked" and "hang" make it behave so.
func fakeSecurity(args []string) int {
	if len(args) != 4 || args[0] != "-s" || args[2] != "-wa" {
		return 2
	}
	dir, name := filepath.Join(os.Getenv("HOME"), "keychain"), args[1]+"/"+args[3]
	if unlock, err := state.Lock(filepath.Join(dir, "running"), 0); err == nil {
		defer unlock()
	} else {
		name = "beside another child"
	}
	if state.Append(new(state.Format).At(filepath.Join(dir, "asked")), question{name}) != nil {
		return 1
	}
	item, err := os.ReadFile(filepath.Join(dir, name))
	switch {
	case err != nil:
		return 44
	case string(item) == "locked":
		return 36
	case string(item) == "hang":
		time.Sleep(time.Hour)
	}
	fmt.Fprintln(os.Stderr, "security: a warning")
	fmt.Println(string(item))
	return 0
}

// serveKeychain is glidepath's child on a Mac. There, go-keyring starts the real
// security program by its full path. So this starts the fake one in the same way,
// and has the library's mock give what that printed.
func serveKeychain(args []string) int {
	service, account := args[1], args[2]
	output, err := exec.Command(os.Args[0], "find-generic-password", "-s", service, "-wa", account).CombinedOutput()
	keyring.MockInitWithError(err)
	_ = keyring.Set(service, account, strings.TrimSpace(string(output))) // it fails with err, as Get then does
	env, _ := host.System()
	env.HasKeychain = true
	if !keychain.Serve(env, args) {
		return 2
	}
	return 0
}

func refreshWithKeychain() int {
	env, _ := host.System()
	env.HasKeychain = true
	store := usage.Open(env, config.Default())
	p := New(env, config.Default(), store)
	p.timeout = time.Second
	if _, _, err := p.Run(); err != nil {
		return 1
	}
	return 0
}

// withKeychain gives the machine an empty Keychain.
func (r *rig) withKeychain() {
	r.keychain, r.Vars["USER"], r.Vars["GORACE"] = true, "sam", "atexit_sleep_ms=0"
}

func (r *rig) asked() (items []string) {
	questions, _ := state.Records[question](new(state.Format).At(filepath.Join(r.Home, "keychain", "asked")))
	for _, q := range questions {
		items = append(items, q.Item)
	}
	return items
}

func (r *rig) wantAsked(items ...string) {
	r.t.Helper()
	if got := r.asked(); !slices.Equal(got, items) {
		r.t.Fatalf("the Keychain was asked for %q, want %q", got, items)
	}
}

func TestKeychainComesFirstAndTheFileAfterIt(t *testing.T) {
	tokens := map[string]string{
		login("keychain-token"): "keychain-token",
		hex.EncodeToString([]byte(`{"name": "Muñoz",` + login("hex-token")[1:])): "hex-token",
		loginUntil("left-behind", testkit.Noon()):                                "first-token",
		"locked": "first-token",
	}
	for _, item := range noLogins() {
		tokens[item] = "first-token"
	}
	for item, token := range tokens {
		r := newRig(t)
		r.withKeychain()
		r.Write("keychain/"+plainItem, item)
		r.Write("keychain/Claude Code-credentials/other", `{"mcpOAuth": {}}`)
		r.want(quota.PollOK, 5*time.Minute, 1)
		r.wantToken(token)
		r.wantAsked(plainItem)
	}
}

func TestKeychainAloneSaysWhatIsWrong(t *testing.T) {
	r := newRig(t)
	r.withKeychain()
	r.Write(credentialsFile, "")
	r.want(quota.PollNoLogin, time.Minute, 0)
	r.Write("keychain/"+plainItem, "locked")
	if got := r.want(quota.PollNoLogin, time.Minute, 0); !strings.Contains(got.Detail, "locked") {
		t.Errorf("the cause is given as %q", got.Detail)
	}
	r.Write("keychain/"+plainItem, loginUntil("token", r.Now))
	r.want(quota.PollExpired, time.Minute, 0)
}

func TestAnotherFolderNeverGetsThePlainItem(t *testing.T) {
	r := newRig(t)
	r.withKeychain()
	r.Write("keychain/"+plainItem, login("personal-token"))
	r.Vars["CLAUDE_CONFIG_DIR"] = filepath.Join(r.Home, ".claude-work")
	r.want(quota.PollNoLogin, time.Minute, 0)
	r.wantAsked(keychainService(r.Env()) + "/sam")
}

func TestKeychainNames(t *testing.T) {
	const configDir, storage = "CLAUDE_CONFIG_DIR", "CLAUDE_SECURESTORAGE_CONFIG_DIR"
	for _, c := range []struct {
		vars   map[string]string
		suffix string
	}{
		{nil, ""},
		{map[string]string{configDir: ""}, ""},
		{map[string]string{configDir: "/Users/sam/.claude-work"}, "-6b58ea1b"},
		{map[string]string{configDir: "/home/me/.claude", "HOME": "/home/me"}, "-cb67f5c9"},
		{map[string]string{configDir: "/home/me/.claude/"}, "-9d3cba94"},
		{map[string]string{configDir: "/elsewhere", storage: "/home/me/.claude"}, "-cb67f5c9"},
		{map[string]string{configDir: "/elsewhere", storage: ""}, ""},
		{map[string]string{configDir: "/Users/mun\u0303oz"}, "-" + digest("/Users/mu\u00f1oz")[:8]},
	} {
		if got := keychainService((&testkit.Machine{Vars: c.vars}).Env()); got != "Claude Code-credentials"+c.suffix {
			t.Errorf("with %v the service is %q, want the suffix %q", c.vars, got, c.suffix)
		}
	}
	for user, want := range map[string]string{"Sam.B_2-x": "Sam.B_2-x", "sam b": "claude-code-user", "muñoz": "claude-code-user"} {
		if got := keychainAccount((&testkit.Machine{Vars: map[string]string{"USER": user}}).Env()); got != want {
			t.Errorf("the account of %q is %q, want %q", user, got, want)
		}
	}
}

func withHungKeychain(t *testing.T) *rig {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the child is ended with its process group, and Windows has neither those nor a Keychain")
	}
	r := newRig(t)
	r.withKeychain()
	r.Write("keychain/"+plainItem, "hang")
	return r
}

func TestHungKeychainFallsBackOnTheFile(t *testing.T) {
	r := withHungKeychain(t)
	r.timeout = 100 * time.Millisecond
	var all sync.WaitGroup
	for range 5 {
		p := r.poller()
		all.Go(func() {
			if found, err := p.Login(); err != nil || found.Where == "Keychain" {
				t.Errorf("found %v, with error %v", found, err)
			}
		})
	}
	all.Wait()
	if asked := r.asked(); slices.Contains(asked, "beside another child") {
		t.Errorf("the Keychain was asked for %q", asked)
	}
}

func TestHungKeychainGetsOneChildWhichIsEnded(t *testing.T) {
	r := withHungKeychain(t)
	r.Write(credentialsFile, "")
	r.Vars["GLIDEPATH_NOW"] = r.Now.Format(time.RFC3339)
	env := r.Env()
	env.Executable = os.Executable
	for range 10 {
		usage.Open(env, r.cfg).Snapshot(usage.Query{})
	}
	testkit.Await(t, "the attempt to fail", func() bool { return (*quota.Store)(r.store()).Schedule().State == quota.PollFailed })

	// Nor is there another before its time, since each can raise a dialog.
	if got := r.want(quota.PollFailed, 5*time.Minute, 0); !strings.Contains(got.Detail, "Keychain") {
		t.Errorf("the cause is given as %q", got.Detail)
	}
	if asked := r.asked(); len(asked) > 1 {
		t.Errorf("the Keychain was asked for %q", asked)
	}
	unlock, err := state.Lock(filepath.Join(r.Home, "keychain", "running"), 30*time.Second) // a killed process takes a moment to go
	if err != nil {
		t.Fatalf("the child is still running: %v", err)
	}
	unlock()
}
