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
	OneLine  bool // a newline or a NUL byte is a syntax error, even in a string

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
		if c := s.data[s.pos]; c > ' ' || c != ' ' && c != '\t' && c != '\r' && (c != '\n' || s.OneLine) {
			return c
		}
	}
	return 0
}

// Members reads an object. The loop's body may read each member's value, or leave it.
// It must not break.
func (s *Scanner) Members() iter.Seq[string] {
	return func(yield func(string) bool) {
		for key, more := s.member('{'); more; key, more = s.member(',') {
			start := s.pos
			yield(key)
			if s.pos == start {
				s.skip()
			}
		}
	}
}

// First reads the start of an object, and returns its first member if that is a text of this name.
func (s *Scanner) First(name string) (text string, ok bool) {
	if key, ok := s.member('{'); !ok || key != name {
		return "", false
	}
	return s.String(), !s.Mismatch
}

// Items reads an array, as Members does an object.
func (s *Scanner) Items() iter.Seq[int] {
	return func(yield func(int) bool) {
		more := s.open('[', ']')
		for i := 0; more; i++ {
			s.Peek()
			start := s.pos
			yield(i)
			if s.pos == start {
				s.skip()
			}
			more = s.next(']')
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
	end, plain := skipText(s.data, start+1)
	s.quoted(end, plain)
	if plain {
		return View(s.data[start+1 : end])
	}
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
func (s *Scanner) Count() int {
	if !isDigit(s.Peek()) {
		s.other()
		return 0
	}
	n, end := wholeNumber(s.data, s.pos)
	s.number()
	s.Mismatch = s.Mismatch || s.pos > end && string(s.data[end:s.pos]) != ".0"
	return n
}

// wholeNumber reads up to 15 digits.
func wholeNumber(data []byte, start int) (n, end int) {
	for end = start; end < min(len(data), start+15) && isDigit(data[end]); end++ {
		n = 10*n + int(data[end]-'0')
	}
	return n, end
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// Raw reads any value, and returns it undecoded.
func (s *Scanner) Raw() Raw {
	s.Peek()
	start := s.pos
	s.skip()
	if s.broken > 0 {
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
	if !s.enter() {
		s.fail()
		return false
	}
	s.pos++
	return s.Peek() != closer || s.next(closer)
}

func (s *Scanner) enter() bool {
	s.depth++
	return s.depth <= MaxDepth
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

// member reads up to the value of an object's next member, if it has one. A lead stands before that: '{' or ','.
func (s *Scanner) member(lead byte) (key string, ok bool) {
	// Nearly all names are short, with no escapes and no spaces around them. Eight bytes at a time then beat a call.
	const span = 40
	if s.pos+span > len(s.data) {
		return s.anyMember(lead)
	}
	text := (*[span]byte)(s.data[s.pos:])
	if text[0] == '}' && lead == ',' {
		s.pos++
		s.depth--
		return "", false
	} else if text[0] != lead || text[1] != '"' {
		return s.anyMember(lead)
	}
	for i := uint(2); i <= 26; i += 8 {
		w := binary.LittleEndian.Uint64(text[i:])
		if found := below(w, '"'+1) | below(w^(ones*'\\'), 1); found != 0 {
			i += uint(bits.TrailingZeros64(found)) / 8
			if string(text[i:i+2]) != `":` || text[i+2] <= ' ' || lead == '{' && !s.enter() {
				break
			}
			s.pos += int(i) + 2
			return unsafe.String(&text[2], i-2), true
		}
	}
	return s.anyMember(lead)
}

func (s *Scanner) anyMember(lead byte) (key string, ok bool) {
	if lead == '{' && !s.open('{', '}') || lead == ',' && !s.next('}') {
		return "", false
	}
	if s.Peek() != '"' {
		s.fail()
		return "", true
	}
	key = s.String()
	if s.Peek() != ':' {
		s.fail()
		return "", true
	}
	s.pos++
	s.Peek()
	return key, true
}

func (s *Scanner) skip() {
	switch s.Peek() {
	case '"':
		s.quoted(skipText(s.data, s.pos+1))
	case '{':
		for _, more := s.member('{'); more; _, more = s.member(',') {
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
	s.take('-', '-')
	if !s.take('0', '0') {
		s.digits()
	}
	if s.pos < len(s.data) && s.data[s.pos] == ',' { // most end here
		return
	}
	if s.take('.', '.') {
		s.digits()
	}
	if s.take('e', 'E') {
		s.take('+', '-')
		s.digits()
	}
}

func (s *Scanner) take(a, b byte) bool {
	ok := s.pos < len(s.data) && (s.data[s.pos] == a || s.data[s.pos] == b)
	if ok {
		s.pos++
	}
	return ok
}

func (s *Scanner) digits() {
	data, i := s.data, s.pos
	for i < len(data) && isDigit(data[i]) {
		i++
	}
	if i == s.pos {
		s.fail()
	} else {
		s.pos = i
	}
}

// quoted passes over the rest of a string, from where skipText has stopped in it.
func (s *Scanner) quoted(i int, plain bool) {
	s.pos = i + 1
	if !plain {
		s.escaped(i)
	}
}

func (s *Scanner) escaped(i int) {
	for data := s.data; i < len(data); i, _ = skipText(data, i+1) {
		if data[i] != '"' {
			i = skipWords(data, i)
		}
		if i == len(data) || s.OneLine && (data[i] == '\n' || data[i] == 0) {
			break
		}
		slashes := 0
		for data[i-1-slashes] == '\\' {
			slashes++
		}
		s.pos = i + 1
		if data[i] == '"' && slashes%2 == 0 {
			return
		}
	}
	s.pos = len(s.data)
	s.fail()
}

// View returns a text that changes with b.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
