package policy_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/metrics/policy"
)

func TestMistakesNameTheirLineValueAndAlternatives(t *testing.T) {
	const rule = "\n[[rule]]\nname = 'no-retry'\n\n[[rule]]\nname = 'own'\n" // what follows is on line 7
	for text, want := range map[string]string{
		"\nwindwo = 3":            `:2: unknown key "windwo"; accepted: extends, window, min_blocks, max_blocks,`,
		"window = 'three'":        `:1: window takes a whole number, not this string: window = 'three'`,
		"window = 0":              `:1: window is 0; accepted: 1 to 1000`,
		"window = ":               `:1: `,
		"\nextends = ['green']":   `:2: unknown preset "green"; accepted: claude-code, tmb, blue`,
		rule + "limit = 3":        `:7: unknown key "limit"; accepted: name, measure, after,`,
		rule:                      `:6: unknown rule "own"; accepted: `,
		rule + "measure = 'read'": `:7: unknown measure "read"; accepted: audit_event,`,
		rule + "measure = 'reads'\nsets = 'notes'":              `:8: unknown set "notes"; accepted: feedback, doctrine`,
		rule + "measure = 'reads'\nafter = ['hok']":             `:8: unknown guard "hok"; accepted: classifier,`,
		rule + "measure = 'reads'\nmax = -1":                    `:8: max is -1`,
		rule + "measure = 'reads'\nmax_failure_rate = 10":       `:8: max_failure_rate is 10; accepted: 0 to below 1`,
		rule + "measure = 'retries'\nsets = 'feedback'":         `:8: sets has no meaning for measure "retries"`,
		rule + "measure = 'calls'":                              `:7: measure "calls" needs calls`,
		rule + "measure = 'calls'\ncalls = [{ tol = 'a' }]":     `:8: unknown key "tol"; accepted: tool, input, command, args`,
		"[[guard]]\nname = 'g'\nkind = 'gate'\nstarts = 'x'":    `:3: unknown kind "gate"; accepted: classifier,`,
		"[[guard]]\nname = 'g'\nkind = 'hook'":                  `:1: guard "g" would claim every error`,
		"[[guard]]\nname = 'g'\nkind = 'hook'\nregex = 'a('":    `:4: "a(" is no regular expression`,
		"[[guard]]\nname = 'g'\nkind = 'hook'\nregex = 'a)|(b'": `:4: "a)|(b" is no regular expression`,
		"[[set]]\nname = 's'\npaths = '[a'":                     `:3: "[a" is no glob`,
		"[[set]]\nname = 's'\npaths = 'a'\n[[set]]\nname = 's'": `:5: there are two of set "s"`,
		"[[set]]\nname = 's'\npaths = '$HOME/a.md'":             `:3: "$HOME/a.md" would match no file`,
		"[[set]]\nname = 's'\npaths = '../a.md'":                `:3: "../a.md" would match no file`,
		"[[route]]\nname = 'r'\nafter = 'hook'":                 `:1: route "r" leads nowhere`,
		"[[waiver]]\nblock = 'abc'":                             `:1: a waiver needs a reason`,
		"[rule]\nname = 'no-retry'\nlevel = 'loud'":             `:3: unknown level "loud"`,
	} {
		_, err := metrics.LoadPolicy(WriteFile(t, filepath.Join(t.TempDir(), "p.toml"), text), nil)
		if err == nil || !strings.Contains(err.Error(), "p.toml"+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestShownPoliciesLoadAsThemselves(t *testing.T) {
	uncommented := regexp.MustCompile(`(?m)^# (\[\[|\w+ = )`).ReplaceAllString(policy.Starter("tmb"), "$1")
	Equal(t, "the starter has examples", len(Policy(t, uncommented).Waivers), 1)
	for _, text := range []string{"", `extends = "blue"`, "\uFEFFextends = ['claude-code']\r\n", uncommented} {
		shown, err := Policy(t, text).TOML()
		Check(t, err)
		again, err := Policy(t, string(shown)).TOML()
		Check(t, err)
		Equal(t, "shown twice", string(again), string(shown))
	}
}

func TestAFileChangesOnlyTheKeysThatItGives(t *testing.T) {
	for _, r := range Policy(t, "[[rule]]\nname = 'reread-tokens'\nmax = 0").Rules {
		if r.Name == "reread-tokens" && (*r.Max != 0 || len(r.After) != 3) {
			t.Errorf("got %+v, want the preset's rule with another limit", r)
		}
	}
}
