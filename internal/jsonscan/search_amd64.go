package jsonscan

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2

// skipToQuote returns an index from i on, before which each quote follows exactly one backslash.
//
//go:noescape
func skipToQuote(data []byte, i int) int

// skipToPair returns an index from i on, before which no second byte follows a first.
//
//go:noescape
func skipToPair(data []byte, i int, first, second byte) int

// skipToEither returns an index from i on, before which there is no a and no b.
//
//go:noescape
func skipToEither(data []byte, i int, a, b byte) int
