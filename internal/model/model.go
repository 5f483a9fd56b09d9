// Package model knows Claude's models by their ids and aliases.
package model

import (
	"slices"
	"strings"
)

// Families lists the families of Claude's models, the cheapest first.
func Families() []string { return []string{"haiku", "sonnet", "opus", "fable", "mythos"} }

// Everyday lists the families that every plan can start an agent on, the cheapest first.
func Everyday() []string { return Families()[:3] }

// Bare reduces an id to its family and version: "us.anthropic.claude-opus-4-1-20250805-v1:0"
// and "anthropic/claude-opus-4.1" are both "opus-4-1". An alias stays as it is.
func Bare(id string) string {
	id = strings.ToLower(strings.TrimSpace(id))
	if _, after, found := strings.Cut(id, "claude-"); found {
		id = strings.ReplaceAll(after, ".", "-")
	}
	if end := strings.IndexAny(id, "[@:"); end >= 0 {
		id = id[:end]
	}
	parts := strings.Split(strings.TrimSuffix(id, "-v1"), "-")
	isDate := func(part string) bool { return len(part) == len("20060102") && strings.Trim(part, "0123456789") == "" }
	if date := slices.IndexFunc(parts, isDate); date > 0 {
		parts = parts[:date]
	}
	return strings.Join(parts, "-")
}

// Family returns the family of a model that is given by id or alias, such as
// "opus". For a family that is not listed, it is the first word of the name.
func Family(id string) string {
	id = strings.ToLower(id)
	for _, family := range Families() {
		if strings.Contains(id, family) {
			return family
		}
	}
	family, _, _ := strings.Cut(Bare(id), "-")
	return family
}

// IsClaude reports whether a model is one of Anthropic's, which alone count against a limit.
func IsClaude(id string) bool {
	return strings.Contains(strings.ToLower(id), "claude") || slices.Contains(Families(), Family(id))
}

// Cheaper reports whether one model's family costs less than another's. A
// family that is not listed counts as the dearest.
func Cheaper(one, other string) bool { return rank(one) < rank(other) }

func rank(id string) int {
	if i := slices.Index(Families(), Family(id)); i >= 0 {
		return i
	}
	return len(Families())
}

// Name turns "claude-opus-5-6" into "Opus 5.6" or, where that is too wide, "Opus".
// An id that is not of that form stays as it is.
func Name(id string, width int) string {
	var family string
	var version []string
	for word := range strings.SplitSeq(Bare(id), "-") {
		switch {
		case strings.Trim(word, "0123456789") == "":
			version = append(version, word)
		case family == "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "":
			family = strings.ToUpper(word[:1]) + word[1:]
		default:
			return id
		}
	}
	if name := strings.TrimSpace(family + " " + strings.Join(version, ".")); len(name) <= width {
		return name
	}
	return family
}
