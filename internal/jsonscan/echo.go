package jsonscan

import "bytes"

// Echo remembers what was made of some bytes, for a place where the same ones
// come again and again. Comparing them is much quicker than reading them.
type Echo[T comparable] struct {
	text  []byte
	value T
}

// Read returns read(s), whose result must not point into the data.
func (e *Echo[T]) Read(s *Scanner, read func(*Scanner) T) T {
	start := s.pos
	if len(e.text) > 0 && bytes.HasPrefix(s.data[start:], e.text) {
		s.pos += len(e.text)
		return e.value
	}
	const maxText = 4 << 10
	e.value, e.text = read(s), e.text[:0]
	// A number could be the start of a longer one.
	if text := s.data[start:s.pos]; s.broken == 0 && !s.Mismatch && len(text) <= maxText && bytes.ContainsAny(text[len(text)-1:], `"}`) {
		e.text = append(e.text, text...)
	}
	return e.value
}

// Follows reports whether the next member has this name, spelled without spaces
// or escapes. If so, its value must be read next.
func (s *Scanner) Follows(name string) bool {
	rest, ok := bytes.CutPrefix(s.data[s.pos:], []byte(`,"`+name+`":`))
	s.pos = len(s.data) - len(rest)
	return ok
}
