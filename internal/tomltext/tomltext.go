// Package tomltext reads and changes TOML as text, so that comments and layout stay.
package tomltext

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/glidepath/glidepath/internal/text"
)

// Literal writes a string, a number or a bool. For these, JSON is TOML as well.
func Literal(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(text.JSONWriter(&b))
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Sprint(value) // nan or inf
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// Dotted returns a node's key in lower case under a prefix, and where it stands.
func Dotted(prefix string, node *unstable.Node) (string, unstable.Range) {
	var parts []string
	if prefix != "" {
		parts = append(parts, prefix)
	}
	var position unstable.Range
	for keys := node.Key(); keys.Next(); {
		parts = append(parts, strings.ToLower(string(keys.Node().Data)))
		position = keys.Node().Raw
	}
	return strings.Join(parts, "."), position
}
