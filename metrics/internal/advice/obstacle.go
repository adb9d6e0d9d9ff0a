package advice

import (
	"bro-audit/internal/permission"
	"bro-audit/metrics/internal/refusal"
)

// obstacle says why a call gets no allow rule. It quotes no transcript, and "" means that there is none.
type obstacle string

// These keep a rule from being safe.
const (
	takesInput       obstacle = "the program can take its code or operands from standard input, so even an exact rule would admit anything"
	mayTakeInput     obstacle = "a program that is given no operand may take its code from standard input; give it a file or a task by name"
	runsInlineCode   obstacle = "the command carries its own code; put that in a script, which a rule can name"
	forces           obstacle = "the command forces something, switches a check off or runs with more rights, which a person should approve"
	looksForced      obstacle = "its text has what looks like an option that forces something, which a wildcard must keep asking about"
	holdsSecret      obstacle = "the rule would hold a secret; set it in the environment, and leave it out of the command"
	opensCredentials obstacle = "the rule would open credentials, settings or a home folder, which a person should approve"
	runsAnything     obstacle = "a rule for this tool would let it run any code or reach any file"
	refusedElsewhere obstacle = "a deny rule, the classifier or a person has refused the same thing"
	wouldCoverOther  obstacle = "only a wildcard would match again, and it would cover a call that a deny rule, the classifier or a person refused"
	notNarrow        obstacle = "only a wildcard would match again, and the command is not known to be narrow"
	tooVaried        obstacle = "the calls differ too much for a rule each, and a wildcard would allow far more"
)

// These keep a rule from working.
const (
	askRule       obstacle = "an ask rule matches, and it outranks every allow rule; remove or narrow that rule"
	denyRule      obstacle = "a deny rule in today's settings matches, and it outranks every allow rule"
	planMode      obstacle = "plan mode refuses this whatever the rules allow; run the job in another mode"
	protectedPath obstacle = "the CLI protects the path, and asks about it whatever the rules allow"
	outsideFolder obstacle = "no Bash rule reaches outside the working folders; first add the folder to permissions.additionalDirectories"
	commandForm   obstacle = "the CLI asks about this form of command whatever the rules allow; have the agent use a plainer one"
	unnameable    obstacle = "its name, path or address cannot be written in a rule"
	unexplained   obstacle = "the record does not show what the CLI minded, so no rule is sure to work"
)

// recordedObstacles has the obstacle for each reason that a refusal can record.
var recordedObstacles = map[refusal.Asked]obstacle{
	refusal.AskRule:        askRule,
	refusal.PlanMode:       planMode,
	refusal.ProtectedPath:  protectedPath,
	refusal.OutsideFolders: outsideFolder,
	refusal.CommandForm:    commandForm,
}

// obstacleIn returns what keeps the model from allowing a call, or "" if it does allow it.
func obstacleIn(d permission.Decision) obstacle {
	switch {
	case d.Outcome == permission.Allow:
		return ""
	case d.Outcome == permission.Deny:
		return denyRule
	case d.Reason == permission.ByRule:
		return askRule
	case d.Reason == permission.ByMode && d.Subject == string(permission.Plan):
		return planMode
	case d.Reason == permission.Protected:
		return protectedPath
	case d.Reason == permission.Outside:
		return outsideFolder
	case d.Reason == permission.Form:
		return commandForm
	}
	return unexplained
}
