package machines

import (
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/text"
)

func packed(rows ...string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = io.WriteString(w, strings.Join(rows, "\n")+"\n")
	w.Close()
	return out.String()
}

func unpacked(t *testing.T, contents string) string {
	r, err := gzip.NewReader(strings.NewReader(contents))
	must(t, err)
	data, err := io.ReadAll(r)
	must(t, err)
	return string(data)
}

// documented returns the rows of the example in the docs.
func documented(t testing.TB) []string {
	example := regexp.MustCompile("(?s)```json\n(.*?)\n```").FindStringSubmatch(strings.ReplaceAll(contentsOf("../../../docs/machines.md"), "\r", ""))
	if example == nil {
		t.Fatal("docs/machines.md has no example")
	}
	return strings.Split(example[1], "\n")
}

func TestTheDocsShowTheFormat(t *testing.T) {
	file, err := decode(strings.NewReader(packed(documented(t)...)))
	must(t, err)
	var again bytes.Buffer
	must(t, file.Encode(&again))
	if got := unpacked(t, again.String()); got != strings.Join(documented(t), "\n")+"\n" || file.Requests[0].Tokens != [5]int64{12, 0, 4000, 120000, 350} {
		t.Errorf("the example reads as %+v, and is written as\n%s", file, got)
	}
}

func TestAFileThatCannotBeUsedIsNamedAndChangesNothing(t *testing.T) {
	good := documented(t)
	with := func(old, replacement string) string {
		return packed(strings.ReplaceAll(strings.Join(good, "\n"), old, replacement))
	}
	whole := packed(good...)
	cases := map[string]struct{ contents, reason string }{
		"newer":           {packed(`{"v":3,"machine":[]}`, "anything"), "a newer glidepath wrote it, in format 3"},
		"empty":           {"", "half written"},
		"cut short":       {whole[:len(whole)-3], "half written"},
		"wrong checksum":  {whole[:len(whole)-8] + "12345678", "checksum"},
		"plain text":      {"hello", "not a gzip file"},
		"many rows":       {packed(good[0], good[1], good[3], strings.Repeat(good[4]+"\n", maxRows)), "past the limit"},
		"many accounts":   {packed(good[0], strings.Repeat(good[1]+"\n", maxAccounts+1)), "past the limit"},
		"long row":        {with("/home/dev/api", strings.Repeat("x", maxRow)), "64 KB"},
		"path as account": {with("5f1c0e9a7b3d2c48", "../../../../../x"), "row 2 is not"},
		"path as machine": {with("20261201-091500482913-k3vq7d", "../../../outside"), "row 1 is not"},
		"escape as limit": {with("five_hour", `seven_day_\u001b[2J`), "row 3 is not"},
		"absurd figure":   {with(`"used":42`, `"used":-1`), "row 3 is not"},
		"short request":   {with(",350]", "]"), "row 5 is not"},
	}
	b := newBox(t, "reader", t.TempDir())
	want := map[string]string{"huge.jsonl.gz": "past the limit"}
	put(t, b.cfg.Sync.Dir, "huge.jsonl.gz", "")
	must(t, os.Truncate(filepath.Join(b.cfg.Sync.Dir, "huge.jsonl.gz"), maxSize+1))
	for name, c := range cases {
		put(t, b.cfg.Sync.Dir, "other/"+name+".jsonl.gz", c.contents)
		want["other/"+name+".jsonl.gz"] = c.reason
	}
	for _, ignored := range []string{"other/.syncthing.a.jsonl.gz.tmp", "other/~syncthing~a.jsonl.gz.tmp", ".stversions/a.jsonl.gz", "notes.txt"} {
		put(t, b.cfg.Sync.Dir, ignored, "half")
	}
	status := b.sync()
	for _, skipped := range status.Skipped {
		if reason, found := want[skipped.File]; !found || !strings.Contains(skipped.Reason, reason) {
			t.Errorf("skipped %v, want the reason %q", skipped, reason)
		}
	}
	if len(status.Skipped) != len(want) || status.Machines != nil || b.table(ledger.ByAccount).Total.Requests != 0 {
		t.Errorf("the status is %+v", status)
	}
}

