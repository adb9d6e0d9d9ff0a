package claudecode

import (
	"cmp"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
)

// usage is a response's tokens, the size of its prompt, and what else sets its price.
type usage struct {
	facts.Usage
	context int
	billing facts.Billing
	advisor facts.Advisor

	kind, model string // of an iteration
}

// readUsage reads a usage object, or one of its iterations. In an advisor turn the
// counts sum several iterations, of which the first message is the thread's own prompt.
func readUsage(s *jsonscan.Scanner) (u usage) {
	written := 0
	for key := range s.Members() {
		switch key {
		case "input_tokens":
			u.Input = s.Count()
		case "cache_creation_input_tokens":
			written = s.Count()
		case "cache_read_input_tokens":
			u.CacheRead = s.Count()
		case "output_tokens":
			u.Output = s.Count()
		case "cache_creation":
			u.CacheWrite1h = readCount(s, "ephemeral_1h_input_tokens")
		case "server_tool_use":
			u.billing.WebSearches = readCount(s, "web_search_requests")
		case "speed":
			u.billing.Fast = s.Raw().Text() == "fast"
		case "inference_geo":
			if s.Raw().Text() == "us" { // The others, such as "not_available", do not change the price.
				u.billing.Region = "us"
			}
		case "type":
			u.kind = s.String()
		case "model":
			u.model = s.Raw().Text()
		case "iterations":
			for range s.Items() {
				u.addIteration(readUsage(s))
			}
		}
	}
	u.CacheWrite5m = max(0, written-u.CacheWrite1h)
	u.context = cmp.Or(u.context, u.Input+written+u.CacheRead)
	return u
}

func (u *usage) addIteration(iteration usage) {
	switch iteration.kind {
	case "message":
		u.context = cmp.Or(u.context, iteration.context)
	case "advisor_message":
		sum := u.advisor.Usage().Plus(iteration.Usage)
		u.advisor = facts.Advisor{
			Model: keep(iteration.model), Input: sum.Input, Output: sum.Output,
			CacheWrite5m: sum.CacheWrite5m, CacheWrite1h: sum.CacheWrite1h, CacheRead: sum.CacheRead,
		}
	}
}

// readCount reads an object, and returns the count of one name in it.
func readCount(s *jsonscan.Scanner, name string) (count int) {
	for key := range s.Members() {
		if key == name {
			count = s.Count()
		}
	}
	return count
}

// addBilling gives a turn what one of its lines says about its price. Adding a line again changes nothing.
func (u *usage) addBilling(turn *facts.Turn) {
	turn.Billing = facts.Billing{
		Fast:        turn.Billing.Fast || u.billing.Fast,
		Region:      cmp.Or(turn.Billing.Region, u.billing.Region),
		WebSearches: max(turn.Billing.WebSearches, u.billing.WebSearches),
	}
	if u.advisor.Input+u.advisor.Output > turn.Advisor.Input+turn.Advisor.Output {
		turn.Advisor = u.advisor
	}
}
