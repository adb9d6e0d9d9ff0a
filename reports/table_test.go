package reports_test

import (
	"strings"
	"testing"
	"time"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/reports"
)

func TestAFailureWithNoCostSaysWhatFailed(t *testing.T) {
	r := Judge(t, NewSession("s").Turn(Write("/a.md").Hooked()).Turn(Bash("echo x > /a.md")).Say("Done."))
	var table strings.Builder
	Check(t, reports.Write(&table, "table", r, reports.Style{Zone: time.UTC}))
	const want = "check-docs: in turn 1 the same target was reached by other means (echo)\n"
	Equal(t, table.String(), strings.Contains(table.String(), want), true)
}
