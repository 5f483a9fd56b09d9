// Package leanjson is encoding/json for a process that lives for a millisecond.
//
// Before encoding/json reads or writes one struct, it builds tables for that
// type and for every type inside it, used or not. That took two fifths of the
// status line's own time. This package walks structs, pointers, lists and maps,
// and lists only the fields of the structs that it meets. It hands any uncommon value
// to encoding/json, so the results are the same. For many records of one type,
// encoding/json is the faster.
//
// Embedded pointers and the tag option "string" are not supported.
package leanjson

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/order"
	"github.com/glidepath/glidepath/internal/text"
)

// Unmarshal reads data into the zero value that target points to.
func Unmarshal(data []byte, target any) error {
	if !json.Valid(data) { // which, unlike gjson, also limits nesting
		return errors.New("not valid JSON")
	}
	return decode(gjson.ParseBytes(data), reflect.ValueOf(target).Elem())
}

func decode(source gjson.Result, v reflect.Value) (err error) {
	switch kind := v.Kind(); {
	case !walked(v.Type()):
		return decodeLeaf(source, v)
	case source.Type == gjson.Null:
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return decode(source, v.Elem())
	case kind == reflect.Slice && source.IsArray():
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		source.ForEach(func(_, item gjson.Result) bool {
			v.Grow(1)
			v.SetLen(v.Len() + 1)
			err = decode(item, v.Index(v.Len()-1))
			return err == nil
		})
	case kind == reflect.Array && source.IsArray():
		i := 0
		source.ForEach(func(_, item gjson.Result) bool {
			if i++; i <= v.Len() {
				err = decode(item, v.Index(i-1))
			}
			return err == nil
		})
	case kind == reflect.Map && source.IsObject():
		v.Set(reflect.MakeMap(v.Type()))
		source.ForEach(func(key, item gjson.Result) bool {
			element := reflect.New(v.Type().Elem()).Elem()
			err = decode(item, element)
			v.SetMapIndex(reflect.ValueOf(key.Str).Convert(v.Type().Key()), element)
			return err == nil
		})
	case kind == reflect.Struct && source.IsObject():
		return decodeStruct(source, v)
	default:
		return errors.New("the JSON value does not fit a " + v.Type().String())
	}
	return err
}

func decodeStruct(source gjson.Result, v reflect.Value) (err error) {
	fields := fieldsOf(v.Type())
	source.ForEach(func(key, item gjson.Result) bool {
		i := indexOf(fields, key.Str)
		if i < 0 {
			i = slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.name, key.Str) })
		}
		if i >= 0 {
			err = decode(item, fields[i].in(v))
		}
		return err == nil
	})
	return err
}

// decodeLeaf sets the commonest values itself, which spares a decoder for each.
func decodeLeaf(source gjson.Result, v reflect.Value) error {
	target := v.Addr().Interface()
	switch at, isTime := target.(*time.Time); {
	case isTime:
		return at.UnmarshalJSON([]byte(source.Raw))
	case v.Type() == reflect.TypeFor[float64]() && source.Type == gjson.Number && !math.IsInf(source.Num, 0):
		v.SetFloat(source.Num)
	case isInteger(v.Type()) && fitsInteger(source, v):
		v.SetInt(source.Int())
	case v.Type() == reflect.TypeFor[bool]() && source.IsBool():
		v.SetBool(source.Bool())
	case v.Kind() == reflect.String && source.Type == gjson.String && utf8.ValidString(source.Str) && !hasOwnForm(v.Type()):
		v.SetString(source.Str)
	default:
		return json.Unmarshal([]byte(source.Raw), target)
	}
	return nil
}

func isInteger(t reflect.Type) bool {
	return t == reflect.TypeFor[int]() || t == reflect.TypeFor[int64]()
}

func fitsInteger(source gjson.Result, v reflect.Value) bool {
	_, err := strconv.ParseInt(source.Raw, 10, v.Type().Bits())
	return err == nil
}

// Marshal returns a value as JSON. It leaves "<", ">" and "&" as they are.
func Marshal(value any) ([]byte, error) {
	var w writer
	w.Grow(1024)
	w.leaves = json.NewEncoder(&w)
	w.leaves.SetEscapeHTML(false)
	w.encode(reflect.ValueOf(value))
	return w.Bytes(), w.err
}

