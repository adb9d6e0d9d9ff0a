package reports

import (
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"fmt"
	"io"
	"strings"
)

// This file writes what a policy has to tell an agent.

// RecoveryTable writes the section that a plugin's recovery skill should have.
// Its cells are the policy's own Markdown.
func RecoveryTable(w io.Writer, p *policy.Policy) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n\n| What you see | What to do next | What not to do |\n|---|---|---|\n", report.RecoveryHeading)
	cell := strings.NewReplacer("|", `\|`, "\n", " ").Replace
	for _, r := range p.Recoveries() {
		fmt.Fprintf(&out, "| %s | %s | %s |\n", cell(r.Sees), cell(r.Do), cell(r.Dont))
	}
	_, err := io.WriteString(w, SafeText(out.String()))
	return err
}

// Instructions writes the lines that tell an agent about the protected files.
func Instructions(w io.Writer, p *policy.Policy) error {
	var out strings.Builder
	for _, protect := range p.Protects {
		fmt.Fprintf(&out, "Never write %s directly, with Write, Edit or a shell command.\n", strings.Join(protect.Paths, " or "))
		fmt.Fprintf(&out, "Always use %s. A file that this has created may then be edited.\n", protect.Advice())
	}
	_, err := io.WriteString(w, SafeText(out.String()))
	return err
}
