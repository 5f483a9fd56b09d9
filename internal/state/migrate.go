package state

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// A Format is the history of one kind of file. Its version is one more than the
// number of its migrations, so a version cannot be raised without one.
//
// Migrations run in memory whenever an older object is read, and the next write
// stores the current version. An object that is current pays nothing for them.
type Format struct {
	// Pattern matches the paths of the format's files in the state folder.
	Pattern string
	// Migrations[0] turns version 1 into 2, Migrations[1] turns 2 into 3, and so on.
	Migrations []Migration
	// Checksums gives a file, or each row of a log, a checksum.
	Checksums bool
	// Gather builds version 1 of a missing file from the files in which an earlier
	// release kept the same data. It returns nil if there are none.
	Gather func(path string) Object
}

// A Migration changes an object of one version into the next version. It must
// not assume that any key is present.
type Migration func(Object)

// Version returns the version that this program writes.
func (f *Format) Version() int { return len(f.Migrations) + 1 }

// At returns the format's file at a path.
func (f *Format) At(path string) File { return File{path, f.Version(), f} }

// Migrate returns a JSON object of version from in the current version, which
// it gives as "v". An object that is current already is returned as it is.
func (f *Format) Migrate(data []byte, from int) ([]byte, error) {
	if from == f.Version() {
		return data, nil
	}
	if from < 1 || from > f.Version() {
		return nil, fmt.Errorf("there is no migration from version %d to %d", from, f.Version())
	}
	object := parseObject(data)
	if object == nil {
		return nil, ErrDamaged
	}
	for _, migrate := range f.Migrations[from-1:] {
		migrate(object)
	}
	object["v"] = f.Version()
	return json.Marshal(object)
}

// Object is a JSON object under migration. Its numbers are json.Numbers, so that none is rounded.
type Object map[string]any

// parseObject returns nil unless data is one JSON object.
func parseObject(data []byte) (object Object) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if !json.Valid(data) || decoder.Decode(&object) != nil {
		return nil
	}
	return object
}

// Rename moves a key's value to another key, if there is one.
func (o Object) Rename(from, to string) {
	if value, found := o[from]; found {
		delete(o, from)
		o[to] = value
	}
}

// Child returns the object under a key, or nil. Changes to it are changes to o.
func (o Object) Child(key string) Object { return asObject(o[key]) }

// Each calls do for every object in the array or the map under a key.
func (o Object) Each(key string, do func(Object)) {
	items, _ := o[key].([]any)
	for _, item := range o.Child(key) {
		items = append(items, item)
	}
	for _, item := range items {
		if object := asObject(item); object != nil {
			do(object)
		}
	}
}

func asObject(value any) Object {
	if object, made := value.(Object); made {
		return object
	}
	object, _ := value.(map[string]any)
	return object
}
