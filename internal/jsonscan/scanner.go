// Package jsonscan picks a few members out of a JSON value in one pass, without
// allocating, and checks the structure of all that it passes over.
//
// A transcript's facts are a few short values among long ones, and half of its
// fields come in two types. docs/performance.md has the figures that set this
// beside decoding into structs. Inside strings it is lenient: a bad escape or a
// raw control character does not cost the record.
package jsonscan

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"unsafe"
)

// MaxDepth is how deep a value may be nested.
const MaxDepth = 4000

// Scanner reads one value. Each method takes the next value whatever it is: null
// reads as the zero value, and so does a value of another type, which sets Mismatch.
//
// Strings point into the data, and change with it.
type Scanner struct {
	Mismatch bool

	data   []byte
	pos    int
	depth  int
	broken int // 1 + the position of the first syntax error
}

// New returns a scanner at the start of data.
func New(data []byte) Scanner { return Scanner{data: data} }

// End returns the length of the value that was read. If it is not well formed,
// ok is false and n is where that showed.
func (s *Scanner) End() (n int, ok bool) {
	if s.broken > 0 {
		return s.broken - 1, false
	}
	return s.pos, true
}

func (s *Scanner) fail() {
	if s.broken == 0 {
		s.broken = s.pos + 1
	}
	s.pos = len(s.data)
}

// Peek returns the first byte of the next value, or 0 at the end.
func (s *Scanner) Peek() byte {
	for ; s.pos < len(s.data); s.pos++ {
		if c := s.data[s.pos]; c > ' ' || c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return c
		}
	}
	return 0
}

// Members reads an object. The loop's body may read each member's value, or leave it.
// It must not break.
func (s *Scanner) Members() iter.Seq[string] {
	return func(yield func(string) bool) {
		for more := s.open('{', '}'); more; more = s.next('}') {
			key := s.key()
			start := s.pos
			if yield(key); s.pos == start {
				s.skip()
			}
		}
	}
}

// First reads the start of an object, and returns its first member if that is a text of this name.
func (s *Scanner) First(name string) (text string, ok bool) {
	if !s.open('{', '}') || s.key() != name {
		return "", false
	}
	return s.String(), !s.Mismatch
}

// Items reads an array, as Members does an object.
func (s *Scanner) Items() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, more := 0, s.open('[', ']'); more; i, more = i+1, s.next(']') {
			s.Peek()
			start := s.pos
			if yield(i); s.pos == start {
				s.skip()
			}
		}
	}
}

// String reads a string.
func (s *Scanner) String() string {
	if s.Peek() != '"' {
		s.other()
		return ""
	}
	start := s.pos
	if end := IndexEither(s.data, start+1, '"', '\\'); end < len(s.data) && s.data[end] == '"' {
		s.pos = end + 1
		return view(s.data[start+1 : end])
	}
	s.quoted()
	return Raw(s.data[start:s.pos]).Text()
}

// Bool reads true or false.
func (s *Scanner) Bool() bool {
	c := s.Peek()
	if c != 't' && c != 'f' {
		s.other()
		return false
	}
	s.skip()
	return c == 't'
}

// Count reads a whole number that is not negative.
func (s *Scanner) Count() (n int) {
	if c := s.Peek(); c < '0' || c > '9' {
		s.other()
		return 0
	}
	start := s.pos
	s.number()
	for i, c := range s.data[start:s.pos] {
		if c-'0' > 9 || i > 14 {
			s.Mismatch = s.Mismatch || string(s.data[start+i:s.pos]) != ".0"
			break
		}
		n = 10*n + int(c-'0')
	}
	return n
}

// Raw reads any value, and returns it undecoded.
func (s *Scanner) Raw() Raw {
	s.Peek()
	start := s.pos
	if s.skip(); s.broken > 0 {
		return nil
	}
	return s.data[start:s.pos]
}

// other passes over a value that is not of the type asked for.
func (s *Scanner) other() {
	s.Mismatch = s.Mismatch || s.Peek() != 'n'
	s.skip()
}

// open enters an object or an array, and reports whether it has a member.
func (s *Scanner) open(opener, closer byte) bool {
	if s.Peek() != opener {
		s.other()
		return false
	}
	if s.depth++; s.depth > MaxDepth {
		s.fail()
		return false
	}
	s.pos++
	return s.Peek() != closer || s.next(closer)
}

// next reports whether another member follows.
func (s *Scanner) next(closer byte) bool {
	switch s.Peek() {
	case ',':
		s.pos++
		return true
	case closer:
		s.pos++
		s.depth--
	default:
		s.fail()
	}
	return false
}

// key reads a member's name, and stops at its value.
func (s *Scanner) key() (key string) {
	// Names are short and have no escapes, so eight bytes at a time beat a call.
	data, start := s.data, s.pos+1
	for i := start; i+10 < len(data) && data[start-1] == '"'; i += 8 {
		w := binary.LittleEndian.Uint64(data[i:])
		if found := zeroBytes(w^(ones*'"')) | zeroBytes(w^(ones*'\\')); found != 0 {
			if i += bits.TrailingZeros64(found) / 8; data[i] == '"' && data[i+1] == ':' && data[i+2] > ' ' {
				s.pos = i + 2
				return view(data[start:i])
			}
			break
		}
	}
	if s.Peek() != '"' {
		s.fail()
	} else if key = s.String(); s.Peek() != ':' {
		s.fail()
	}
	if s.broken > 0 {
		return ""
	}
	s.pos++
	s.Peek()
	return key
}

func (s *Scanner) skip() {
	switch s.Peek() {
	case '"':
		s.quoted()
	case '{':
		for more := s.open('{', '}'); more; more = s.next('}') {
			s.key()
			s.skip()
		}
	case '[':
		for more := s.open('[', ']'); more; more = s.next(']') {
			s.skip()
		}
	case 't':
		s.word("true")
	case 'f':
		s.word("false")
	case 'n':
		s.word("null")
	default:
		s.number()
	}
}

func (s *Scanner) word(word string) {
	if end := s.pos + len(word); end <= len(s.data) && string(s.data[s.pos:end]) == word {
		s.pos = end
	} else {
		s.fail()
	}
}

func (s *Scanner) number() {
	take := func(a, b byte) bool {
		ok := s.pos < len(s.data) && (s.data[s.pos] == a || s.data[s.pos] == b)
		if ok {
			s.pos++
		}
		return ok
	}
	digits := func() {
		start := s.pos
		for s.pos < len(s.data) && s.data[s.pos]-'0' <= 9 {
			s.pos++
		}
		if s.pos == start {
			s.fail()
		}
	}
	if take('-', '-'); !take('0', '0') {
		digits()
	}
	if take('.', '.') {
		digits()
	}
	if take('e', 'E') {
		take('+', '-')
		digits()
	}
}

// quoted passes over a string.
func (s *Scanner) quoted() {
	end := closingQuote(s.data, s.pos+1)
	if s.pos = end + 1; end < 0 {
		s.pos = len(s.data)
		s.fail()
	}
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

// zeroBytes is 0 if w has no zero byte. Otherwise its lowest bit is in the lowest one.
func zeroBytes(w uint64) uint64 { return (w - ones) &^ w & highs }

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
