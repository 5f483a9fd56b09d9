package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/internal/state"
)

// db is a connection that remembers its first error and does nothing after it,
// so a transaction that met one is never committed.
type db struct {
	conn       *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
	err        error

	threads map[int64]*threadInfo // that have been read, by id
	cache   cache
	buffer  []byte // for packing a page
	written written
	// expected has the requests of each day before this connection wrote, if those are known.
	expected []dayCount
}

// use opens a database that exists, for the time of work.
func use(path string, work func(*db) error) error {
	conn, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	d := &db{conn: conn, statements: map[string]*sqlite3.Stmt{}, threads: map[int64]*threadInfo{}, err: conn.BusyTimeout(10 * time.Second)}
	err = work(d)
	for _, statement := range d.statements {
		_ = statement.Close() // it repeats the statement's last error
	}
	d.fail(conn.Close())
	if d.err != nil && !state.IsNewer(d.err) { // which names the file itself
		return fmt.Errorf("%s: %w", path, d.err)
	}
	return cmp.Or(d.err, err)
}

// checkpoint moves a database's log into it in the background, so that the wait
// for the disk passes during other work. Whatever it fails at is done on closing.
// Nothing may be committed meanwhile, for the reason that prepareToClose gives.
func checkpoint(path string) (wait func()) {
	var group sync.WaitGroup
	group.Go(func() {
		_ = use(path, func(d *db) error {
			d.exec("PRAGMA wal_checkpoint(PASSIVE)")
			return nil
		})
	})
	return group.Wait
}

// damaged reports whether an error says that the file is damaged. IOERR_DATA is a wrong checksum.
func damaged(err error) bool {
	return errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB) || errors.Is(err, sqlite3.IOERR_DATA)
}

func (d *db) fail(err error) { d.err = cmp.Or(d.err, err) }

// script runs statements that take no arguments.
func (d *db) script(sql string) {
	if d.err == nil {
		d.fail(d.conn.Exec(sql))
	}
}

// each runs a statement and calls row for every row of its result.
func (d *db) each(sql string, row func(*sqlite3.Stmt), args ...any) {
	statement := d.statements[sql]
	if statement == nil && d.err == nil {
		statement, _, d.err = d.conn.Prepare(sql)
		if d.err == nil {
			d.statements[sql] = statement
		}
	}
	if d.err != nil {
		return
	}
	for i, arg := range args {
		switch arg := arg.(type) {
		case int64:
			d.fail(statement.BindInt64(i+1, arg))
		case bool:
			d.fail(statement.BindBool(i+1, arg))
		case float64:
			d.fail(statement.BindFloat(i+1, arg))
		case string:
			d.fail(statement.BindText(i+1, arg))
		case []byte:
			d.fail(statement.BindBlob(i+1, arg))
		case nil:
			d.fail(statement.BindNull(i + 1))
		default:
			d.fail(fmt.Errorf("cannot store a %T", arg))
		}
	}
	for d.err == nil && statement.Step() {
		row(statement)
	}
	d.fail(statement.Err())
	d.fail(statement.Reset())
}

func (d *db) exec(sql string, args ...any) { d.each(sql, func(*sqlite3.Stmt) {}, args...) }

// number returns the first column of a statement's last row, or 0.
func (d *db) number(sql string, args ...any) (n int64) {
	d.each(sql, func(row *sqlite3.Stmt) { n = row.ColumnInt64(0) }, args...)
	return n
}

// begin starts a transaction, unless one is under way.
func (d *db) begin() {
	if d.conn.GetAutocommit() {
		d.exec("BEGIN IMMEDIATE")
	}
}

// commit ends the transaction, if one is under way.
func (d *db) commit() {
	if !d.conn.GetAutocommit() {
		d.countRevision()
		d.exec("COMMIT")
	}
}

// An inserter adds many rows to a table, in fewer statements than one for each.
type inserter struct {
	*db
	insert  string
	columns int
	values  []any
}

func (d *db) inserter(insert string, columns int) *inserter {
	return &inserter{db: d, insert: insert, columns: columns}
}

func (in *inserter) add(row ...any) {
	const rowsAtOnce = 32
	in.values = append(in.values, row...)
	if len(in.values) == rowsAtOnce*in.columns {
		in.flush()
	}
}

// flush adds the rows that are still buffered.
func (in *inserter) flush() {
	if len(in.values) > 0 {
		row := "(?" + strings.Repeat(",?", in.columns-1) + ")"
		in.begin()
		in.exec(in.insert+" VALUES "+row+strings.Repeat(","+row, len(in.values)/in.columns-1), in.values...)
		in.values = in.values[:0]
	}
}
