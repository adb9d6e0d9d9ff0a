package jsonscan

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Nine tenths of a transcript are strings, full of backslashes and escaped quotes. The
// searches of package bytes stop at each of those, so amd64 has its own two in assembly.

// skipWords is skipText in plain Go, for what that leaves. It stops at every quote.
func skipWords(data []byte, i int) int {
	for ; i+8 <= len(data); i += 8 {
		w := binary.LittleEndian.Uint64(data[i:])
		if found := below(w^(ones*'"'), 1) | below(w, ' '); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(data) && data[i] != '"' && data[i] >= ' ' {
		i++
	}
	return i
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

// below is 0 if no byte of w is less than n. Otherwise its lowest bit is in the lowest that is.
func below(w, n uint64) uint64 { return (w - ones*n) &^ w & highs }

// Index is bytes.Index for a text of two bytes or more, whose last two are seldom side by side.
func (v Raw) Index(text string) int {
	last := len(text) - 1
	for i := last; i < len(v); i++ {
		i = skipToPair(v, i, text[last-1], text[last])
		n := bytes.IndexByte(v[i:], text[last])
		if n < 0 {
			break
		}
		i += n
		if string(v[i-last:i+1]) == text {
			return i - last
		}
	}
	return -1
}
