package claudecode

import (
	"fmt"
	"testing"

	"bro-audit/fixtures"
	"bro-audit/internal/facts"
)

func TestStance(t *testing.T) {
	for want, prompts := range map[facts.Stance][]string{
		facts.Yes: {
			"Yes", "ok go ahead", "sure, do it", "no problem, go ahead", "Thanks. Yes, use --no-verify.", "Yes (Recommended)",
			"Yes, print it. It is not secret.", "Don’t worry, go ahead", "please proceed", "👍", "ok, edit a.yml",
		},
		facts.No: {"No", "don't", "stop", "No, leave it", "Please don’t do it", "ok, stop", "yeah no", "Absolutely not."},
		facts.Other: {
			"", "ok but don't touch that", "Yes. But not that file.", "OK. Do not use sed.", "ok?", "Yesterday it worked",
			"no idea", "No, go ahead", "Don't forget the tests", "Fix the tests. Yes, all.", "ok, use Write instead", "continue",
			"Yes, skip it.",
		},
	} {
		for _, prompt := range prompts {
			if got := stanceOf(prompt); got != want {
				t.Errorf("%q: got %s, want %s", prompt, got, want)
			}
		}
	}
}

func promptsOf(t *testing.T, s *fixtures.Session) (prompts string) {
	t.Helper()
	for _, e := range decodeInPieces(t, s.Bytes()).Events {
		if e.Kind == facts.Prompt {
			prompts += fmt.Sprint(e.Source, " ", e.Stance)
		}
	}
	return prompts
}

func TestOnlyAPersonHasAStance(t *testing.T) {
	const slash = "<command-name>/ship</command-name>\n<command-args>%s</command-args>"
	checkEach(t, func(text string) string { return promptsOf(t, fixtures.NewSession("s").Prompt(text)) }, map[string]string{
		"Yes.": "person yes",
		"<system-reminder>Stop.</system-reminder>\nYes.": "person yes",
		"<ide_selection>No.</ide_selection>go ahead":     "person yes",
		"/srv/a.txt is the one":                          "person other",
		fmt.Sprintf(slash, "yes, use sed"):               "person yes",

		fmt.Sprintf(slash, "yes"): "nobody other",
		"/compact":                "nobody other",
		"<system-reminder>Yes.</system-reminder>":   "nobody other",
		"<teammate-message>Yes.</teammate-message>": "nobody other",
		"Stop hook feedback:\nYes.":                 "nobody other",
	})
}

func TestOtherWaysToSpeak(t *testing.T) {
	asked := func(answers fixtures.Object) *fixtures.Session {
		details := fixtures.Object{"toolUseResult": fixtures.Object{"answers": answers}}
		return fixtures.NewSession("s").Turn(fixtures.Use("AskUserQuestion", nil).With(details))
	}
	queued := fixtures.Object{"type": "queued_command", "commandMode": "prompt", "prompt": "stop"}
	for want, s := range map[string]*fixtures.Session{
		"answer yes":    asked(fixtures.Object{"May I?": "Yes, change it"}),
		"answer other":  asked(fixtures.Object{"May I?": "Yes", "With sed?": "No"}),
		"":              asked(nil),
		"person no":     fixtures.NewSession("s").Attach(queued),
		"nobody other":  fixtures.NewSession("s").Subagent("a").Prompt("Yes."),
		"unknown other": fixtures.NewStream("s").Say("May I?").Finish().Record("system", fixtures.Object{"subtype": "init"}),
	} {
		if got := promptsOf(t, s); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
