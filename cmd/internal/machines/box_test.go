package machines

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/testkit/gen"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

const login = `{"oauthAccount": {"accountUuid": "a", "organizationUuid": "o", "emailAddress": "dev@example.com"}}`

// A box is one machine, logged in to the account that all share.
type box struct {
	*testkit.Machine
	t   *testing.T
	cfg config.Config
}

func newBox(t *testing.T, name, dir string) *box {
	b := &box{testkit.NewMachine(t), t, config.Default()}
	b.cfg.Sync.Dir, b.cfg.Sync.Machine = dir, name
	b.Write(".claude.json", login)
	return b
}

func must(t testkit.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *box) store() *usage.Store { return usage.Open(b.Env(), b.cfg) }

// work writes sessions over a span that ends now, and returns their requests. A seed stands for its sessions.
func (b *box) work(seed uint64, span time.Duration) int64 {
	truth, err := gen.Write(filepath.Join(b.Home, ".claude"), gen.Options{Bytes: 150e3, Sessions: 2, Agents: 1, Span: span, End: b.Now, Seed: seed})
	must(b.t, err)
	return truth.Requests
}

// read takes a reading of the weekly limit, a minute after the last.
func (b *box) read(used float64) {
	b.Now = b.Now.Add(time.Minute)
	resets := testkit.Noon().Add(48 * time.Hour).Format(time.RFC3339)
	_, err := (*quota.Store)(b.store()).RecordReply(fmt.Appendf(nil, `{"seven_day": {"utilization": %g, "resets_at": %q}}`, used, resets), b.Now)
	must(b.t, err)
}

func (b *box) sync() Status {
	b.t.Helper()
	status, err := Sync(b.Env(), b.cfg)
	must(b.t, err)
	return status
}

func (b *box) table(by ledger.By) ledger.Table {
	b.t.Helper()
	var table ledger.Table
	err := ledger.New(b.Env(), b.cfg, b.store()).Read(func(v *ledger.View) { table = v.Table(ledger.Query{By: by, Limit: usage.SevenDay}) })
	must(b.t, err)
	return table
}

type counts = map[string]int64

func (b *box) wantRequests(want counts) {
	b.t.Helper()
	got := counts{}
	for _, row := range b.table(ledger.ByMachine).Rows {
		if row.Requests > 0 {
			got[row.Key] = row.Requests
		}
	}
	if !maps.Equal(got, want) {
		b.t.Errorf("%s has the requests %v, want %v", b.cfg.Sync.Machine, got, want)
	}
}

// history returns the weekly figures as they are stored, with any repeats.
func (b *box) history() (used []float64) {
	all, err := state.Records[usage.Reading](b.store().Dir().History())
	must(b.t, err)
	for _, r := range all {
		if r.Key == usage.SevenDay {
			used = append(used, r.Used)
		}
	}
	return used
}

// files returns what describe says of each file under dir, by its path from there.
func files(t testkit.T, dir string, describe func(path string) string) map[string]string {
	all := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			all[name] = describe(filepath.Join(dir, name))
		}
		return err
	}))
	return all
}

func contentsOf(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func stampOf(path string) string {
	info, _ := os.Lstat(path)
	return newEntry(path, info).stamp
}

func put(t testkit.T, dir, name, contents string) {
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(contents), 0o600))
}

func (b *box) self() self {
	copied, err := state.Read[writerNotes](state.In(b.Env()).SyncWriter())
	must(b.t, err)
	return note[self](notes{all: copied.Notes}, selfKey)
}

// logIn switches to a config folder, and logs it in to an account. The account "a" is the one that all share.
func (b *box) logIn(folder, account string) {
	b.Vars["CLAUDE_CONFIG_DIR"] = filepath.Join(b.Home, folder)
	b.Write(folder+"/.claude.json", strings.NewReplacer(`"a"`, strconv.Quote(account), "dev@", account+"@").Replace(login))
}

// request adds a reply with so many output tokens to a session in the present config folder. The session is its project's name too.
func (b *box) request(session string, output int) {
	folder := filepath.Base(b.store().Account.ConfigDir)
	path := folder + "/projects/p/" + session + ".jsonl"
	b.Write(path, contentsOf(filepath.Join(b.Home, path))+reply(session, "/srv/"+session, b.Now, output))
}

func reply(session, project string, at time.Time, output int) string {
	return fmt.Sprintf(`{"type":"assistant","sessionId":%q,"cwd":%q,"timestamp":%q,"requestId":"req_%d","message":{"id":"msg_%[4]d","model":"claude-opus-4-6","usage":{"input_tokens":1%[4]d,"output_tokens":%[4]d}}}`+"\n",
		session, project, at.Format(time.RFC3339), output)
}

// redraw hands the store a session's weekly figure, as the status line does.
func (b *box) redraw(session string, used float64, resetsIn time.Duration) {
	figure := testkit.Figure{Key: string(usage.SevenDay), Used: used, ResetsAt: testkit.Noon().Add(resetsIn)}
	status := claudecode.ParseStatus(gjson.Parse(testkit.Payload(session, int(used)+1, figure)))
	must(b.t, b.store().Record(usage.Query{Status: &status}))
}

// week returns the weekly limit, which is zero if there is none.
func (b *box) week() usage.Limit {
	limit, _ := b.store().Read(usage.Query{}).Limit(usage.SevenDay)
	return limit
}

// wantOutput compares the output tokens of the login's account, and those of all accounts.
func (b *box) wantOutput(own, all int64) {
	b.t.Helper()
	if got, gotAll := b.table(ledger.ByMachine).Total.Output, b.table(ledger.ByAccount).Total.Output; got != own || gotAll != all {
		b.t.Errorf("%s has %d output tokens, and %d in all accounts; want %d and %d", b.cfg.Sync.Machine, got, gotAll, own, all)
	}
}

func (b *box) wantPoints(want float64) {
	b.t.Helper()
	if got := b.table(ledger.ByMachine).Total.Points; math.Abs(got-want) > 1e-6 {
		b.t.Errorf("%s counts %g points, want %g", b.cfg.Sync.Machine, got, want)
	}
}

// folderText returns all that the shared folder says.
func (b *box) folderText() string {
	var all strings.Builder
	for _, contents := range files(b.t, b.cfg.Sync.Dir, contentsOf) {
		all.WriteString(unpacked(b.t, contents))
	}
	return all.String()
}

func (b *box) wantInFolder(words map[string]bool) {
	b.t.Helper()
	all := b.folderText()
	for word, want := range words {
		if strings.Contains(all, word) != want {
			b.t.Errorf("%q is in the folder: %v\n%s", word, !want, all)
		}
	}
}

func readings(all ...usage.Reading) []usage.Reading { return all }

// put writes a file into the shared folder, as another machine would.
func (b *box) put(name string, file File) {
	var contents strings.Builder
	must(b.t, file.Encode(&contents))
	put(b.t, b.cfg.Sync.Dir, name, contents.String())
}
