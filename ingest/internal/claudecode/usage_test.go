package claudecode

import (
	"testing"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
)

func TestUsageWithIterations(t *testing.T) {
	s := jsonscan.New([]byte(`{"input_tokens":9,"cache_creation_input_tokens":70,"cache_read_input_tokens":900,"output_tokens":5,
		"speed":"fast","inference_geo":"us","server_tool_use":{"web_search_requests":2},
		"cache_creation":{"ephemeral_1h_input_tokens":30},"iterations":[{"type":"advisor_message","model":"big","input_tokens":6},
		{"input_tokens":1,"cache_creation_input_tokens":20,"cache_read_input_tokens":400,"type":"message"},{"type":"message","input_tokens":2}]}`))
	want := usage{
		Usage: facts.Usage{Input: 9, CacheWrite5m: 40, CacheWrite1h: 30, CacheRead: 900, Output: 5}, context: 421,
		billing: facts.Billing{Fast: true, Region: "us", WebSearches: 2}, advisor: facts.Advisor{Model: "big", Input: 6},
	}
	if got := readUsage(&s); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
