package tomltext

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Edit replaces the value at a path, or adds the key. TOML has three ways to
// write a table, and a new key must join the one that is in use.
func Edit(file string, path []string, value string) string {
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
				topEnd = e.nextRow(node.Raw)
			}
			continue
		}
		var header unstable.Range
		table, header = Dotted("", node)
		if depth := e.shared(table); depth == len(path)-1 && table == e.prefix(depth) {
			e.offer(depth, e.nextRow(header), e.pair(depth)+e.newline)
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
	file, whole    string // whole is the file with its last row ended
	path           []string
	value, newline string

	// The best position so far is at, where depth of the path's tables exist.
	depth, at int
	addition  string
}

// Find returns the value at a path as a file writes it, or "".
func Find(file string, path []string) string {
	var parser unstable.Parser
	table := ""
	for parser.Reset([]byte(file)); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind != unstable.KeyValue {
			table, _ = Dotted("", node)
		} else if key, name := Dotted(table, node); key == strings.Join(path, ".") {
			return valueText(file, node, name)
		}
	}
	return ""
}

// valueText returns a pair's value as it is written. name is the last part of its key.
func valueText(file string, pair *unstable.Node, name unstable.Range) string {
	return strings.TrimLeft(file[name.Offset+name.Length:pair.Raw.Offset+pair.Raw.Length], " \t=")
}

// visit looks at one pair under a table. If that holds the key, it returns the
// edited file. end is what ends a pair there: a newline, or a comma.
func (e *editor) visit(table string, pair *unstable.Node, end string) (edited string, found bool) {
	key, name := Dotted(table, pair)
	depth := e.shared(key)
	switch {
	case key == e.prefix(len(e.path)):
		old, stop := valueText(e.file, pair, name), pair.Raw.Offset+pair.Raw.Length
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

// nextRow returns the start of the row after a range.
func (e *editor) nextRow(r unstable.Range) int {
	end := int(r.Offset + r.Length)
	return end + strings.Index(e.whole[end:], "\n") + 1
}

// spellPath writes a dotted key, with quotes where TOML needs them.
func spellPath(path []string) string {
	parts := slices.Clone(path)
	for i, part := range parts {
		if part == "" || strings.Trim(part, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
			parts[i] = Literal(part)
		}
	}
	return strings.Join(parts, ".")
}
