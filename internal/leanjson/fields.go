package leanjson

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// usualFields is room enough for most structs.
const usualFields = 24

// A field is one member of a struct's JSON object.
type field struct {
	name, options string
	value         reflect.Value
	// depth counts the embedded structs around it.
	depth int
}

// fieldsOf appends a struct's members to fields. An embedded struct's members
// count as its own, and of two with one name the outer one stays.
func fieldsOf(v reflect.Value, fields []field, depth int) []field {
	for i := range v.NumField() {
		declared := v.Type().Field(i)
		tag := declared.Tag.Get("json")
		name, options, _ := strings.Cut(tag, ",")
		switch {
		case tag == "-":
		case declared.Anonymous && name == "" && declared.Type.Kind() == reflect.Struct:
			fields = fieldsOf(v.Field(i), fields, depth+1)
		case declared.IsExported():
			name = cmp.Or(name, declared.Name)
			fields = slices.DeleteFunc(fields, func(f field) bool { return f.depth > depth && f.name == name })
			if !slices.ContainsFunc(fields, func(f field) bool { return f.name == name }) {
				fields = append(fields, field{name, options, v.Field(i), depth})
			}
		}
	}
	return fields
}

// omitted applies the tag options omitzero and omitempty.
func (f field) omitted() bool {
	v := f.value
	if strings.Contains(f.options, "omitzero") {
		if v.IsZero() {
			return true
		}
		if own, ok := v.Interface().(interface{ IsZero() bool }); ok && own.IsZero() {
			return true
		}
	}
	if !strings.Contains(f.options, "omitempty") {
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
