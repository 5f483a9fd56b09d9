package keychain

import (
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/testkit"
)

const (
	login = `{"claudeAiOauth":{"accessToken":"token"}}`
	item  = `{"name": "Muñoz", "mcpOAuth": {"other": "secret"}, "claudeAiOauth": {"accessToken": "token"}}`
)

// mac returns a machine whose Keychain, which is the library's mock, holds an item.
func mac(t *testing.T, item string) (*testkit.Machine, host.Env) {
	keyring.MockInit()
	if err := keyring.Set("service", "sam", item); err != nil {
		t.Fatal(err)
	}
	m := testkit.NewMachine(t)
	env := m.Env()
	env.HasKeychain, env.IsGlidepath = true, false
	env.Executable = func() (string, error) {
		t.Error("the program of a library's caller was about to be started")
		return "", errors.ErrUnsupported
	}
	return m, env
}

func TestLoginAmongWarnings(t *testing.T) {
	const warning = "security: SecKeychainSearchCopyNext: {a warning}\n"
	for _, form := range []string{item, hex.EncodeToString([]byte(item)), strings.ToUpper(hex.EncodeToString([]byte("\ufeff" + item)))} {
		for _, output := range []string{form, warning + form, form + "\n" + warning, "{}\n\nfade\n" + form + "\r\n" + warning} {
			_, env := mac(t, output)
			if got, err := Login(env, "service", "sam", time.Minute); string(got) != login || err != nil {
				t.Errorf("%q gives %s, with error %v", output, got, err)
			}
		}
	}
}

func TestLibraryErrorIsNotRepeated(t *testing.T) {
	_, env := mac(t, item)
	keyring.MockInitWithError(errors.New(item))
	if got, err := Login(env, "service", "sam", time.Minute); got != nil || !errors.Is(err, errUnreadable) {
		t.Errorf("got %s, with error %v", got, err)
	}
}

func TestChildAnswersOnlyItsParentOverAPipe(t *testing.T) {
	m, env := mac(t, item)
	args := []string{Command, "service", "sam"}
	reader, pipe, pipeErr := os.Pipe()
	file, fileErr := os.Create(filepath.Join(m.Home, "output"))
	if err := errors.Join(pipeErr, fileErr); err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	defer file.Close()
	parent := strconv.Itoa(os.Getppid())
	for _, c := range []struct {
		parent string
		out    *os.File
		serves bool
	}{{"", pipe, false}, {parent + "0", pipe, false}, {parent, file, false}, {parent, pipe, true}} {
		m.Vars[parentVariable], env.Out = c.parent, c.out
		if Serve(env, args) != c.serves {
			t.Errorf("for the parent %q, into %s: want %v", c.parent, c.out.Name(), c.serves)
		}
	}
	pipe.Close()
	if got, _ := io.ReadAll(reader); string(got) != login+"\n" {
		t.Errorf("the pipe got %q", got)
	}
}
