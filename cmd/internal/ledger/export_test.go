package ledger

// Report brings the ledger up to date and answers a query.
func (l *Ledger) Report(q Query) (table Table, err error) {
	err = l.Read(func(v *View) { table = v.Table(q) })
	return table, err
}

// Stored answers a query as of the last update, without waiting for a writer.
// Before the first update the table is empty.
func (l *Ledger) Stored(q Query) (table Table, err error) {
	err = l.ReadStored(func(v *View) { table = v.Table(q) })
	return table, err
}
