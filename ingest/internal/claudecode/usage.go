package claudecode

import (
	"cmp"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
)

// usage is a response's tokens, and the size of its prompt.
type usage struct {
	facts.Usage
	context int
}

// The counts of a usage object. In an advisor turn they sum several iterations,
// of which the first message is the thread's own prompt.
const (
	fresh = iota
	written
	reused
	written1h
	generated
	ownFresh
	ownWritten
	ownReused
)

func usageOf(c jsonscan.Counts) usage {
	return usage{
		facts.Usage{Input: c[fresh], CacheWrite5m: max(0, c[written]-c[written1h]), CacheWrite1h: c[written1h], CacheRead: c[reused], Output: c[generated]},
		cmp.Or(c[ownFresh]+c[ownWritten]+c[ownReused], c[fresh]+c[written]+c[reused]),
	}
}

func readUsage(s *jsonscan.Scanner) jsonscan.Counts {
	c, _ := readIteration(s)
	return c
}

func readIteration(s *jsonscan.Scanner) (c jsonscan.Counts, isMessage bool) {
	for key := range s.Members() {
		switch key {
		case "input_tokens":
			c[fresh] = s.Count()
		case "cache_creation_input_tokens":
			c[written] = s.Count()
		case "cache_read_input_tokens":
			c[reused] = s.Count()
		case "output_tokens":
			c[generated] = s.Count()
		case "cache_creation":
			for key := range s.Members() {
				if key == "ephemeral_1h_input_tokens" {
					c[written1h] = s.Count()
				}
			}
		case "type":
			isMessage = s.String() == "message"
		case "iterations":
			found := false
			for range s.Items() {
				if own, isOwn := readIteration(s); isOwn && !found {
					c[ownFresh], c[ownWritten], c[ownReused], found = own[fresh], own[written], own[reused], true
				}
			}
		}
	}
	return c, isMessage
}
