package jsonscan

import (
	"bytes"
	"strconv"
)

// Counts are the numbers that are wanted of an object.
type Counts [8]int

// Forms reads objects that mostly differ from an earlier one only in their numbers.
// Comparing the text between those is much quicker than reading it.
type Forms struct {
	known  [4]form
	latest int
}

// form is an object with blanks for its numbers.
type form struct {
	texts  [][]byte // before, between and after the blanks
	blanks Counts   // from which each count comes: the first is 1, and 0 is none
}

const maxBlanks, maxFormSize = 31, 2 << 10

// Read returns read(s). That must return numbers as it finds them, and pick them by anything but their values.
func (f *Forms) Read(s *Scanner, read func(*Scanner) Counts) Counts {
	for i := range f.known {
		at := (f.latest + i) % len(f.known)
		if counts, n := f.known[at].match(s.data[s.pos:]); n > 0 {
			f.latest, s.pos = at, s.pos+n
			return counts
		}
	}
	start := s.pos
	counts := read(s)
	if text := s.data[start:s.pos]; s.broken == 0 && !s.Mismatch && len(text) <= maxFormSize && text[0] == '{' && !bytes.Contains(text, []byte{'\n'}) {
		f.latest = (f.latest + 1) % len(f.known)
		f.known[f.latest] = formOf(bytes.Clone(text), read)
	}
	return counts
}

// formOf learns where read takes its counts from, by having it read an object whose blanks are numbered.
func formOf(object []byte, read func(*Scanner) Counts) (f form) {
	var numbered []byte
	from := 0
	for i := 1; i < len(object); i++ {
		if before := object[i-1]; isDigit(object[i]) && (before == ':' || before <= ' ') {
			f.texts = append(f.texts, object[from:i])
			numbered = strconv.AppendInt(append(numbered, object[from:i]...), int64(len(f.texts)), 10)
			for from = i; isDigit(object[from]); {
				from++
			}
		}
	}
	if len(f.texts) > maxBlanks {
		return form{}
	}
	s := New(append(numbered, object[from:]...))
	return form{append(f.texts, object[from:]), read(&s)}
}

// match returns the counts and the length of the object that data starts with, or 0 if that has another form.
func (f *form) match(data []byte) (counts Counts, n int) {
	var filled [1 + maxBlanks]int
	for i, text := range f.texts {
		if i > 0 {
			start := n
			filled[i], n = wholeNumber(data, n)
			if n == start || n > start+1 && data[start] == '0' {
				return counts, 0
			}
		}
		if !bytes.HasPrefix(data[n:], text) {
			return counts, 0
		}
		n += len(text)
	}
	for i, blank := range f.blanks {
		counts[i] = filled[blank]
	}
	return counts, n
}
