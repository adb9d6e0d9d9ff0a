//go:build !amd64

package jsonscan

func skipToQuote(_ []byte, i int) int { return i }

func skipToPair(_ []byte, i int, _, _ byte) int { return i }

func skipToEither(_ []byte, i int, _, _ byte) int { return i }
