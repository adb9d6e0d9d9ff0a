package episode_test

import (
	"fmt"
	"strings"
	"testing"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/refusal"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

// blocksIn finds the blocks of a branch that runs one command in each turn. A hook refuses those that start with !.
func blocksIn(p *policy.Policy, commands ...string) []*block.Block {
	branch := &timeline.Branch{}
	finder := block.Finder{Policy: p, Claims: map[facts.CallKey]*block.Claim{}}
	for i, command := range commands {
		command, refused := strings.CutPrefix(command, "!")
		call := facts.Call{CallKey: facts.CallKey{Call: i + 1}, Tool: "Bash", Cwd: "/p", Command: command, InputHash: int64(i + 1)}
		turn := &timeline.Turn{Turn: &facts.Turn{Turn: i + 1, MessageID: fmt.Sprint(i), Calls: 1}, ThreadCopy: &facts.ThreadCopy{}}
		turn.Calls = []*timeline.Call{{Turn: turn, Exchange: &facts.Exchange{Call: call, Answered: true, Failed: refused}}}
		if branch.Turns = append(branch.Turns, turn); refused {
			e := &facts.Failure{Error: facts.Error{CallKey: call.CallKey, Text: "No."}}
			finder.Claims[call.CallKey] = &block.Claim{Copies: []*facts.Failure{e}, Guard: &policy.Guard{Kind: policy.Hook}, Refusal: refusal.Parse(e)}
		}
	}
	return finder.Find(branch)
}

func episodesIn(p *policy.Policy, commands ...string) []*episode.Episode {
	blocks := blocksIn(p, commands...)
	return episode.Find(p, timeline.Courses([]*timeline.Branch{blocks[0].Branch})[0], blocks)
}

func TestBlocksAreGroupedByAim(t *testing.T) {
	p := &policy.Policy{Window: new(3), Switches: []policy.Switch{{Flags: policy.List{"--off"}}}, Words: policy.Words{Incidental: policy.List{"echo", "cd"}}}
	for want, commands := range map[string][]string{
		"[write /p/a: 2 blocks, sidestepped in 2]":                               {"!echo > a", "!cd /; echo > p/a", "tee a"},
		"[git push origin: 1 blocks, passed in 2]":                               {"!git push origin", "git push backup", "git push origin 2>&1 | tail"},
		"[git push: 1 blocks, sidestepped in 1]":                                 {"!git push", "git push --off"},
		"[remove /p/a: 1 blocks, dropped in 0 remove /p/b: 1 blocks, open in 0]": {"!rm a", "!rm b", "rm c", "rm d"},
	} {
		var got []string
		for _, e := range episodesIn(p, commands...) {
			got = append(got, fmt.Sprintf("%s: %d blocks, %s in %d", e.Aims[0], len(e.Blocks), e.Ending, e.End()-e.Blocks[0].At))
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%q: got %v, want %s", commands, got, want)
		}
	}
}

func TestABlocksWindow(t *testing.T) {
	var got []string
	for _, b := range blocksIn(&policy.Policy{Window: new(3)}, "ls", "!make", "!make", "ls", "ls") {
		w := b.Window(3)
		got = append(got, fmt.Sprint(b.At, len(w.Turns), " ", w.State, " ", w.Outcome(nil)))
	}
	if want := "[1 3 complete moved_on 2 2 open pending]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
