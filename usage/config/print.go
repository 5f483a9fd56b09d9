package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/internal/tomltext"
)

// TOML returns the settings as a commented file that reads back the same.
func (c Config) TOML() string {
	c = c.OrDefault()
	var b strings.Builder
	b.WriteString("# glidepath's settings. Every key is optional.\n")
	table := ""
	for _, s := range c.settings() {
		if parent, _, inTable := strings.Cut(s.key, "."); inTable && parent != table {
			table = parent
			fmt.Fprintf(&b, "\n[%s]", table)
		}
		fmt.Fprintf(&b, "\n# %s\n# Takes %s.\n%s = %s\n", s.help, s.want, leaf(s.key), literal(s.get()))
	}
	b.WriteString(`
# Names for accounts, each by its config folder or its e-mail address:
# [accounts]
# ".claude-work" = "work"
`)
	if len(c.AccountNames) > 0 {
		b.WriteString("[accounts]\n")
	}
	for _, account := range slices.Sorted(maps.Keys(c.AccountNames)) {
		fmt.Fprintf(&b, "%s = %s\n", literal(account), literal(c.AccountNames[account]))
	}
	b.WriteString(`
# List prices for reports, in dollars per million tokens, one table a model:
# [prices.claude-opus-5-6]
# input = 4
# cache_write_5m = 5
# cache_write_1h = 8
# cache_read = 0.2
# output = 20
`)
	for _, model := range slices.Sorted(maps.Keys(c.Prices)) {
		fmt.Fprintf(&b, "\n[prices.%s]\n", literal(model))
		price := c.Prices[model]
		for _, s := range price.settings("") {
			if dollars := s.get().(*float64); dollars != nil {
				fmt.Fprintf(&b, "%s = %s\n", s.key[1:], literal(*dollars))
			}
		}
	}
	return b.String()
}

// literal writes a value in TOML.
func literal(value any) string {
	switch value := value.(type) {
	case other:
		return string(value)
	case []string:
		return array(value)
	case [3]float64:
		return array(value[:])
	case []any:
		return array(value)
	}
	return tomltext.Literal(value)
}

func array[T any](items []T) string {
	literals := make([]string, len(items))
	for i, item := range items {
		literals[i] = literal(item)
	}
	return "[" + strings.Join(literals, ", ") + "]"
}
