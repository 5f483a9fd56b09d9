package state

import (
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit"
)

// counted is version 3 of a format whose key was first "a", and whose items had "x" until version 2.
type counted struct {
	N     int64  `json:"n"`
	Items []note `json:"items"`
}

func countedFormat() *Format {
	return &Format{Migrations: []Migration{
		func(o Object) { o.Rename("a", "n") },
		func(o Object) { o.Each("items", func(item Object) { item.Rename("x", "n") }) },
	}}
}

var countedVersions = []string{
	`{"v":1,"a":9007199254740993,"items":[{"x":7}]}`,
	`{"v":2,"n":9007199254740993,"items":[{"x":7}]}`,
	`{"v":3,"n":9007199254740993,"items":[{"n":7}]}`,
}

func TestEveryOlderVersionReadsAsTheCurrentOne(t *testing.T) {
	m, want := testkit.NewMachine(t), counted{1<<53 + 1, []note{{7}}}
	for _, contents := range countedVersions {
		file := countedFormat().At(m.Write("file.json", contents))
		got, err := Load[counted](file)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s read as %v, %v", contents, got, err)
		}
		err = Write(file, got)
		if data, _ := os.ReadFile(file.Path); err != nil || string(data) != countedVersions[2]+"\n" {
			t.Errorf("%s was written back as %s, %v", contents, data, err)
		}
	}

	log := countedFormat().At(m.Write("log.jsonl", strings.Join(countedVersions, "\n")+"\n"))
	appendErr := Append(log, want)
	got, err := Records[counted](log)
	if errors.Join(appendErr, err) != nil || !reflect.DeepEqual(got, slices.Repeat([]counted{want}, 4)) {
		t.Errorf("a log of mixed versions read as %v, %v, %v", got, appendErr, err)
	}
}

func TestAnOlderFileCanStillBeDamaged(t *testing.T) {
	m := testkit.NewMachine(t)
	for _, contents := range []string{`{"v":1,"a":5`, `{"v":1,"a":5}}`, `{"v":0}`, `{"v":-1}`, `{"v":1,"items":7}`} {
		if _, err := Read[counted](countedFormat().At(m.Write("file.json", contents))); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s gave %v", contents, err)
		}
	}
}

func TestNoMigrationAssumesAKey(t *testing.T) {
	for _, format := range formats() {
		if _, err := format.Migrate([]byte(`{"v":1}`), 1); err != nil {
			t.Errorf("%s: %v", format.Pattern, err)
		}
	}
}
