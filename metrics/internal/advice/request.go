package advice

import (
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/policy"
)

// Request is what advice keeps of a refused call, once the turns of its session are gone.
type Request struct {
	asked   *prompt // nil unless the call only lacked an approval
	refused []mark  // what a deny rule, the classifier or a person said no to
}

// prompt is a call that needed an approval. Equal prompts need the same rules.
type prompt struct {
	call     facts.Call // with only the fields that the CLI decides by
	project  string
	named    string   // the parts of a command that the CLI minded, where it says
	recorded obstacle // that the refusal itself shows
}

// promptOf returns the prompt for a call that was made in a project.
func promptOf(c *facts.Call, project string) prompt {
	decidedBy := facts.Call{Tool: c.Tool, Cwd: c.Cwd, Path: c.Path, Command: c.Command, Args: c.Args, Mode: c.Mode}
	return prompt{call: decidedBy, project: project}
}

// deciders are the guards whose refusal an allow rule could undo, or get around.
var deciders = []policy.Kind{policy.PermissionRule, policy.Classifier, policy.User}

// RequestOf returns the request of a refused call.
func RequestOf(p *policy.Policy, b *block.Block) Request {
	switch {
	case b.IsUnasked():
		asked := promptOf(&b.Call.Call, b.Call.Turn.ThreadCopy.Project)
		asked.named = b.Refusal.NamedParts
		asked.recorded = recordedObstacles[b.Refusal.WhyAsked()]
		if asked.recorded == "" && throwsSwitch(p, b.Call.Does()) {
			asked.recorded = forces
		}
		return Request{asked: &asked}
	case slices.Contains(deciders, b.Guard.Kind):
		aims, _ := b.Aims(p.Vocabulary())
		return Request{refused: marksOf(&b.Call.Call, b.Call.Does(), aims)}
	}
	return Request{}
}

// throwsSwitch reports whether a command turns a guard off, in one of the ways that the policy knows.
func throwsSwitch(p *policy.Policy, does *call.Call) bool {
	for part := range does.Commands {
		if len(p.SwitchesOn(call.Use{Call: does, Effect: call.Effect{Part: part}})) > 0 {
			return true
		}
	}
	return false
}
