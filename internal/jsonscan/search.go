package jsonscan

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Nine tenths of a transcript are long strings, full of backslashes and escaped quotes. The
// searches of package bytes stop at each of those, so amd64 has these three in assembly.

// closingQuote returns the index of the first quote from data[from] on that no backslash
// escapes, or -1. A quote stands before from.
func closingQuote(data []byte, from int) int {
	for i := from; ; i++ {
		if i = skipToQuote(data, i); i == len(data) || data[i] != '"' {
			n := bytes.IndexByte(data[i:], '"')
			if i += n; n < 0 {
				return -1
			}
		}
		slashes := 0
		for data[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
	}
}

// IndexEither returns the index of the first a or b from data[from] on, or else len(data).
func IndexEither(data []byte, from int, a, b byte) int {
	i := skipToEither(data, from, a, b)
	for ; i+8 <= len(data) && data[i] != a && data[i] != b; i += 8 {
		w := binary.LittleEndian.Uint64(data[i:])
		if found := zeroBytes(w^(ones*uint64(a))) | zeroBytes(w^(ones*uint64(b))); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(data) && data[i] != a && data[i] != b {
		i++
	}
	return i
}

// Index is bytes.Index for a text of two bytes or more, whose last two are seldom side by side.
func (v Raw) Index(text string) int {
	last := len(text) - 1
	for i := last; i < len(v); i++ {
		i = skipToPair(v, i, text[last-1], text[last])
		n := bytes.IndexByte(v[i:], text[last])
		if i += n; n < 0 {
			break
		}
		if string(v[i-last:i+1]) == text {
			return i - last
		}
	}
	return -1
}
