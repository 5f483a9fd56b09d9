package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
)

const (
	synthetic = `{"type":"assistant","timestamp":"2026-12-25T12:01:00Z","message":{"id":"s","model":"<synthetic>","usage":{"input_tokens":0,"output_tokens":0}}}` + "\n"
	boundary  = `{"isSidechain":false,"type":"system","subtype":"compact_boundary","compactMetadata":{"postTokens":3000},"timestamp":"2026-12-25T12:05:00.000Z"}` + "\n"
)

var noon = time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)

// assistant returns a reply with its keys in the client's order.
func assistant(id string, input, write, read, output int) string {
	return fmt.Sprintf(`{"parentUuid":null,"isSidechain":false,"message":{"model":"claude-opus-5-6","id":%q,"type":"message","role":"assistant","content":[],`+
		`"usage":{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d}},`+
		`"type":"assistant","timestamp":"2026-12-25T12:00:00.000Z","cwd":"/home/dev/api","sessionId":"s1"}`+"\n", id, input, write, read, output)
}

func toolResult(size int) string {
	return `{"parentUuid":null,"isSidechain":false,"type":"user","message":{"role":"user","content":"` + strings.Repeat("x", size) + `"}}` + "\n"
}

func swap(row, old, replacement string) string { return strings.Replace(row, old, replacement, 1) }

func padded(row string, size int) string {
	return swap(row, `"content":[]`, `"content":["`+strings.Repeat("x", size)+`"]`)
}

func write(t testing.TB, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLastReply(t *testing.T) {
	first := assistant("m1", 5, 995, 40000, 20)
	other := assistant("m2", 1, 2, 3, 4)
	found := Reply{41000, "claude-opus-5-6", noon}
	compacted := Reply{0, "claude-opus-5-6", noon.Add(5 * time.Minute)}
	iterations := `"iterations":[{"type":"message","input_tokens":39000},{"type":"message","input_tokens":1000,"cache_read_input_tokens":40000},{"type":"advisor_message","input_tokens":7}],"output_tokens"`
	for name, c := range map[string]struct {
		content string
		want    Reply
	}{
		"empty":                    {"", Reply{}},
		"no reply yet":             {toolResult(10), Reply{}},
		"the last of several":      {other + first + toolResult(10), found},
		"synthetic zero":           {first + synthetic, found},
		"above 200K":               {assistant("m1", 0, 0, 300000, 9), Reply{300000, "claude-opus-5-6", noon}},
		"compaction":               {assistant("m1", 0, 0, 170000, 9) + boundary + toolResult(10), compacted},
		"two compactions":          {first + swap(boundary, "12:05", "12:03") + boundary, compacted},
		"zeroed copy after it":     {first + boundary + swap(assistant("m1", 0, 0, 0, 0), `"output_tokens"`, iterations), compacted},
		"reply after it":           {other + boundary + first, found},
		"sidechain":                {first + swap(other, "false", "true") + swap(boundary, "false", "true"), found},
		"several iterations":       {swap(assistant("m1", 40000, 0, 40000, 1), `"output_tokens"`, iterations), found},
		"request blob":             {first + swap(other, `"type":"assistant"`, `"type":"api-request-blob"`), found},
		"unfinished last row":      {first + other[:len(other)-20], found},
		"damaged row":              {first + other[:len(other)-20] + "\n\x00\x00\n", found},
		"no final newline":         {other + strings.TrimSpace(first), found},
		"BOM, CRLF and empty rows": {byteOrderMark + swap(first, "\n", "\r\n\r\n"), found},
		"spaces in the JSON":       {strings.ReplaceAll(first, `":`, `": `), found},
		"negative count":           {first + assistant("m2", -5, 0, 0, 1), found},
		"long reply":               {other + padded(first, 5*blockSize) + toolResult(blockSize), found},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := LastReply(write(t, filepath.Join(t.TempDir(), "s.jsonl"), c.content))
			if err != nil || got != c.want {
				t.Errorf("got %+v, %v; want %+v", got, err, c.want)
			}
		})
	}
}

func TestLastReplyRefusesWhatIsNoFile(t *testing.T) {
	if _, err := LastReply(filepath.Join(t.TempDir(), "none")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing file: got %v", err)
	}
	for _, path := range []string{t.TempDir(), os.DevNull} {
		if _, err := LastReply(path); err == nil {
			t.Errorf("%s: got no error", path)
		}
	}
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestLastReplyLooksBack64MBInSmallMemory(t *testing.T) {
	long := toolResult(15 << 20)
	content := assistant("m1", 7, 0, 0, 1) + strings.Repeat(long, 5)
	for rows, want := range map[int]int64{4: 7, 5: 0} {
		var got Reply
		var err error
		used := allocated(func() { got, err = lastReply(strings.NewReader(content), int64(len(content)-(5-rows)*len(long))) })
		if err != nil || got.Tokens != want || used > 1<<20 {
			t.Errorf("behind %d rows of 15 MB: got %d tokens, %v, in %d bytes; want %d", rows, got.Tokens, err, used, want)
		}
	}
}

func TestTypeCutByTheHeadIsNotRuledOut(t *testing.T) {
	for pad := headSize - 40; pad < headSize; pad++ {
		if row := `{"a":"` + strings.Repeat("x", pad) + `","type":"assistant"}`; ruledOut([]byte(row)) {
			t.Errorf("ruled out with %d bytes before the type", pad)
		}
	}
}

func TestBackwardsFindsRowsAcrossBlocks(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		size := rapid.OneOf(rapid.IntRange(0, 600), rapid.IntRange(blockSize-600, blockSize+600), rapid.IntRange(0, 3*blockSize))
		var rows []string
		for i, n := range rapid.SliceOfN(size, 2, 8).Draw(t, "sizes") {
			rows = append(rows, strings.Repeat(string(rune('a'+i)), n))
		}
		content := strings.Join(rows, "\n")
		var got []string
		err := backwards(strings.NewReader(content), int64(len(content)), func(row []byte) bool {
			got = append(got, string(row))
			return true
		})
		if slices.Reverse(got); err != nil || !slices.Equal(got, rows) {
			t.Fatalf("got %d rows, %v; they differ from the %d written", len(got), err, len(rows))
		}
	})
}

func FuzzLastReply(f *testing.F) {
	for _, seed := range []string{"", "\n", assistant("m1", 1, 2, 3, 4), synthetic + boundary, toolResult(600), `{"type":"assistant","message":{"usage":{"input_tokens":1e99}}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := lastReply(bytes.NewReader(data), int64(len(data))); err != nil || got.Tokens < 0 {
			t.Fatalf("got %+v, %v", got, err)
		}
		data = append(slices.Clip(data), "\n"+assistant("m1", 1, 2, 3, 4)...)
		if got, _ := lastReply(bytes.NewReader(data), int64(len(data))); got.Tokens != 6 {
			t.Fatalf("a reply after it gave %+v", got)
		}
	})
}
