package doctor

import (
	"testing"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestScrub(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Vars = map[string]string{"HOME": "/home/sam", "USERPROFILE": "/home/sam", "USER": "sam"}
	scrub := scrubber(m.Env(), "77bb2726d0926e23")
	for message, want := range map[string]string{
		"open /home/sam/.claude/x: denied":                               "open ~/.claude/x: denied",
		"/home/samantha/same":                                            "/home/samantha/same",
		"/mnt/c/Users/Sam/sam/bin":                                       "/mnt/c/Users/<user>/<user>/bin",
		"accounts/77bb2726d0926e23/readings.json":                        "accounts/<account>/readings.json",
		"projects/-work-acme/0a1b2c3d-1111-4111-8111-111111111111.jsonl": "projects/<project>/<id>.jsonl",
		"for s.am+x@example.co.uk with sk-ant-oat01-a_b-c.":              "for <e-mail> with <token>.",
		"proxy http://me:p@ss@127.0.0.1:1":                               "proxy http://<login>@127.0.0.1:1",
		"a\x1b[2Jb":                                                      "a[2Jb",
	} {
		if got := scrub(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
