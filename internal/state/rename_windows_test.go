package state

import (
	"os"
	"testing"
	"time"
)

func TestRenameOutwaitsAnOpenFile(t *testing.T) {
	for _, inUse := range []string{"from", "to"} {
		t.Chdir(t.TempDir())
		for _, name := range []string{"from", "to"} {
			if err := os.WriteFile(name, []byte(name), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		reader, err := os.Open(inUse)
		if err != nil {
			t.Fatal(err)
		}
		if os.Rename("from", "to") == nil {
			t.Fatalf("a plain rename works while %q is open, so this test shows nothing", inUse)
		}
		time.AfterFunc(100*time.Millisecond, func() { reader.Close() })
		err = rename("from", "to")
		if got, _ := os.ReadFile("to"); err != nil || string(got) != "from" {
			t.Errorf("with %q open: the file holds %q, with error %v", inUse, got, err)
		}
	}
}
