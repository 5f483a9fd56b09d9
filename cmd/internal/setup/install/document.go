package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

// A document is a JSON object that is edited in place. What an edit does not
// touch keeps its bytes, and what it adds is laid out like its neighbours.
//
// A path is a list of keys (strings) and positions (ints).
type document struct {
	name, source string
	root         hujson.Value
	// indent is one level of indentation, and "" in a file of one row.
	indent string
	// err is the first edit that met a value of the wrong kind.
	err error
}

// parse reads strict JSON, as the client does. An empty text is an empty object.
func parse(name, source string) (*document, error) {
	if strings.TrimSpace(source) == "" {
		source = "{}" + newline(source)
	}
	d := &document{name: name, source: source, indent: "  "}
	err := json.Unmarshal([]byte(source), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		read := strings.TrimRight(source[:syntax.Offset], " \r\n\t")
		if regexp.MustCompile(`(/|,\s*[]}])$`).MatchString(read) {
			err = errors.New("a comment or a trailing comma is not JSON")
		}
		return nil, d.errorAt(len(read), err)
	}
	d.root, err = hujson.Parse([]byte(source))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if d.root.Value.Kind() != '{' {
		return nil, d.errorAt(d.root.StartOffset, errors.New("the settings are not a JSON object"))
	}
	if entries := entries(&d.root); len(entries) > 0 {
		_, d.indent, _ = strings.Cut(lastBreak(*entries[len(entries)-1].lead), "\n")
	}
	return d, nil
}

func (d *document) errorAt(offset int, err error) error {
	return fmt.Errorf("%s:%d: %w", d.name, 1+strings.Count(d.source[:offset], "\n"), err)
}

func (d *document) String() string { return d.root.String() }

// get returns the value at a path, which need not exist.
func (d *document) get(path ...any) gjson.Result {
	value := d.find(path)
	if value == nil {
		return gjson.Result{}
	}
	return gjson.Parse(hujson.Value{Value: value.Value}.String())
}

// set puts a value at a path, and makes what is missing on the way. A position
// past the end of a list appends to it. A json.RawMessage keeps its own layout.
func (d *document) set(value any, path ...any) {
	at, lead := &d.root, ""
	if d.indent != "" || strings.Contains(strings.TrimSpace(d.source), "\n") {
		lead = newline(d.source)
	}
	for i, step := range path {
		kind, empty := "an object", hujson.ValueTrimmed(new(hujson.Object))
		if _, ok := step.(int); ok {
			kind, empty = "a list", new(hujson.Array)
		}
		if at.Value.Kind() == 'n' {
			at.Value = empty
		} else if at.Value.Kind() != empty.Kind() {
			if d.err == nil {
				d.err = d.errorAt(at.StartOffset, fmt.Errorf("%v is not %s", path[i-1], kind))
			}
			return
		}
		index := position(at, step)
		if index < 0 {
			index = d.grow(at, step, lead)
		}
		entry := entries(at)[index]
		at, lead = entry.value, lastBreak(*entry.lead)
	}
	at.Value = d.render(value, lead)
}

// remove takes out the value at a path, if there is one.
func (d *document) remove(path ...any) {
	parent := d.find(path[:len(path)-1])
	i := position(parent, path[len(path)-1])
	if i < 0 {
		return
	}
	all := entries(parent)
	if i == 0 && len(all) > 1 {
		*all[1].lead = *all[0].lead
	}
	if len(all) == 1 {
		*closing(parent) = nil
	}
	if i > 0 && i == len(all)-1 {
		all[i-1].value.AfterExtra = nil // on the last entry, it would mean a trailing comma
	}
	switch container := parent.Value.(type) {
	case *hujson.Object:
		container.Members = slices.Delete(container.Members, i, i+1)
	case *hujson.Array:
		container.Elements = slices.Delete(container.Elements, i, i+1)
	}
}

// removeIfEmpty takes out the value at a path if nothing is left in it, unless it was
// as empty in an earlier document.
func (d *document) removeIfEmpty(earlier *document, path ...any) {
	hollow := func(value *hujson.Value) bool { return value != nil && len(entries(value)) == 0 }
	if was := earlier.find(path); hollow(d.find(path)) && hollow(was) {
		d.find(path).Value = was.Value
	} else if hollow(d.find(path)) {
		d.remove(path...)
	}
}

func (d *document) find(path []any) *hujson.Value {
	at := &d.root
	for _, step := range path {
		i := position(at, step)
		if i < 0 {
			return nil
		}
		at = entries(at)[i].value
	}
	return at
}

// grow appends a null to a container whose own row starts with lead, and returns its position.
func (d *document) grow(container *hujson.Value, step any, lead string) int {
	siblings := entries(container)
	if len(siblings) > 0 {
		last := *siblings[len(siblings)-1].lead
		lead = lastBreak(last)
		if lead == "" {
			lead = string(last)
		}
	} else if lead != "" {
		*closing(container) = []byte(lead)
		lead += d.indent
	}
	null := hujson.Value{Value: hujson.Literal("null")}
	switch container := container.Value.(type) {
	case *hujson.Object:
		if lead != "" {
			null.BeforeExtra = []byte(" ")
		}
		name := hujson.Value{BeforeExtra: []byte(lead), Value: hujson.String(step.(string))}
		container.Members = append(container.Members, hujson.ObjectMember{Name: name, Value: null})
	case *hujson.Array:
		null.BeforeExtra = []byte(lead)
		container.Elements = append(container.Elements, null)
	}
	return len(siblings)
}

// render lays a value out for a row that starts with lead, or in one row.
func (d *document) render(value any, lead string) hujson.ValueTrimmed {
	data, raw := value.(json.RawMessage)
	if !raw {
		var b bytes.Buffer
		encoder := json.NewEncoder(&b)
		encoder.SetEscapeHTML(false)
		if lead != "" {
			encoder.SetIndent("", d.indent)
		}
		_ = encoder.Encode(value) // this package's own values always encode
		data = bytes.ReplaceAll(b.Bytes(), []byte("\n"), []byte(lead))
	}
	rendered, _ := hujson.Parse(data)
	return rendered.Value
}

// An entry is a member of an object or an element of a list.
type entry struct {
	key   any
	lead  *hujson.Extra // the space before it
	value *hujson.Value
}

func entries(container *hujson.Value) (all []entry) {
	if container == nil {
		return nil
	}
	switch container := container.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			m := &container.Members[i]
			all = append(all, entry{m.Name.Value.(hujson.Literal).String(), &m.Name.BeforeExtra, &m.Value})
		}
	case *hujson.Array:
		for i := range container.Elements {
			all = append(all, entry{i, &container.Elements[i].BeforeExtra, &container.Elements[i]})
		}
	}
	return all
}

// position finds a step in a container, or returns -1. Of a key that stands
// twice, the client reads the last.
func position(container *hujson.Value, step any) int {
	for i, entry := range slices.Backward(entries(container)) {
		if entry.key == step {
			return i
		}
	}
	return -1
}

// closing returns the space before a container's closing bracket.
func closing(container *hujson.Value) *hujson.Extra {
	if object, ok := container.Value.(*hujson.Object); ok {
		return &object.AfterExtra
	}
	return &container.Value.(*hujson.Array).AfterExtra
}

// lastBreak returns space from its last newline on, or "" if it has none.
func lastBreak(space []byte) string {
	i := bytes.LastIndexByte(space, '\n')
	if i < 0 {
		return ""
	}
	return string(space[len(bytes.TrimSuffix(space[:i], []byte("\r"))):])
}

func newline(source string) string {
	if strings.Contains(source, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