// Write writes a value as one row of JSON, which is safe to print.
func Write(out io.Writer, value any) error {
	data, err := Marshal(value)
	if err == nil {
		_, err = text.JSONWriter(out).Write(append(data, '\n'))
	}
	return err
}

type writer struct {
	bytes.Buffer
	leaves *json.Encoder
	err    error
}

func (w *writer) encode(v reflect.Value) {
	switch kind := v.Kind(); {
	case w.encodeCommon(v):
	case !walked(v.Type()):
		if v.CanAddr() && kind == reflect.Struct {
			v = v.Addr() // its method may want a pointer
		}
		w.leaf(v.Interface())
	case kind == reflect.Struct:
		w.encodeStruct(v)
	case kind != reflect.Array && v.IsNil():
		w.WriteString("null")
	case kind == reflect.Pointer:
		w.encode(v.Elem())
	case kind == reflect.Slice, kind == reflect.Array:
		w.WriteByte('[')
		for i := range v.Len() {
			w.encode(v.Index(i))
			w.WriteByte(',')
		}
		w.close(']')
	default:
		w.WriteByte('{')
		keys := v.MapKeys()
		order.Stable(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			w.encode(key)
			w.WriteByte(':')
			w.encode(v.MapIndex(key))
			w.WriteByte(',')
		}
		w.close('}')
	}
}

// encodeCommon writes the commonest values itself, and reports whether v is one.
func (w *writer) encodeCommon(v reflect.Value) bool {
	out := w.AvailableBuffer()
	switch t := v.Type(); {
	case t == reflect.TypeFor[time.Time]():
		at, _ := reflect.TypeAssert[time.Time](v)
		var err error
		if out, err = at.AppendText(append(out, '"')); err != nil {
			return false
		}
		out = append(out, '"')
	case isInteger(t):
		out = strconv.AppendInt(out, v.Int(), 10)
	case t == reflect.TypeFor[bool]():
		out = strconv.AppendBool(out, v.Bool())
	case t == reflect.TypeFor[float64]() && math.Abs(v.Float()) >= 1e-6 && math.Abs(v.Float()) < 1e21: // The others have an exponent.
		out = strconv.AppendFloat(out, v.Float(), 'f', -1, 64)
	case t.Kind() == reflect.String && t != reflect.TypeFor[json.Number]() && !strings.ContainsFunc(v.String(), needsEscape) && !hasOwnForm(t):
		out = append(append(append(out, '"'), v.String()...), '"')
	default:
		return false
	}
	w.Write(out)
	return true
}

func needsEscape(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }

func (w *writer) encodeStruct(v reflect.Value) {
	w.WriteByte('{')
	for _, f := range fieldsOf(v.Type()) {
		if value := f.in(v); !f.omits(value) {
			w.WriteString(`"` + f.name + `":`) // a field's name needs no escapes
			w.encode(value)
			w.WriteByte(',')
		}
	}
	w.close('}')
}

func (w *writer) leaf(value any) {
	if err := w.leaves.Encode(value); err != nil {
		w.err = err
		return
	}
	w.Truncate(w.Len() - len("\n"))
}

// close ends an object or an array, in place of its last comma.
func (w *writer) close(bracket byte) {
	w.Truncate(len(bytes.TrimSuffix(w.Bytes(), []byte{','})))
	w.WriteByte(bracket)
}

// walked reports whether a type holds other values, and has no JSON or text form of its own.
func walked(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		if t == reflect.TypeFor[time.Time]() { // known without a search of its methods
			return false
		}
	case reflect.Pointer, reflect.Slice, reflect.Array:
		if t.Elem().Kind() == reflect.Uint8 || hasOwnForm(t.Elem()) { // Bytes are written as base64.
			return false
		}
	case reflect.Map:
		if t.Key().Kind() != reflect.String || hasOwnForm(t.Key()) {
			return false
		}
	default:
		return false
	}
	return !hasOwnForm(t)
}

func hasOwnForm(t reflect.Type) bool {
	if t.Kind() != reflect.Struct && t.PkgPath() == "" { // Such a type can have no methods.
		return false
	}
	pointer := reflect.PointerTo(t)
	if pointer.NumMethod() == 0 { // The runtime keeps a table for each pair of a type and an interface that it has tried.
		return false
	}
	switch reflect.Zero(pointer).Interface().(type) {
	case json.Marshaler, json.Unmarshaler, encoding.TextMarshaler, encoding.TextUnmarshaler:
		return true
	}
	return false
}
