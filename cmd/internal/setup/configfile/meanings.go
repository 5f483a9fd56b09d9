package configfile

import (
	"math"
	"strconv"
	"strings"

	"github.com/glidepath/glidepath/internal/tomltext"
)

// meanings returns in TOML what a typed value can stand for, the likeliest first.
func meanings(key, typed string) (values []string) {
	const name = "value"
	if trimmed := strings.TrimSpace(typed); trimmed != "" && find(name+" = "+trimmed, []string{name}) == trimmed && trimmed[0] != '{' {
		values = append(values, trimmed)
	}
	// A command has brackets and commas of its own.
	if key == "alerts.command" && typed != "" {
		return append(values, tomltext.Literal(typed))
	}
	list := strings.TrimSpace(typed)
	if strings.HasPrefix(list, "[") && strings.HasSuffix(list, "]") {
		list = list[1 : len(list)-1]
	}
	var numbers, words []string
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		words = append(words, tomltext.Literal(strings.TrimSpace(item)))
		if n, err := strconv.ParseFloat(strings.TrimSpace(item), 64); err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) {
			numbers = append(numbers, tomltext.Literal(n))
		}
	}
	if len(numbers) == len(words) {
		values = append(values, "["+strings.Join(numbers, ", ")+"]")
	}
	return append(values, "["+strings.Join(words, ", ")+"]", tomltext.Literal(typed))
}
