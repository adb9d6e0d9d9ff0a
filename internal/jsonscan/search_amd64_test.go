package jsonscan

import "testing"

// That is also what runs on any other processor.
func TestTheSearchesWithoutAVX2(t *testing.T) {
	defer func(has bool) { hasAVX2 = has }(hasAVX2)
	hasAVX2 = false
	TestTheSearchesAgreeWithPlainLoops(t)
}

func TestTheSearchesWithoutAVX512(t *testing.T) {
	defer func(has bool) { hasAVX512 = has }(hasAVX512)
	hasAVX512 = false
	TestTheSearchesAgreeWithPlainLoops(t)
}
