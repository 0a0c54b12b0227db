// Package linked gathers keys that are linked, directly or through others, into sets.
package linked

import "cmp"

// Sets maps a key to a smaller one of its set. A key that it lacks is alone.
type Sets[K cmp.Ordered] map[K]K

// Link joins the sets of a and b.
func (s Sets[K]) Link(a, b K) {
	if a, b = s.Least(a), s.Least(b); a != b {
		s[max(a, b)] = min(a, b)
	}
}

// Least returns the least key of a key's set, which does not depend on the order of the links.
func (s Sets[K]) Least(key K) K {
	for {
		smaller, ok := s[key]
		if !ok {
			return key
		}
		// Halving the path keeps later calls short.
		if next, ok := s[smaller]; ok {
			s[key], smaller = next, next
		}
		key = smaller
	}
}
