package advice

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/refusal"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

const project = "/home/ada/bakery"

var defaultPolicy = sync.OnceValue(func() *policy.Policy {
	p, err := policy.Load("", nil, measure.Keys())
	if err != nil {
		panic(err)
	}
	return p
})

func bash(command string) facts.Call { return facts.Call{Tool: "Bash", Command: command, Cwd: project} }

func onFile(tool, path string) facts.Call { return facts.Call{Tool: tool, Path: path, Cwd: project} }

func use(tool, args string) facts.Call { return facts.Call{Tool: tool, Args: args, Cwd: project} }

// refusedBy returns the block for a call that a kind of guard refused. Every block of a guard has the same cause.
func refusedBy(kind policy.Kind, c facts.Call, text string, denial facts.Denial) Block {
	b := &block.Block{
		Claim: &block.Claim{
			Guard:   &policy.Guard{Kind: kind},
			Refusal: refusal.Parse(&facts.Failure{Error: facts.Error{Tool: c.Tool, Text: text, Denial: denial}}),
		},
		Call: &timeline.Call{
			Exchange: &facts.Exchange{Call: c},
			Turn:     &timeline.Turn{ThreadCopy: &facts.ThreadCopy{Thread: facts.Thread{Project: project}}},
		},
	}
	shown := &report.Block{ID: c.Command + c.Path, Cause: "cause", Guard: kind, Tool: c.Tool}
	return Block{Block: shown, Request: RequestOf(defaultPolicy(), b), Shown: true}
}

func unapproved(c facts.Call) Block {
	return refusedBy(policy.Approval, c, "This command requires approval", facts.Denial{})
}

func asked(commands ...string) (blocks []Block) {
	for _, command := range commands {
		blocks = append(blocks, unapproved(bash(command)))
	}
	return blocks
}

func classified(c facts.Call) Block {
	return refusedBy(policy.Classifier, c, "Refused.", facts.Denial{})
}

// give returns the advice on some evidence, whose causes it works out from the blocks.
func give(e Evidence) []report.Advice {
	for _, b := range e.Blocks {
		if !slices.ContainsFunc(e.Causes, func(c report.Cause) bool { return c.Key() == b.CauseKey() }) {
			e.Causes = append(e.Causes, report.Cause{Cause: b.Cause, Guard: b.Guard})
		}
	}
	return Give(e)
}

func only(t *testing.T, items []report.Advice) report.Advice {
	t.Helper()
	if len(items) != 1 {
		t.Fatalf("got %d items, want 1: %+v", len(items), items)
	}
	return items[0]
}

func expect[V comparable](t *testing.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func expectIn(t *testing.T, what, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%s: %q lacks %q", what, text, part)
	}
}

func TestWhatSavesMostComesFirst(t *testing.T) {
	short, long := unapproved(bash("npm test")), unapproved(bash("go test"))
	short.Cause, long.Cause = "short", "long"
	items := Give(Evidence{
		Blocks: []Block{short, long},
		Causes: []report.Cause{
			{Cause: "short", Guard: policy.Approval, Label: "Bash: no", Cost: report.Cost{Turns: 2}},
			{Cause: "long", Guard: policy.Approval, Cost: report.Cost{Turns: 5, Seconds: new(1000.0)}},
		},
		OnHooks: OnHook(waitedFor("Stop", 100, 900, 900), time.UTC),
	})
	expect(t, "order", fmt.Sprint([]string{items[0].Cause, items[1].Cause, items[2].Cause}), "[long sync.sh short]")
	expect(t, "label", items[2].Label, "Bash: no")
}

func TestNameNextStep(t *testing.T) {
	episode := func(blocks int, l Lesson) Episode {
		return Episode{&report.Episode{Blocks: make([]string, blocks)}, l}
	}
	lint, commit := nextStep{call: "`make lint`"}, nextStep{call: "`git commit`", again: true}
	clean := episode(1, Lesson{passedBy: lint})
	hook := report.Cause{Cause: "gate.sh", Guard: policy.Hook}

	item, _ := nameNextStep(hook, []Episode{episode(3, Lesson{passedBy: commit}), clean, clean, clean})
	expect(t, "the commonest step", item.Change, "End the message of gate.sh with \"Use `make lint` instead.\"")
	expect(t, "evidence", item.Evidence, "of 4 episodes, 1 looped; `make lint` settled 3")
	item, _ = nameNextStep(hook, []Episode{episode(1, Lesson{reread: true})})
	expectIn(t, "none passed", item.Change, "stop and report")

	_, ok := nameNextStep(hook, []Episode{episode(3, Lesson{}), clean, clean, clean, clean})
	expect(t, "advice when a fifth loop", ok, false)
	_, ok = nameNextStep(hook, []Episode{episode(2, Lesson{})})
	expect(t, "advice for two blocks", ok, false)
	_, ok = nameNextStep(report.Cause{Guard: policy.Approval}, []Episode{episode(3, Lesson{passedBy: lint})})
	expect(t, "advice for a guard whose message is the CLI's", ok, false)
}
