package refusal

import (
	"cmp"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/lazy"
)

// Asked is why the CLI wanted an approval for a call.
type Asked int

// The reasons. Only for NoRule can an allow rule help.
const (
	NoRule Asked = iota // or else the refusal does not say
	AskRule
	PlanMode
	ProtectedPath
	OutsideFolders // a command reaches outside the working folders
	CommandForm
)

var (
	planMode      = lazy.Regexp(`^Cannot .* while in plan mode`)
	protectedPath = lazy.Regexp(`^Claude requested permissions to .* which is a sensitive file`)
	outsidePath   = lazy.Regexp(`^\w+ in '.*' needs approval\. The path is outside`)
)

// WhyAsked returns the recorded reason for an approval that nobody gave.
func (r *Refusal) WhyAsked() Asked {
	// For a compound command, 2.1.358 joins the codes of its parts: subcommands:bashMiss:no-rule-match+rule:userSettings.
	codes := strings.Split(strings.TrimPrefix(cmp.Or(r.Denial.Reason, r.Denial.ReasonType), "subcommands:"), "+")
	has := func(want string) bool {
		return slices.ContainsFunc(codes, func(code string) bool { return code == want || strings.HasPrefix(code, want+":") })
	}
	isCommand := call.KindOf(r.Tool) == call.Shell && r.Redirection == ""
	switch {
	case has("rule"):
		return AskRule
	case has("mode:plan") || planMode().MatchString(r.Text):
		return PlanMode
	case has("safetyCheck") || protectedPath().MatchString(r.Text):
		return ProtectedPath
	case isCommand && (has("workingDir") || outsidePath().MatchString(r.Text)):
		return OutsideFolders
	case isCommand && !r.LacksRule:
		return CommandForm
	}
	return NoRule
}
