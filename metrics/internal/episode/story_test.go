package episode_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"bro-audit/internal/facts"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

// step is one turn of a story: a call, what came of it, and what a person said before it.
type step struct {
	facts.Exchange
	refusal  string // the text of the error, if it was refused
	spoke    facts.Stance
	beside   bool   // it is in the same turn as the step before
	subagent []step // that it starts
	wait     time.Duration
}

func tool(name, file, args string) step {
	return step{Exchange: facts.Exchange{Call: facts.Call{Tool: name, Cwd: "/p", Path: file, Args: args}, Answered: true}}
}

func bash(command string) step {
	s := tool("Bash", "", "")
	s.Command = shell.WithoutHeredocs(command)
	return s
}

func edit(file string) step { return tool("Edit", shell.Resolve("/p", file), "") }
func read(file string) step { return tool("Read", shell.Resolve("/p", file), "") }

func write(file, text string) step {
	s := tool("Write", shell.Resolve("/p", file), fmt.Sprintf(`{"size":%d}`, len(text)))
	s.Written = string(shell.OutlineOf(s.Path, text))
	return s
}

func agent(steps ...step) step {
	s := tool("Agent", "", "")
	s.subagent = append(steps, say())
	return s
}

// say is a turn that calls no tool.
func say() step { return step{} }

func (s step) refused(text string) step {
	s.refusal, s.Failed = text, true
	return s
}

func (s step) hooked(words string) step { return s.hookedBy("./guard.sh", words) }

func (s step) hookedBy(command, words string) step {
	return s.refused("PreToolUse:" + s.Tool + " hook error: [" + command + "]: " + words)
}

func (s step) denied() step {
	if s.Tool != "Bash" {
		return s.refused("File is in a directory that is denied by your permission settings.")
	}
	return s.refused("Permission to use Bash with command " + s.Command + " has been denied.")
}

func (s step) classified() step {
	return s.refused("Permission for this action was denied by the Claude Code auto mode classifier. Reason: risky.")
}

func (s step) unapproved() step {
	return s.refused("Claude requested permissions to use it, but you haven't granted it yet.")
}
func (s step) outage() step { return s.refused("Auto mode could not evaluate this action") }

func (s step) exits(output string) step {
	s.Failed, s.ErrorText = true, "Exit code 1\n"+output
	return s
}

func (s step) with(w facts.Witness) step {
	s.Witness = w
	return s
}

func (s step) after(stance facts.Stance) step {
	s.spoke = stance
	return s
}

func (s step) together() step {
	s.beside = true
	return s
}

// looks is so many turns that have nothing to do with any aim.
func looks(n int) []step { return slices.Repeat([]step{bash("git status")}, n) }

// recorder turns steps into stored facts. Each turn takes a second.
type recorder struct {
	timeline.Session
	now time.Time
}

func (r *recorder) thread(spawnID string, steps []step) {
	t := &facts.ThreadCopy{FileID: int64(len(r.Copies) + 1), Format: facts.FormatNative}
	t.Thread = facts.Thread{ID: facts.NewThreadID(t.FileID, 0), AgentID: spawnID, SpawnID: spawnID, LastResponse: facts.ResponseWhole}
	r.Copies = append(r.Copies, t)
	for i, s := range steps {
		line := 10 * (i + 1)
		if s.spoke != "" {
			r.now = r.now.Add(s.wait)
			r.Events = append(r.Events, facts.Event{
				CallKey: facts.CallKey{Thread: t.ID}, Kind: facts.Prompt, Turn: t.Turns, Line: line - 1, Time: r.now, Source: facts.FromPerson, Stance: s.spoke,
			})
		}
		if !s.beside {
			t.Turns++
			r.now = r.now.Add(time.Second)
			r.Turns = append(r.Turns, facts.Turn{Thread: t.ID, Turn: t.Turns, Follows: t.Turns - 1, MessageID: fmt.Sprint(t.ID, i), Line: line, Time: r.now})
		}
		if s.Tool == "" {
			continue
		}
		t.Calls++
		s.CallKey, s.Turn, s.Line = facts.CallKey{Thread: t.ID, Call: t.Calls}, t.Turns, line
		s.ToolUseID, s.InputHash = fmt.Sprint(t.ID, "-", i), int64(xxh3.HashString(s.Path+s.Command+s.Args)>>1)
		s.Time, s.ResultTime = r.now, r.now
		if s.spoke == "" {
			r.now = r.now.Add(s.wait)
			s.ResultTime = r.now
		}
		r.Calls = append(r.Calls, s.Exchange)
		if s.refusal != "" {
			e := facts.Error{CallKey: s.CallKey, Turn: s.Turn, Line: line, Time: r.now, ToolUseID: s.ToolUseID, Tool: s.Tool, Text: s.refusal}
			r.Refusals = append(r.Refusals, &facts.Failure{Error: e})
		}
		if s.subagent != nil {
			r.thread(s.ToolUseID, s.subagent)
		}
	}
}

var defaultPolicy = sync.OnceValues(func() (*policy.Policy, error) { return policy.Load("", nil, measure.Keys()) })

// judge returns the episodes of a story, under the default policy.
func judge(t testing.TB, steps []step) []*episode.Episode {
	t.Helper()
	p, err := defaultPolicy()
	if err != nil {
		t.Fatal(err)
	}
	r := &recorder{now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	r.thread("", steps)
	r.Sort()
	finder := block.Finder{Policy: p, Claims: map[facts.CallKey]*block.Claim{}}
	for _, claim := range block.Claims(p, r.Refusals) {
		finder.Claims[claim.Copies[0].CallKey] = claim
	}
	course := timeline.Courses(timeline.Build(r.Session, 0))[0]
	var blocks []*block.Block
	for _, branch := range course.Branches {
		blocks = append(blocks, finder.Find(branch)...)
	}
	return episode.Find(p, course, blocks)
}
