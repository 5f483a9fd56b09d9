package config

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tomltext"
)

// Set returns a config file's text with one key set, and every other byte as it
// was. The value is written as in TOML or as on a command line, where text needs
// no quotes and commas make a list. It is an error if the file does not parse,
// or if the key or the value would be one of its Problems.
func Set(file, key, typed string) (string, error) {
	before := Parse([]byte(file))
	if len(before.Problems) == 1 && before.Problems[0].Hint == ignoredHint {
		return "", host.Hint(errors.New(before.Problems[0].String()), "mend that line and try again; nothing was changed")
	}
	key = strings.ToLower(strings.ReplaceAll(strings.TrimSpace(key), `"`, ""))
	path := pathOf(key)
	var refusal error
	for _, value := range meanings(key, typed) {
		after := Parse([]byte(tomltext.Edit(file, path, value)))
		i := slices.IndexFunc(after.Problems, func(p Problem) bool {
			return strings.HasPrefix(p.Message, text.Clean(key)+" is ") || p.Message == "unknown key "+text.Clean(key) ||
				!slices.ContainsFunc(before.Problems, func(old Problem) bool { return old.Message == p.Message })
		})
		if i < 0 {
			// The file gets the value as `config` prints it, but a segment keeps the name that the user knows.
			if key != "statusline.segments" {
				value = cmp.Or(tomltext.Find(after.TOML(), path), value)
			}
			return tomltext.Edit(file, path, value), nil
		}
		problem := after.Problems[i]
		want := strings.LastIndex(problem.Message, ", want ")
		if want < 0 || !strings.HasPrefix(problem.Message, text.Clean(key)+" is ") { // No other meaning would do better.
			return "", host.Hint(host.Usagef("%s", problem.Message), problem.Hint)
		}
		refusal = host.Usagef("%s cannot be %q%s", text.Clean(key), typed, problem.Message[want:])
	}
	return "", refusal
}

// pathOf splits a key into its tables and its own name. A model's id and an
// account's folder or address may have dots in them.
func pathOf(key string) []string {
	path := strings.Split(key, ".")
	switch last := len(path) - 1; {
	case path[0] == "accounts" && last >= 1:
		return []string{"accounts", strings.Join(path[1:], ".")}
	case path[0] == "prices" && last >= 2:
		return []string{"prices", strings.Join(path[1:last], "."), path[last]}
	}
	return path
}

// meanings returns in TOML what a typed value can stand for, the likeliest first.
func meanings(key, typed string) (values []string) {
	const name = "value"
	if trimmed := strings.TrimSpace(typed); trimmed != "" && tomltext.Find(name+" = "+trimmed, []string{name}) == trimmed && trimmed[0] != '{' {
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
