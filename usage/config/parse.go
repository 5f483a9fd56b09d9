package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tomltext"
)

const (
	maxEntries = 1000
	// longestKey is how many bytes of an unknown key are compared with the known ones.
	longestKey = 100
)

// An entry is one key and value of the file.
type entry struct {
	key   string // dotted, in lower case
	value any
	row   int
}

// Parse returns the settings that a file's contents give.
func Parse(data []byte) Config {
	entries, problem := scan(text.Decode(data))
	if problem != nil {
		return unusable(problem.Line, problem.Message)
	}
	c := Default()
	for _, e := range entries {
		if model, ok := priceModel(e.key); ok {
			c.applyPrice(model, e)
		} else if account, ok := strings.CutPrefix(e.key, "accounts."); ok {
			c.applyAccountName(account, e)
		} else {
			c.apply(c.settingsFor(e.key), e)
		}
	}
	c.checkZones(entries)
	c.checkSegments(entries)
	c.checkPolling(entries)
	return c
}

func (c *Config) apply(known []setting, e entry) {
	i := slices.IndexFunc(known, func(s setting) bool { return s.key == e.key })
	switch {
	case i < 0:
		c.addProblem(e, "unknown key "+e.key, "the nearest known key is "+nearest(known, e.key))
	case !known[i].set(e.value):
		c.addProblem(e, fmt.Sprintf("%s is %s, want %s", e.key, literal(e.value), known[i].want), "remove the line to use the default")
	}
}

// priceModel returns the model that a key under [prices] is about.
func priceModel(key string) (model string, ok bool) {
	rest, ok := strings.CutPrefix(key, "prices.")
	end := strings.LastIndex(rest, ".")
	return rest[:max(end, 0)], ok && end >= 0
}

func (c *Config) applyPrice(model string, e entry) {
	price := c.Prices[model]
	c.apply(price.settings("prices."+model), e)
	if price != (Price{}) {
		if c.Prices == nil {
			c.Prices = map[string]Price{}
		}
		c.Prices[model] = price
	}
}

// checkZones holds the one rule that spans several keys.
func (c *Config) checkZones(entries []entry) {
	z := &c.Zones
	if z.Yellow >= z.Orange && z.Orange >= z.Red {
		return
	}
	i := slices.IndexFunc(entries, func(e entry) bool {
		return e.key == "zones.yellow" || e.key == "zones.orange" || e.key == "zones.red"
	})
	c.addProblem(entries[i], fmt.Sprintf("zones.yellow, orange and red are %g, %g and %g, want falling cushions", z.Yellow, z.Orange, z.Red),
		`for lines in percent used, set zones.policy = "fixed"`)
	standard := Default().Zones
	z.Yellow, z.Orange, z.Red = standard.Yellow, standard.Orange, standard.Red
}

func (c *Config) addProblem(e entry, message, hint string) {
	c.Problems = append(c.Problems, Problem{e.row, text.Clean(message), text.Clean(hint)})
}

// scan flattens a TOML document. It uses the library's parser directly, since
// its decoder neither gives the rows of keys nor goes on after a wrong value.
func scan(data []byte) ([]entry, *Problem) {
	var (
		parser  unstable.Parser
		entries []entry
		table   string
		add     func(prefix string, pair *unstable.Node)
	)
	add = func(prefix string, pair *unstable.Node) {
		key, first := tomltext.Dotted(prefix, pair)
		if pair.Value().Kind == unstable.InlineTable && key != pollKey {
			for pairs := pair.Value().Children(); pairs.Next(); {
				add(key, pairs.Node())
			}
		} else if len(entries) <= maxEntries {
			entries = append(entries, entry{key, valueOf(pair.Value()), rowAt(data, int(first.Offset))})
		}
	}
	for parser.Reset(data); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			add(table, node)
			continue
		}
		var at unstable.Range
		table, at = tomltext.Dotted("", node)
		if table == pollKey {
			entries = append(entries, entry{table, other("a table"), rowAt(data, int(at.Offset))})
		}
	}
	if err := parser.Error(); err != nil {
		problem := &Problem{Line: rowAt(data, len(bytes.TrimSpace(data))), Message: text.Clean(err.Error())}
		if located, ok := errors.AsType[*unstable.ParserError](err); ok && len(located.Highlight) > 0 {
			problem.Line = rowAt(data, int(parser.Range(located.Highlight).Offset))
		}
		return nil, problem
	}
	if len(entries) > maxEntries {
		return nil, &Problem{Message: fmt.Sprintf("the file has over %d keys", maxEntries)}
	}
	for i, e := range entries {
		if slices.ContainsFunc(entries[:i], func(earlier entry) bool { return earlier.key == e.key }) {
			return nil, &Problem{Line: e.row, Message: text.Clean(e.key) + " is set twice"}
		}
	}
	return entries, nil
}

func rowAt(data []byte, offset int) int { return 1 + bytes.Count(data[:offset], []byte{'\n'}) }

// other is a value that no setting takes, such as a date.
type other string

func valueOf(node *unstable.Node) any {
	data := string(node.Data)
	switch node.Kind {
	case unstable.String:
		return data
	case unstable.Bool:
		return data == "true"
	case unstable.Integer, unstable.Float:
		if n, err := strconv.ParseFloat(strings.ReplaceAll(data, "_", ""), 64); err == nil {
			return n
		}
	case unstable.Array:
		items := []any{}
		for children := node.Children(); children.Next(); {
			items = append(items, valueOf(children.Node()))
		}
		return items
	}
	return other(cmp.Or(data, "a table"))
}

// nearest returns the known key that is fewest edits away, with or without its
// table, so that a key in the wrong table is found too.
func nearest(known []setting, key string) string {
	key = key[:min(len(key), longestKey)]
	cost := func(s setting) int { return edits(s.key, key) + 3*edits(leaf(s.key), leaf(key)) }
	return slices.MinFunc(known, func(a, b setting) int { return cost(a) - cost(b) }).key
}

// leaf returns a key without its table.
func leaf(key string) string { return key[strings.LastIndex(key, ".")+1:] }

// edits returns the Levenshtein distance between two strings.
func edits(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
