package poll_test

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/poll"
)

// A poll stores the endpoint's figures, where every reader of the store finds
// them. It makes no request until the next one is due, however often it is run.
func Example() {
	env, cleanUp := madeUpMachine() // a real program calls usage.System
	defer cleanUp()
	cfg := config.Load(env)
	store := usage.Open(env, cfg)

	for range 2 {
		schedule, tried, err := poll.New(env, cfg, store).Run()
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Printf("tried: %v, state: %s, next at %s\n", tried, schedule.State, schedule.NextAt.Format(time.TimeOnly))
	}
	for _, limit := range store.Read(usage.Query{}).Limits {
		fmt.Printf("%s: %.0f%%\n", limit.Key, limit.Used)
	}
	// Output:
	// tried: true, state: ok, next at 12:05:00
	// tried: false, state: ok, next at 12:05:00
	// five_hour: 42%
	// seven_day: 18%
}

// Login describes the login without a request, and never gives the token.
func ExamplePoller_Login() {
	env, cleanUp := madeUpMachine()
	defer cleanUp()
	cfg := config.Load(env)

	login, err := poll.New(env, cfg, usage.Open(env, cfg)).Login()
	fmt.Println(login.Plan, login.ReadsUsage(), err)

	cfg.Poll.Enabled = false
	_, err = poll.New(env, cfg, usage.Open(env, cfg)).Login()
	fmt.Println(errors.Is(err, poll.ErrOff))
	// Output:
	// Pro true <nil>
	// true
}

// madeUpMachine returns a machine with a made-up login, and an endpoint on loopback.
func madeUpMachine() (env usage.Env, cleanUp func()) {
	home, err := os.MkdirTemp("", "example")
	if err == nil {
		err = os.WriteFile(filepath.Join(home, ".credentials.json"),
			[]byte(`{"claudeAiOauth": {"accessToken": "made-up", "subscriptionType": "pro"}}`), 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"five_hour": {"utilization": 42, "resets_at": "2026-12-25T14:00:00Z"},
			"seven_day": {"utilization": 18, "resets_at": "2026-12-29T09:00:00Z"}}`)
	}))
	vars := map[string]string{"HOME": home, "USERPROFILE": home, "CLAUDE_CONFIG_DIR": home, "GLIDEPATH_USAGE_URL": endpoint.URL}
	env = usage.Env{
		Now: func() time.Time { return time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC) },
		LookupEnv: func(name string) (string, bool) {
			value, ok := vars[name]
			return value, ok
		},
	}
	return env, func() {
		endpoint.Close()
		_ = os.RemoveAll(home)
	}
}
