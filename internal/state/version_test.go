package state

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestNothingChangesANewerFile(t *testing.T) {
	old, newer := `{"v":1,"n":1}`+"\n", `{"v":2,"n":"new"}`+"\n"
	for name, contents := range map[string]string{
		"one object":       newer,
		"spread out":       "{\n  \"n\": 1,\n  \"v\": 2\n}\n",
		"a log that began": newer + strings.Repeat(old, 1000),
		"a log that ends":  strings.Repeat(old, 1000) + newer,
	} {
		m := testkit.NewMachine(t)
		root, file := Root(m.Home), original.At(m.Write("logins/note.json", contents))
		for change, err := range map[string]error{
			"Write": Write(file, note{1}), "Append": Append(file, note{1}), "Trim": Trim(file, 4), "Remove": Remove(file),
		} {
			if !IsNewer(err) {
				t.Errorf("%s: %s gave %v", name, change, err)
			}
		}
		err := root.Prune(root.Logins(), time.Now().Add(time.Hour))
		if data, _ := os.ReadFile(file.Path); err != nil || string(data) != contents {
			t.Errorf("%s: it has changed, and Prune gave %v", name, err)
		}
		if found := root.Newer(); len(found) != 1 || found[0] != (NewerError{file, 2}) {
			t.Errorf("%s: the newer files are %v", name, found)
		}
	}
}

func TestOnlyAMissingOrDamagedFileLoadsAsEmpty(t *testing.T) {
	m := testkit.NewMachine(t)
	for path, empty := range map[string]bool{
		filepath.Join(m.Home, "missing"): true, m.Write("damaged", `{"v":1,`): true,
		m.Write("newer", `{"v":2}`): false, m.Home: false,
	} {
		if _, err := Load[note](original.At(path)); (err == nil) != empty {
			t.Errorf("%s gave %v", path, err)
		}
	}
}

// Prune and Newer meet files by their paths, and would take this program's own
// version 2 for a newer one if formats did not list it.
func TestEveryFormatsVersionIsKnownByItsPath(t *testing.T) {
	root, checked := Root(t.TempDir()), 0
	for _, folder := range []reflect.Value{reflect.ValueOf(root), reflect.ValueOf(root.Account("key"))} {
		for _, method := range folder.Methods() {
			if kind := method.Type(); kind.NumOut() != 1 || kind.Out(0) != reflect.TypeFor[File]() {
				continue
			}
			var args []reflect.Value
			for in := range method.Type().Ins() {
				args = append(args, reflect.Zero(in))
			}
			file := method.Call(args)[0].Interface().(File)
			checked++
			if strings.Contains(filepath.Ext(file.Path), ".json") && root.fileAt(file.Path).Version != file.Version {
				t.Errorf("formats lacks %v", file)
			}
		}
	}
	if checked < 10 {
		t.Errorf("checked only %d formats", checked)
	}
}
