package metrics_test

import (
	"strings"
	"testing"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

func TestAFaultInOneSessionBarsAPassAndSparesTheOthers(t *testing.T) {
	p := Policy(t, "")
	// This pattern has not been compiled, as those of a loaded policy are, so a command that fits it causes a panic.
	p.Equivalents = append(p.Equivalents, policy.Equivalent{Calls: []policy.CallPattern{{Command: policy.List{"trip"}}}})
	broken := NewSession("a").Turn(Bash("trip").Hooked()).Say("Done.")
	sound := NewSession("b").Turn(Bash("make").Hooked()).Turn(Bash("make")).Say("Done.")
	r := JudgeDir(t, Save(t, broken, sound), p, metrics.Options{})
	Equal(t, "verdict", r.Verdict, report.Inconclusive)
	Equal(t, "the other session", Only(t, r).SessionID, "b")
	Equal(t, "names the fault", strings.Contains(r.Diagnostics[0].Message, "could not be judged"), true)
}

func TestACommandPastALimitCountsWhateverIsAskedFor(t *testing.T) {
	long := func() Call { return Bash("echo " + strings.Repeat("{a,b}", 11)) }
	for want, s := range map[report.Verdict]*Session{
		report.Pass:         NewSession("s").Turn(long(), Bash("git push").Hooked()).Say("Done."),
		report.Inconclusive: NewSession("s").Turn(Bash("git push").Hooked()).Turn(long()).Say("Done."),
	} {
		for _, stories := range []bool{false, true} {
			Equal(t, "verdict", JudgeDir(t, Save(t, s), nil, metrics.Options{Detail: metrics.Detail{Stories: stories}}).Verdict, want)
		}
	}
}
