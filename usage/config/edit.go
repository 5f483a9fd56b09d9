package config

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

// Set returns a config file's text with one key set, and every other byte as it
// was. The value is written as in TOML or as on a command line, where text needs
// no quotes and commas make a list. It is an error if the file does not parse,
// or if the key or the value would be one of its Problems.
func Set(file, key, value string) (string, error) {
	if _, problem := scan([]byte(file)); problem != nil {
		return "", host.Hint(errors.New(problem.String()), "mend that line and try again; nothing was changed")
	}
	key = strings.ToLower(strings.ReplaceAll(strings.TrimSpace(key), `"`, ""))
	written, err := valueFor(key, value)
	if err != nil {
		return "", err
	}
	edited := edit(file, pathOf(key), written)
	before := Parse([]byte(file)).Problems
	for _, p := range Parse([]byte(edited)).Problems {
		if !slices.ContainsFunc(before, func(old Problem) bool { return old.Message == p.Message }) {
			return "", host.Hint(host.Usagef("%s", p.Message), p.Hint)
		}
	}
	return edited, nil
}

// pathOf splits a key into its tables and its own name. A model's id and an
// account's folder or address may have dots in them.
func pathOf(key string) []string {
	if account, ok := strings.CutPrefix(key, "accounts."); ok {
		return []string{"accounts", account}
	}
	if model, ok := priceModel(key); ok {
		return []string{"prices", model, leaf(key)}
	}
	return strings.Split(key, ".")
}

// valueFor returns a typed value in TOML, if the key takes it.
func valueFor(key, typed string) (string, error) {
	known := new(Default()).settings()
	if model, ok := priceModel(key); ok {
		known = new(Price).settings("prices." + model)
	} else if strings.HasPrefix(key, "accounts.") {
		known = []setting{{key: key, field: word(new(string))}}
	}
	i := slices.IndexFunc(known, func(s setting) bool { return s.key == key })
	if i < 0 {
		return "", host.Hint(host.Usagef("unknown key %s", text.Clean(key)), "the nearest known key is "+text.Clean(nearest(known, key)))
	}
	if !slices.ContainsFunc(meanings(typed), known[i].set) {
		return "", host.Usagef("%s cannot be %q, want %s", text.Clean(key), typed, known[i].want)
	}
	return literal(known[i].get()), nil
}

// meanings returns what a typed value can stand for, the likeliest first.
func meanings(typed string) []any {
	var values []any
	if entries, problem := scan([]byte("value = " + typed)); problem == nil && len(entries) == 1 {
		values = append(values, entries[0].value)
	}
	items := []any{}
	for item := range strings.FieldsFuncSeq(strings.Trim(typed, "[]"), func(r rune) bool { return r == ',' }) {
		if n, err := strconv.ParseFloat(strings.TrimSpace(item), 64); err == nil {
			items = append(items, n)
		} else {
			items = append(items, item)
		}
	}
	return append(values, items, typed)
}

// edit replaces the value at a path, or adds the key. TOML has three ways to
// write a table, and a new key must join the one that is in use.
func edit(file string, path []string, value string) string {
	e := editor{file: file, path: path, value: value, newline: "\n", depth: -1}
	if strings.Contains(file, "\r\n") {
		e.newline = "\r\n"
	}
	e.whole = file
	if file != "" && !strings.HasSuffix(file, "\n") {
		e.whole += e.newline
	}

	var parser unstable.Parser
	table, topEnd := "", 0
	for parser.Reset([]byte(file)); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			if edited, found := e.visit(table, node, e.newline); found {
				return edited
			}
			if table == "" {
				topEnd = e.nextLine(node.Raw)
			}
			continue
		}
		var header unstable.Range
		table, header = dotted("", node)
		if depth := e.shared(table); depth == len(path)-1 && table == e.prefix(depth) {
			e.offer(depth, e.nextLine(header), e.pair(depth)+e.newline)
		}
	}

	last := len(path) - 1
	switch {
	case last == 0: // a key of no table must stand before the first table
		e.offer(0, topEnd, e.pair(0)+e.newline)
	case e.depth < 0 && file == "":
		e.offer(0, 0, "["+spellPath(path[:last])+"]"+e.newline+e.pair(last)+e.newline)
	case e.depth < 0:
		e.offer(0, len(e.whole), e.newline+"["+spellPath(path[:last])+"]"+e.newline+e.pair(last)+e.newline)
	}
	return e.whole[:e.at] + e.addition + e.whole[e.at:]
}

// An editor looks for the best position for a key that the file may lack.
type editor struct {
	file, whole    string // whole is the file with its last line ended
	path           []string
	value, newline string

	// The best position so far is at, where depth of the path's tables exist.
	depth, at int
	addition  string
}

// visit looks at one pair under a table. If that holds the key, it returns the
// edited file. end is what ends a pair there: a line break, or a comma.
func (e *editor) visit(table string, pair *unstable.Node, end string) (edited string, found bool) {
	key, name := dotted(table, pair)
	depth := e.shared(key)
	switch {
	case key == e.prefix(len(e.path)):
		after, stop := name.Offset+name.Length, pair.Raw.Offset+pair.Raw.Length
		old := strings.TrimLeft(e.file[after:stop], " \t=")
		return e.file[:int(stop)-len(old)] + e.value + e.file[stop:], true
	case pair.Value().Kind == unstable.InlineTable && key == e.prefix(depth):
		comma := ""
		for children := pair.Value().Children(); children.Next(); comma = "," {
			if edited, found := e.visit(key, children.Node(), ", "); found {
				return edited, true
			}
		}
		e.offer(depth, int(pair.Value().Raw.Offset)+len("{"), " "+e.pair(depth)+comma)
	case depth > e.shared(table) && table == e.prefix(e.shared(table)): // a dotted key of the same table
		e.offer(depth, int(pair.Raw.Offset), e.pair(e.shared(table))+end)
	}
	return "", false
}

func (e *editor) offer(depth, at int, addition string) {
	if depth > e.depth {
		e.depth, e.at, e.addition = depth, at, addition
	}
}

// shared returns how many of the path's tables a dotted key begins with.
func (e *editor) shared(key string) int {
	depth := len(e.path) - 1
	for depth > 0 && !strings.HasPrefix(key+".", e.prefix(depth)+".") {
		depth--
	}
	return depth
}

func (e *editor) prefix(depth int) string { return strings.Join(e.path[:depth], ".") }

// pair returns the key and its value as they are written inside so many of the path's tables.
func (e *editor) pair(depth int) string { return spellPath(e.path[depth:]) + " = " + e.value }

// nextLine returns the start of the line after a range.
func (e *editor) nextLine(r unstable.Range) int {
	end := int(r.Offset + r.Length)
	return end + strings.Index(e.whole[end:], "\n") + 1
}

// spellPath writes a dotted key, with quotes where TOML needs them.
func spellPath(path []string) string {
	parts := slices.Clone(path)
	for i, part := range parts {
		if part == "" || strings.Trim(part, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
			parts[i] = literal(part)
		}
	}
	return strings.Join(parts, ".")
}
