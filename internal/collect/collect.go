// Package collect gathers values under keys, and lists them in order.
package collect

import "slices"

// At returns the value under a key, which it makes if there is none.
func At[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

// Sorted lists the values of m. The list is never nil.
func Sorted[K comparable, V any](m map[K]*V, order func(a, b V) int) []V {
	list := make([]V, 0, len(m))
	for _, v := range m {
		list = append(list, *v)
	}
	slices.SortFunc(list, order)
	return list
}
