// Package limitname reads the name of a limit as a person types it. Every command takes the same names.
package limitname

import (
	"slices"
	"strings"

	"github.com/glidepath/glidepath/internal/model"
)

// Choices says which names there are, for help and errors.
const Choices = "5h, week, or a model that has a cap, such as opus"

// Suggestions lists names for a shell to complete.
func Suggestions() []string { return append([]string{"5h", "week"}, model.Families()...) }

// Parse returns the key of the limit with a name. It takes the limit's key, such
// as five_hour or seven_day_opus, and its label, such as 5h, week or Opus. Letter
// case does not matter, nor whether words are joined by a space, a hyphen or an underscore.
func Parse(typed string) (key string, ok bool) {
	name := strings.Join(strings.FieldsFunc(strings.ToLower(typed), func(r rune) bool { return strings.ContainsRune(" \t-_.", r) }), "_")
	if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return "", false
	}
	if slices.Contains([]string{"5h", "5_hour", "five_hour"}, name) {
		return "five_hour", true
	}
	for _, week := range []string{"week", "weekly", "7d", "seven_day"} {
		if name == week {
			return "seven_day", true
		}
		// After this prefix any name is taken, since a cap can be on a model that is not listed yet.
		if capped, found := strings.CutPrefix(name, week+"_"); found {
			return "seven_day_" + capped, true
		}
	}
	if family, _, _ := strings.Cut(name, "_"); slices.Contains(model.Families(), family) {
		return "seven_day_" + name, true
	}
	return "", false
}

// Among returns the one of an account's limits that a key stands for. The
// service can name a cap with the model's version, which a person need not type.
func Among[Key ~string](limits []Key, key Key) Key {
	if strings.HasPrefix(string(key), "seven_day_") && !slices.Contains(limits, key) {
		for _, limit := range limits {
			if strings.HasPrefix(string(limit), string(key)+"_") {
				return limit
			}
		}
	}
	return key
}
