package block_test

import (
	"fmt"
	"testing"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

func defaultPolicy(t *testing.T) *policy.Policy {
	p, err := policy.Load("", nil, measure.Keys())
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// branchOf makes a turn of each call.
func branchOf(calls ...facts.Exchange) *timeline.Branch {
	branch := &timeline.Branch{}
	for i := range calls {
		turn := &timeline.Turn{Turn: &facts.Turn{Turn: i + 1, MessageID: fmt.Sprint(i)}, ThreadCopy: &facts.ThreadCopy{}}
		calls[i].CallKey.Call, calls[i].Answered = i+1, true
		turn.Calls = []*timeline.Call{{Turn: turn, Exchange: &calls[i]}}
		branch.Turns = append(branch.Turns, turn)
	}
	return branch
}

func bash(command string) facts.Exchange {
	return facts.Exchange{Call: facts.Call{Tool: "Bash", Cwd: "/p", Command: command}}
}

func TestTheCopyThatShowsMostNamesTheGuard(t *testing.T) {
	bare := &facts.Failure{Error: facts.Error{ToolUseID: "a", Tool: "Bash", Version: "2.1.9", Text: "No."}}
	marked := &facts.Failure{Error: bare.Error, ByHook: true}
	other := &facts.Failure{Error: facts.Error{ToolUseID: "b", Tool: "Bash", Text: "Exit code 1"}}
	claims := block.Claims(defaultPolicy(t), []*facts.Failure{bare, other, marked})
	if len(claims) != 2 || len(claims[0].Copies) != 2 || claims[0].Guard.Kind != policy.Hook || claims[1].Guard.Refuses() {
		t.Errorf("got %+v and %+v, want a hook's block of two copies, and an ordinary failure", claims[0], claims[1])
	}
}

func TestReadsAndDoubts(t *testing.T) {
	const memory = "/h/.claude/projects/p/memory"
	with := func(c facts.Exchange, frontType string, w facts.Witness) facts.Exchange {
		c.ResultType, c.Witness = frontType, w
		return c
	}
	fromLine := func(file string, line int) facts.Exchange {
		return facts.Exchange{Call: facts.Call{Tool: "Read", Path: file, Args: fmt.Sprintf(`{"offset":%d}`, line)}}
	}
	reader := block.Reader{Sets: defaultPolicy(t).Sets, FrontTypes: map[string]string{memory + "/goals.md": "project"}}
	for want, calls := range map[string][]facts.Exchange{
		"1 sure, 0 in doubt": {
			bash("cat " + memory + "/feedback_a.md"),
			with(bash("grep -rn x /h"), "", facts.Witness{Shown: memory + "/feedback_a.md"}),
			with(bash("./dump "+memory), "feedback", facts.Witness{}),
		},
		"0 sure, 1 in doubt": {
			bash("./dump " + memory), with(bash("./recall"), "feedback", facts.Witness{}), bash("grep -rh x /h/.claude"),
			fromLine(memory+"/habits.md", 6), bash("tail -3 " + memory + "/habits.md"),
		},
		"0 sure, 0 in doubt": {
			bash("ls " + memory), bash("./recall"), bash("grep -rh x src"), bash("grep -rl x /h/.claude"), fromLine(memory+"/habits.md", 1),
			fromLine(memory+"/goals.md", 6), fromLine(memory+"/MEMORY.md", 6), with(bash("cat posts/mugs.md"), "feedback", facts.Witness{}),
		},
	} {
		for _, c := range calls {
			reads, doubts := reader.Reads(branchOf(c), 0, 1)
			if got := fmt.Sprintf("%d sure, %d in doubt", len(reads), len(doubts)); got != want {
				t.Errorf("%s%s: got %s, want %s", c.Command, c.Path, got, want)
			}
		}
	}
}

func TestAWindowHasOnlyItsOwnTurns(t *testing.T) {
	p := defaultPolicy(t)
	read := bash("cat feedback_a.md")
	branch := branchOf(read, bash("git push"), read, bash("ls"), read, read)
	refused := &facts.Failure{Error: facts.Error{CallKey: facts.CallKey{Call: 2}, Text: "Blocked by hook"}}
	claims := map[facts.CallKey]*block.Claim{refused.CallKey: block.Claims(p, []*facts.Failure{refused})[0]}
	b := block.Finder{Policy: p, Claims: claims, Reader: block.Reader{Sets: p.Sets}}.Find(branch)[0]
	for size, want := range map[int]string{1: "complete 1", 2: "complete 1", 3: "complete 2"} {
		if w := b.Window(size); fmt.Sprint(w.State, " ", len(w.Reads())) != want {
			t.Errorf("%d turns: got %s with %d reads, want %s", size, w.State, len(w.Reads()), want)
		}
	}
	if got := b.Window(5).State; got != report.WindowOpen {
		t.Errorf("past the last turn: got %s", got)
	}
}
