// Package order sorts for the hot path. The sorts of package slices are compiled
// anew for each type of element, at 10 to 20 KB each, and a hook pays at every
// start for the size of its program.
package order

import "sort"

// Stable is slices.SortStableFunc, with one copy of the code for all types.
func Stable[T any](items []T, compare func(a, b T) int) {
	sort.SliceStable(items, func(i, j int) bool { return compare(items[i], items[j]) < 0 })
}
