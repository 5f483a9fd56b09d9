package state

import "github.com/rogpeppe/go-internal/robustio"

// rename tries again for two seconds, as the go command does. Windows refuses
// while a reader or a virus scanner has either file open.
func rename(from, to string) error { return robustio.Rename(from, to) }
