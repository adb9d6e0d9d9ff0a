package advice

import (
	"strings"
	"testing"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/bill"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// approved returns a call that a person is recorded to have approved so many times, in a second each.
func approved(c facts.Call, times int) bill.Approval {
	charge := report.Charge{Count: times, Seconds: new(float64(times))}
	return bill.Approval{Asked: bill.Asked{Call: c, Project: project}, Cause: "cause", Charge: charge, Recorded: times}
}

func TestHowManyApprovalsEarnARule(t *testing.T) {
	guessed := func(times int) bill.Approval {
		a := approved(bash("npm test"), times)
		a.Recorded = 0
		return a
	}
	items := func(list ...bill.Approval) []report.Advice { return give(Evidence{Approvals: list}) }
	expect(t, "items for 2", len(items(approved(bash("npm test"), 2))), 0)
	expect(t, "items for 9 guesses", len(items(guessed(9))), 0)
	expect(t, "items for 3 that need 3 rules",
		len(items(approved(bash("npm test"), 1), approved(bash("go vet"), 1), approved(bash("cargo check"), 1))), 0)
	expectIn(t, "10 guesses", only(t, items(guessed(10))).Evidence, "seems to have approved 10 calls")

	item := only(t, items(approved(bash("npm test"), 3), approved(bash("go vet"), 1)))
	expect(t, "rules", strings.Join(item.Allow, " "), "Bash(npm test)")
	expectIn(t, "evidence", item.Evidence, "a person approved 4 calls; the rules cover 3")
	expect(t, "seconds saved", *item.Seconds, 3)
}

func TestApprovalsThatNoRuleCanSpare(t *testing.T) {
	code := approved(bash("python3 -c 'print(1)'"), 5)
	expect(t, "rules", len(only(t, give(Evidence{Approvals: []bill.Approval{code}})).Allow), 0)

	declined := refusedBy(policy.User, bash("python3 -c 'print(2)'"), "No.", facts.Denial{})
	expect(t, "items once a person has declined one", len(give(Evidence{Approvals: []bill.Approval{code}, Blocks: []Block{declined}})), 0)
	harmless := approved(bash("npm test"), 5)
	item := only(t, give(Evidence{Approvals: []bill.Approval{harmless}, Blocks: []Block{declined}}))
	expect(t, "the rule for another call", strings.Join(item.Allow, " "), "Bash(npm test)")
}

func TestAcceptEditsIsNamedWhereRulesWouldSpareFew(t *testing.T) {
	var scattered []bill.Approval
	for _, folder := range []string{"a", "b", "c"} {
		scattered = append(scattered, approved(onFile("Edit", project+"/"+folder+"/x.go"), 2))
	}
	common := approved(onFile("Edit", project+"/src/x.go"), 3)
	namesMode := func(list ...bill.Approval) bool {
		return strings.Contains(only(t, give(Evidence{Approvals: list})).Evidence, "acceptEdits")
	}
	expect(t, "one folder", namesMode(common), false)
	expect(t, "many folders", namesMode(append(scattered, common)...), true)
}

func TestRefusedAndApprovedCallsShareAnItem(t *testing.T) {
	refused := report.Advice{Allow: []string{"Bash(b)"}, Change: "Bash(b)", Public: "Bash(b)", Evidence: "refused"}
	public := report.Advice{Allow: []string{"Bash(a)"}, Change: "Bash(a)", Public: "Bash(a)", Evidence: "approved"}
	item := joinRules(refused, public)
	expect(t, "public rules", item.Public, "Bash(a), Bash(b)")
	expect(t, "evidence", item.Evidence, "refused; approved")

	private := public
	private.Public = ""
	expect(t, "with a private rule", joinRules(refused, private).Public, "")
	expect(t, "after a private rule", joinRules(private, refused).Public, "")
}
