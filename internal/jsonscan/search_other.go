//go:build !amd64

package jsonscan

func skipText(_ []byte, i int) (end int, plain bool) { return i, false }

func skipToPair(_ []byte, i int, _, _ byte) int { return i }
