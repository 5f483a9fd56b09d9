package ledger

import "slices"

// cacheMisses lists the causes that the API records. A request's options hold a position in it, so only append.
func cacheMisses() []string {
	return []string{"", "model_changed", "tools_changed", "system_changed", "messages_changed"}
}

func cacheMissOption(cause string) int64 {
	return int64(max(slices.Index(cacheMisses(), cause), 0)) << cacheMissShift
}
