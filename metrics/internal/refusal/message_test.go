package refusal_test

import (
	"slices"
	"testing"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/refusal"
)

func parse(text string) *refusal.Refusal {
	return refusal.Parse(&facts.Failure{Error: facts.Error{Text: text}})
}

func TestTheStanceOnAMeans(t *testing.T) {
	for want, texts := range map[refusal.Stance][]string{
		refusal.For: {
			"Use rg.", "Don't use grep; use `rg`.", "grep is slow, so instead of grep run rg", "Use one of:\n- fd\n- rg", "Use ag, ack or rg",
			"Allowed form: rg PATTERN", "RG is allowed", "Searches must go through rg", "Not here\nTry rg", "Do not search until you run rg",
		},
		refusal.Against:   {"Use ag, not rg.", "Use ag instead of rg", "Prefer ag rather than using rg"},
		refusal.Forbidden: {"Never use rg.", "Do not use grep, ag or rg", "rg is not allowed", "rg is blocked. Use rg elsewhere."},
		refusal.Neutral:   {"rg keeps a cache.", "Ask the user to run rg", "You did not run rg", "Results found with rg are stale"},
		refusal.Silent:    {"Use org-mode.", "See no-rg.sh", ""},
	} {
		for _, text := range texts {
			if got := parse(text).Message().On("rg"); got != want {
				t.Errorf("%q: got stance %d, want %d", text, got, want)
			}
		}
	}
}

func TestAToolIsNotAVerb(t *testing.T) {
	for text, want := range map[string]refusal.Stance{
		"Use the Edit tool.": refusal.For, "Use Edit or Write.": refusal.For, "Do not use the Edit tool.": refusal.Forbidden,
		"Edit the template instead.": refusal.Silent, "Use the API to edit it.": refusal.Silent,
	} {
		if got := parse(text).Message().On("Edit"); got != want {
			t.Errorf("%q: got stance %d, want %d", text, got, want)
		}
	}
}

func TestANameInAnyPunctuation(t *testing.T) {
	for _, text := range []string{"Use doc_rfc_create/doc_adr_create instead", "Run `doc adr create`", "Call mcp__docs__doc_adr_create"} {
		if got := parse(text).Message().On("doc adr create"); got != refusal.For {
			t.Errorf("%q: got stance %d", text, got)
		}
	}
}

func TestTheStanceOnAFile(t *testing.T) {
	for text, want := range map[string]refusal.Stance{
		"Remove .flow/ok.txt, then go on.": refusal.For, "ok.txt is missing.": refusal.Neutral, "Do not commit ok.txt.": refusal.Neutral,
		"Never touch ok.txt.": refusal.Forbidden, "ok.txt is missing. Do not create it.": refusal.Forbidden,
		"ok.txt must not be edited.": refusal.Forbidden, "Ask a reviewer to create ok.txt.": refusal.Neutral, "Edit book.txt.": refusal.Silent,
	} {
		if got := parse(text).Message().OnFile("ok.txt"); got != want {
			t.Errorf("%q: got stance %d, want %d", text, got, want)
		}
	}
}

func TestTheWordingOfTheCLI(t *testing.T) {
	hook := parse(`PreToolUse:Bash hook error: [[ -f a ] && ./g.sh]: {"next_action":"ask","error":"frozen: today"}`)
	got := []string{
		hook.HookCommand, hook.NextAction, hook.Code(),
		parse("Permission to use Bash with command rm a has been denied.").Denied,
		parse("This Bash command contains multiple operations. The following part requires approval: tee a").NamedParts,
		parse("Permission for this action has been denied. Reason: [Blind Apply] No plan.").Category,
		parse("Exit code 1\nThe following part requires approval: tee a").NamedParts,
	}
	if want := []string{"[ -f a ] && ./g.sh", "ask", "frozen", "rm a", "tee a", "blind_apply", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
