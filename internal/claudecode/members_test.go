package claudecode

import (
	"encoding/json"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestMembersAreThoseThatAFullParserFinds(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[a\\"{}\[\]:,]{0,6}`)
		key := rapid.SampledFrom([]string{"a", "b", "c", `a"`, ":"})
		value := rapid.OneOf(text.AsAny(), rapid.Int().AsAny(), rapid.SliceOf(text).AsAny(), rapid.MapOf(key, text).AsAny())
		data, _ := json.MarshalIndent(rapid.MapOf(key, value).Draw(t, "object"), "", " ")
		var want map[string]json.RawMessage
		if err := json.Unmarshal(data, &want); err != nil {
			t.Fatal(err)
		}
		for _, chunked := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.DataErrReader} {
			got, whole, err := readMembers(chunked(strings.NewReader("\ufeff"+string(data))), "a", "b")
			if err != nil || !whole || got["a"].Raw != string(want["a"]) || got["b"].Raw != string(want["b"]) {
				t.Fatalf("of %s got %v, %v, %v", data, got, whole, err)
			}
		}
		if _, whole, _ := readMembers(strings.NewReader(string(data[:len(data)-1])), "missing"); whole {
			t.Fatalf("%s is whole without its last byte", data)
		}
	})
}

// largeLogin is a .claude.json of about so many megabytes, with the account at its end.
func largeLogin(megabytes int) io.Reader {
	project := strings.Repeat(`"/home/dev/api": {"history": [{"display": "`+strings.Repeat("word ", 190)+`\"", "pasted": {}}]},`, 1024)
	parts := []io.Reader{strings.NewReader(`{"projects": {`)}
	for range megabytes {
		parts = append(parts, strings.NewReader(project))
	}
	return io.MultiReader(append(parts, strings.NewReader(`"": {}}, "oauthAccount": {"accountUuid": "sam"}}`))...)
}

func TestALargeFileTakesLittleMemory(t *testing.T) {
	file := largeLogin(200)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	members, _, err := readMembers(file, "oauthAccount")
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; members["oauthAccount"].Get("accountUuid").Str != "sam" || allocated > 1<<20 {
		t.Errorf("read %v, %v with %d bytes", members, err, allocated)
	}
}

func BenchmarkReadMembers(b *testing.B) {
	b.SetBytes(200 << 20)
	for b.Loop() {
		if _, whole, _ := readMembers(largeLogin(200), "oauthAccount"); !whole {
			b.Fatal("cut short")
		}
	}
}