func TestAFileThatUnpacksPastTheLimitIsRefused(t *testing.T) {
	padded := packed(documented(t)[3] + strings.Repeat(" ", 60_000)) // Joined gzip files unpack as one.
	bomb := packed(documented(t)[:2]...) + strings.Repeat(padded, maxSize/60_000+1)
	if _, err := decode(strings.NewReader(bomb)); err == nil || !strings.Contains(err.Error(), "64 MB") {
		t.Errorf("got %v", err)
	}
}

func TestNoLinkLeadsOutOfTheFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("making a link takes a privilege")
	}
	laptop, remote, want := pair(t)
	dir, outside := laptop.cfg.Sync.Dir, t.TempDir()
	put(t, outside, "2026-12-25.jsonl.gz", packed(documented(t)...))
	writers, _ := os.ReadDir(dir)
	for _, writer := range writers {
		must(t, os.RemoveAll(filepath.Join(dir, writer.Name())))
		must(t, os.Symlink(outside, filepath.Join(dir, writer.Name())))
	}
	must(t, os.Symlink(filepath.Join(outside, "2026-12-25.jsonl.gz"), filepath.Join(dir, "\x1b[2J.jsonl.gz")))
	before := files(t, outside, stampOf)
	want["laptop"] += laptop.work(3, twoDays)
	syncAll(laptop, remote)
	remote.wantRequests(want)
	status := remote.sync()
	if !maps.Equal(before, files(t, outside, stampOf)) || len(status.Skipped) != 3 || remote.table(ledger.ByAccount).Total.Requests != want["laptop"]+want["remote"] {
		t.Errorf("outside are %v; the status is %+v", files(t, outside, stampOf), status)
	}
	if status.Print(remote.Env()); strings.Contains(remote.Out.String(), "\x1b") {
		t.Errorf("an escape was printed: %q", &remote.Out)
	}
}

func FuzzNoTextIsAnEscape(f *testing.F) {
	good := strings.Join(documented(f), "\n")
	f.Add(good)
	f.Add(strings.NewReplacer("laptop", `\u001b]0;x\u0007`, "work", `\u009b2J`, "api", `\u202e\r`, "opus", `\u001b[31m`, "9d9e", `\n`).Replace(good))
	f.Fuzz(func(t *testing.T, rows string) {
		file, err := decode(strings.NewReader(packed(rows)))
		texts := []string{file.Machine, file.Name}
		if err != nil {
			texts = append(texts, err.Error())
		}
		for _, a := range file.Accounts {
			texts = append(texts, a.Key, a.Name)
			for _, r := range a.Readings {
				texts = append(texts, string(r.Key), string(r.Source))
			}
		}
		for _, r := range file.Requests {
			texts = append(texts, r.Account, r.Session, r.Project, r.AgentID, r.Agent, r.Fanout, r.Model)
		}
		if all := strings.Join(texts, " "); all != text.Clean(all) {
			t.Errorf("the texts are %q", texts)
		}
	})
}

func TestTheFolderHoldsNothingPersonalButPaths(t *testing.T) {
	b := newBox(t, "laptop", t.TempDir())
	b.Write(".claude/.credentials.json", `{"claudeAiOauth": {"accessToken": "made-up-token"}}`)
	b.work(1, twoDays)
	b.read(5)
	b.sync()
	var all strings.Builder
	for name, contents := range files(t, b.cfg.Sync.Dir, contentsOf) {
		all.WriteString(name + unpacked(t, contents))
	}
	for word, want := range map[string]bool{"/home/dev/proj0": true, `"used":5`: true, "made-up": false, "@": false, "retry": false, b.Home: false} {
		if strings.Contains(all.String(), word) != want {
			t.Errorf("%q is in the folder: %v", word, !want)
		}
	}
}
