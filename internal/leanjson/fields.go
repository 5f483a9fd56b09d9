package leanjson

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A field is one member of a struct's JSON object.
type field struct {
	name                string
	omitZero, omitEmpty bool
	// outer leads through embedded structs to the one in which the field has an index.
	outer []int
	index int
}

// known has the fields of the types met so far. A hook that stores something
// reads and writes the same few types several times.
var known struct {
	sync.Mutex
	fields map[reflect.Type][]field
}

// fieldsOf returns a struct's members.
func fieldsOf(t reflect.Type) []field {
	known.Lock()
	defer known.Unlock()
	fields, found := known.fields[t]
	if !found {
		if known.fields == nil {
			known.fields = map[reflect.Type][]field{}
		}
		// Lists of one size share their pages of memory, and each further size takes two more.
		fields = appendFields(make([]field, 0, 20), t, nil)
		known.fields[t] = fields
	}
	return fields
}

// appendFields counts an embedded struct's members as those of the struct around
// it. Of two members with one name, the outer one stays.
func appendFields(fields []field, t reflect.Type, outer []int) []field {
	for i := range t.NumField() {
		declared := t.Field(i)
		tag := declared.Tag.Get("json")
		name, options, _ := strings.Cut(tag, ",")
		switch {
		case tag == "-":
		case declared.Anonymous && name == "" && declared.Type.Kind() == reflect.Struct:
			fields = appendFields(fields, declared.Type, append(slices.Clone(outer), i))
		case declared.IsExported():
			name = cmp.Or(name, declared.Name)
			if twin := indexOf(fields, name); twin >= 0 && len(fields[twin].outer) <= len(outer) {
				continue
			} else if twin >= 0 {
				fields = slices.Delete(fields, twin, twin+1)
			}
			fields = append(fields, field{name, strings.Contains(options, "omitzero"), strings.Contains(options, "omitempty"), outer, i})
		}
	}
	return fields
}

func indexOf(fields []field, name string) int {
	for i := range fields {
		if fields[i].name == name {
			return i
		}
	}
	return -1
}

// in returns the field's value in a struct.
func (f *field) in(v reflect.Value) reflect.Value {
	for _, i := range f.outer {
		v = v.Field(i)
	}
	return v.Field(f.index)
}

// omits applies the tag options omitzero and omitempty to the field's value.
func (f *field) omits(v reflect.Value) bool {
	if f.omitZero {
		if v.IsZero() {
			return true
		}
		if own, ok := v.Interface().(interface{ IsZero() bool }); ok && own.IsZero() {
			return true
		}
	}
	if !f.omitEmpty {
		return false
	}
	switch v.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice, reflect.String:
		return v.Len() == 0
	case reflect.Struct:
		return false
	}
	return v.IsZero()
}
