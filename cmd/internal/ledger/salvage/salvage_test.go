package salvage

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

// sample returns a database that SQLite wrote, and its rows by their first value
// that is not the id. The rows are of every size up to three blocks.
func sample(t testing.TB, checksums bool) (data []byte, rows map[any][]any) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "sample.db")
	conn, err := sqlite3.Open(path)
	must(err)
	must(conn.Exec(`PRAGMA synchronous = OFF; PRAGMA user_version = 7; BEGIN;
		CREATE TABLE numbered (id INTEGER PRIMARY KEY, name TEXT, n INTEGER, f REAL, data BLOB); CREATE INDEX by_n ON numbered (n);
		CREATE TABLE named (name TEXT PRIMARY KEY, words TEXT) WITHOUT ROWID;`))
	rows = map[any][]any{}
	for i := range 64 {
		n, blob, words := int64(-1)<<i, bytes.Repeat([]byte{byte(i + 1)}, 3*i*i), fmt.Sprintf("%0*d", 30*i, i)
		must(conn.Exec(fmt.Sprintf("INSERT INTO numbered VALUES (%d, 'a%d', %d, 0.5, x'%x'); INSERT INTO named VALUES ('b%[2]d', '%[5]s')", n, i, ^n, blob, words)))
		rows[fmt.Sprint("a", i)], rows[fmt.Sprint("b", i)] = []any{n, fmt.Sprint("a", i), ^n, 0.5, blob}, []any{fmt.Sprint("b", i), words}
		must(conn.Exec("INSERT OR REPLACE INTO named VALUES ('', ''); DELETE FROM named WHERE name = ''"))
	}
	must(conn.Exec("COMMIT"))
	if checksums {
		must(conn.EnableChecksums("main"))
	}
	must(conn.Exec("CREATE TABLE dropped AS SELECT name || ' deleted' FROM numbered, (VALUES (1), (2), (3), (4), (5), (6), (7), (8)); DROP TABLE dropped"))
	must(conn.Close())
	data, err = os.ReadFile(path)
	must(err)
	return data, rows
}

// read returns the rows of the sample's two tables, as sample does.
func read(data []byte) (f *File, rows map[any][]any, whole map[string]bool, strays int) {
	f, rows = Open(bytes.NewReader(data), int64(len(data))), map[any][]any{}
	add := func(row Row) {
		if row.HasID && len(row.Values) == 5 && row.Values[0] == nil {
			row.Values[0] = row.ID
			rows[fmt.Sprint(row.Values[1])] = row.Values
		} else if name, isText := row.Values[0].(string); isText && !row.HasID {
			rows[name] = row.Values
		}
	}
	whole = f.Tables(func(_ string, row Row) { add(row) })
	f.Strays(func(row Row) { strays++; add(row) })
	return f, rows, whole, strays
}

func TestASoundFileReadsAsSQLiteWroteIt(t *testing.T) {
	for _, checksums := range []bool{false, true} {
		data, want := sample(t, checksums)
		f, got, whole, strays := read(data)
		if !reflect.DeepEqual(got, want) || !whole["numbered"] || !whole["named"] || strays > 0 || f.Checksums != checksums || f.Version != 7 {
			t.Errorf("checksums %v: got %d of %d rows, whole %v, %d strays, in %+v", checksums, len(got), len(want), whole, strays, f.Version)
		}
	}
}

func TestABadBlockCostsItsOwnRowsAndAltersNone(t *testing.T) {
	sound, want := sample(t, true)
	random := rand.New(rand.NewPCG(1, 1))
	for start := 0; start < len(sound); start += BlockSize {
		data := bytes.Clone(sound)
		data[start+random.IntN(BlockSize)] ^= 1 << random.IntN(8)
		_, got, whole, _ := read(data)
		for key, row := range got {
			if !reflect.DeepEqual(row, want[key]) {
				t.Fatalf("block at %d: row %v was altered", start, key)
			}
		}
		// The fullest block has 16 of the sample's smallest rows.
		if lost := len(want) - len(got); lost > 16 || lost > 0 && (start == 0 || whole["numbered"] && whole["named"]) {
			t.Errorf("block at %d: lost %d rows, and calls these whole: %v", start, lost, whole)
		}
	}
}

func TestAFlippedVersionIsNoClaim(t *testing.T) {
	data, _ := sample(t, true)
	data[versionAt+3] ^= 8
	if got := ClaimedVersion(bytes.NewReader(data), 7); got != 0 {
		t.Errorf("a flipped bit claims version %d", got)
	}
	data[27]++ // another program also counts its change
	if got := ClaimedVersion(bytes.NewReader(data), 7); got != 15 {
		t.Errorf("got version %d, want 15", got)
	}
}

// FuzzRead overwrites a part of a file without checksums, which has to be read as it is.
func FuzzRead(f *testing.F) {
	sound, _ := sample(f, false)
	random := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		// The start of a block holds its kind and its offsets.
		f.Add(uint(random.IntN(len(sound)/BlockSize)*BlockSize+random.IntN(16)), fmt.Appendf(nil, "%c", random.IntN(1<<11)))
	}
	f.Fuzz(func(t *testing.T, at uint, rubbish []byte) {
		data := bytes.Clone(sound)
		copy(data[at%uint(len(data)):], rubbish)
		if file, _, _, _ := read(data); file.Err != nil {
			t.Error(file.Err)
		}
	})
}
