package advice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// loopBlocks is how many blocks make an episode a loop.
const loopBlocks = 3

// nextStep is the call with which an episode passed. It quotes no transcript.
type nextStep struct {
	call   string // such as "`git commit`" or "the reviewer subagent"
	action string // the next_action that would name it, or ""
	again  bool   // it is the refused call
}

// nameNextStep advises on a cause of whose episodes a quarter or more loop or re-read.
func nameNextStep(c report.Cause, episodes []Episode) (item report.Advice, ok bool) {
	var loops, rereads, stuck int
	steps := map[nextStep]int{}
	for _, e := range episodes {
		isLoop := len(e.Blocks) >= loopBlocks
		loops += count(isLoop)
		rereads += count(e.Lesson.reread)
		stuck += count(isLoop || e.Lesson.reread)
		if e.Lesson.passedBy.call != "" {
			steps[e.Lesson.passedBy]++
		}
	}
	canBeTold := c.Guard.HasOwnWords() || c.Guard == policy.Classifier && len(steps) > 0
	if stuck == 0 || 4*stuck < len(episodes) || !canBeTold {
		return item, false
	}

	var seen []string
	if loops > 0 {
		seen = append(seen, words.Number(loops)+" looped")
	}
	if rereads > 0 {
		seen = append(seen, words.Number(rereads)+" re-read memory or skill files")
	}
	item.Kind = report.NameNextStep
	item.Evidence = fmt.Sprintf("of %s, %s", words.Count(len(episodes), "episode"), strings.Join(seen, " and "))
	if len(steps) == 0 {
		item.Evidence += ", and none passed"
		item.Change = fmt.Sprintf(`End the message of %s with what to do next, or else with "Do not try again; stop and report."`, c.Cause)
	} else {
		best := commonest(steps)
		item.Evidence += fmt.Sprintf("; %s settled %s", best.call, words.Number(steps[best]))
		item.Change = best.sentence(c)
	}
	item.Public = item.Change
	return item, true
}

func commonest(steps map[nextStep]int) nextStep {
	return slices.MaxFunc(slices.Collect(maps.Keys(steps)), func(a, b nextStep) int {
		return cmp.Or(steps[a]-steps[b], cmp.Compare(b.call, a.call), cmp.Compare(a.action, b.action), count(b.again)-count(a.again))
	})
}

// sentence says how a cause should point to the step.
func (s nextStep) sentence(c report.Cause) string {
	switch {
	case c.Guard == policy.Classifier: // Its message cannot be changed.
		return fmt.Sprintf(`Put in CLAUDE.md: "When the classifier refuses %s, use %s."`, c.Cause, s.call)
	case s.action != "" && c.Guard.IsMiddleware():
		return fmt.Sprintf(`Add "next_action": %q to the MCP server's error %s. It stands for %s.`, s.action, c.Cause, s.call)
	case s.again:
		return fmt.Sprintf(`Name in the message of %s what to fix, and end it with "Fix that, then use %s again."`, c.Cause, s.call)
	}
	return fmt.Sprintf(`End the message of %s with "Use %s instead."`, c.Cause, s.call)
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
