package tui

import "strings"

// modelName turns "claude-opus-5-6" into "Opus 5.6" or, where that is too wide, "Opus".
func modelName(id string, width int) string {
	var family string
	var version []string
	id, _, _ = strings.Cut(id, "[")
	for word := range strings.SplitSeq(strings.TrimPrefix(id, "claude-"), "-") {
		switch {
		case family == "" && word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "":
			family = strings.ToUpper(word[:1]) + word[1:]
		case strings.Trim(word, "0123456789") != "":
			return id // The id is not of the known form.
		case len(word) <= 2: // A longer number is a date.
			version = append(version, word)
		}
	}
	if name := strings.TrimSpace(family + " " + strings.Join(version, ".")); len(name) <= width {
		return name
	}
	return family
}
