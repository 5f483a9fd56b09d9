package leanjson

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
)

type (
	key   string
	inner struct {
		Name   string    `json:"name,omitempty"`
		Hidden int       `json:"shadowed"`
		At     time.Time `json:"at,omitzero"`
	}
	item struct {
		Used  float64 `json:"used"`
		Limit *int64  `json:"limit,omitempty"`
	}
	record struct {
		inner
		Shadowed string `json:"shadowed"`
		Untagged bool
		Count    int64           `json:"count"`
		Skipped  string          `json:"-"`
		Items    []item          `json:"items"`
		Some     []*item         `json:"some,omitempty"`
		ByKey    map[key]item    `json:"by_key,omitempty"`
		Plain    map[key]float64 `json:"plain"`
		One      *item           `json:"one"`
		Part     item            `json:"part,omitzero"`
		Five     [5]float64      `json:"five"`
		Pairs    [][2]float64    `json:"pairs"`
		Words    []string        `json:"words"`
		Bytes    []byte          `json:"bytes"`
		Raw      json.RawMessage `json:"raw,omitempty"`
	}
)

func records() *rapid.Generator[record] {
	items := rapid.Make[item]()
	return rapid.Custom(func(t *rapid.T) record {
		return record{
			inner:    inner{rapid.String().Draw(t, "name"), 7, rapid.SampledFrom([]time.Time{{}, time.Time{}.Local(), testkit.Noon()}).Draw(t, "at")},
			Shadowed: rapid.String().Draw(t, "shadowed"), Untagged: rapid.Bool().Draw(t, "untagged"), Skipped: "never",
			Count: rapid.Int64().Draw(t, "count"),
			Items: rapid.SliceOf(items).Draw(t, "items"), Some: rapid.SliceOf(rapid.Ptr(items, true)).Draw(t, "some"),
			ByKey: rapid.Make[map[key]item]().Draw(t, "by key"), Plain: rapid.Make[map[key]float64]().Draw(t, "plain"),
			One: rapid.Ptr(items, true).Draw(t, "one"), Part: rapid.OneOf(rapid.Just(item{}), items).Draw(t, "part"),
			Pairs: rapid.Make[[][2]float64]().Draw(t, "pairs"), Words: rapid.Make[[]string]().Draw(t, "words"), Bytes: rapid.Make[[]byte]().Draw(t, "bytes"),
			Raw: rapid.SampledFrom([]json.RawMessage{nil, []byte(`{"a": [1, "<"]}`)}).Draw(t, "raw"),
		}
	})
}

func TestItWritesAndReadsAsEncodingJSONDoes(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		r := records().Draw(t, "record")
		var want bytes.Buffer
		encoder := json.NewEncoder(&want)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(r); err != nil {
			t.Fatal(err)
		}
		if got, err := Marshal(r); err != nil || string(got)+"\n" != want.String() {
			t.Fatalf("got %s, %v; want %s", got, err, &want)
		}
		agree(t, want.Bytes())
	})
	if got, err := Marshal(item{Used: math.NaN()}); err == nil {
		t.Errorf("NaN was written as %s", got)
	}
}

func TestOddInputGetsTheSameAnswer(t *testing.T) {
	for _, data := range []string{
		``, `null`, `[]`, `7`, `{"items": [{}`, `{} x`, ` {"UNTAGGED": true, "unknown": {"a": 1}, "Skipped": "x"} `,
		`{"items": null, "one": null, "part": null, "at": null, "by_key": null}`, `{"items": [], "by_key": {"\u00e9": {}}}`,
		`{"items": {}}`, `{"items": [1]}`, `{"one": []}`, `{"by_key": []}`, `{"name": 1}`, `{"one": {"used": 1e999}}`, `{"name": "\ud83d\ude00\u0000"}`, `{"at": "noon"}`, `{"one": {"limit": 1.5}}`,
		`{"count": 9007199254740993}`, `{"count": 9223372036854775808}`, `{"count": -0}`, `{"count": 1.0}`, `{"count": 1e2}`, `{"count": "7"}`, `{"count": null}`,
		`{"five": [1]}`, `{"five": [1, 2, 3, 4, 5, "six"]}`, `{"five": {}}`, `{"five": null}`, `{"pairs": [null, [null, 2]]}`, `{"words": [null, 1]}`, `{"plain": {"a": null}}`, `{"bytes": "aGk="}`,
	} {
		agree(t, []byte(data))
	}
}

func agree(t interface{ Fatalf(string, ...any) }, data []byte) {
	var got, want record
	gotErr, wantErr := Unmarshal(data, &got), json.Unmarshal(data, &want)
	if (gotErr == nil) != (wantErr == nil) || wantErr == nil && !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, %v; want %+v, %v", data, got, gotErr, want, wantErr)
	}
}
