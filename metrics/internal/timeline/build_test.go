package timeline_test

import (
	"fmt"
	"testing"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/timeline"
)

func TestTurnsFormBranches(t *testing.T) {
	for want, follows := range map[string][]int{
		"[[1 2 3]]":           {0, 1, 2},
		"[[1 4 5] [1 2 3]]":   {0, 1, 2, 1, 4},
		"[[1 3 5] [1 2 4]]":   {0, 1, 1, 2, 3},
		"[[1 2 3 5] [2 3 4]]": {0, 1, 2, 3, 3}, // with a lead-in of two
	} {
		thread := &facts.ThreadCopy{Thread: facts.Thread{ID: 1, Turns: len(follows), Branched: true}}
		s := timeline.Session{Copies: []*facts.ThreadCopy{thread}}
		for i, before := range follows {
			s.Turns = append(s.Turns, facts.Turn{Thread: 1, Turn: i + 1, MessageID: fmt.Sprint("m", i), Follows: before})
		}
		var got [][]int
		for _, b := range timeline.Build(s, 2) {
			var numbers []int
			for _, turn := range b.Turns {
				if turn.IsReal() {
					numbers = append(numbers, turn.Turn.Turn)
				}
			}
			got = append(got, numbers)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%v: got %v, want %s", follows, got, want)
		}
	}
}
