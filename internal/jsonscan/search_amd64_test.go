package jsonscan

import "testing"

// That is also what runs on any other processor.
func TestTheSearchesWithoutAVX2(t *testing.T) {
	defer func(has bool) { hasAVX2 = has }(hasAVX2)
	hasAVX2 = false
	TestTheSearchesAgreeWithPlainLoops(t)
}
