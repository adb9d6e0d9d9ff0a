package jsonscan

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2

// skipText returns an index from i on, before which there is no control character, and each quote follows
// exactly one backslash. plain is only true if it stopped at a quote, and there was no backslash on the way.
//
//go:noescape
func skipText(data []byte, i int) (end int, plain bool)

// skipToPair returns an index from i on, before which no second byte follows a first.
//
//go:noescape
func skipToPair(data []byte, i int, first, second byte) int
