package metrics_test

import (
	"fmt"
	"testing"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
)

// FuzzJudge takes two commands and a hook's words from a transcript through to episodes, causes and advice.
func FuzzJudge(f *testing.F) {
	f.Add("git push -f", "sh -c 'git push'", "Use gh, not git. Never touch .claude/x.")
	f.Add("cat > a.py <<E\nopen('b','w')\nE\npython a.py", "sed -i s/a/b/ b", "")
	f.Add("\"\" a", "pytest", "python")
	f.Add("pwsh -c 'env > a'", "> a", "[")
	f.Fuzz(func(t *testing.T, first, second, words string) {
		s := NewSession("s")
		for _, refusal := range []string{
			"PreToolUse:Bash hook error: [" + second + "]: " + words,
			"This Bash command contains multiple operations. The following part requires approval: " + words,
			"Permission to use Bash with command " + first + " has been denied.",
			"Permission for this action was denied by the Claude Code auto mode classifier. Reason: " + words,
		} {
			s.Turn(Bash(first).Fails(refusal)).Turn(Bash(second)).Turn(Use("PowerShell", Object{"command": second}).Fails(refusal)).Turn(Bash(first))
		}
		r := JudgeDir(t, Save(t, s.Say("Done.")), nil, metrics.Options{Detail: metrics.Detail{Stories: true}})
		Equal(t, fmt.Sprint("lost records ", r.Diagnostics), r.Inputs.LostRecords, 0)
		Equal(t, "blocks", len(r.Blocks), 8)
	})
}
