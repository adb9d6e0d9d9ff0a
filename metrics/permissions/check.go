// Package permissions holds a user's permission settings against calls. Settings and a call,
// or a store of them, go in. Out come the report's types, with their secrets masked.
// No verdict depends on anything here.
package permissions

import (
	"cmp"
	"fmt"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/permission"
	"bro-audit/internal/secret"
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

// Check says what the CLI would do with a call that is made now, on this machine.
func Check(settings permission.Settings, made *facts.Call, mode permission.Mode) report.Decision {
	c := permission.Of(made)
	c.Live = true
	d := settings.Decide(c, mode)
	if made.Cwd != "" {
		d.Subject = strings.TrimPrefix(d.Subject, made.Cwd+"/")
	}
	out := report.Decision{Outcome: d.Outcome, Reason: d.Reason, Why: why(d)}
	for _, e := range d.Rules {
		out.Rules = append(out.Rules, ruleOf(e))
	}
	if len(out.Rules) > 0 {
		first := out.Rules[0]
		out.Rule, out.File, out.Line = &first.Rule, &first.File, first.Line
	}
	if d.Outcome == permission.Ask && cmp.Or(mode, settings.DefaultMode) == permission.DontAsk {
		out.Why += "; dontAsk mode refuses what it would ask about"
	}
	return out
}

// why puts a decision's reason into words.
func why(d permission.Decision) string {
	subject := shown(d.Subject)
	switch d.Reason {
	case permission.ByRule:
		return fmt.Sprintf("the %s rule %s matches", d.Outcome, shown(d.Rule().Text))
	case permission.ByMode:
		return subject + " mode decides"
	case permission.Harmless:
		return "it needs no rule"
	case permission.NoRule:
		return "no rule allows " + cmp.Or(subject, "it")
	case permission.Protected:
		return subject + " is protected, so no rule can allow this"
	case permission.Outside:
		return subject + " is outside the working folders"
	case permission.Form:
		return "the command has " + subject + ", which no rule with a wildcard allows"
	default:
		return "the model cannot tell: " + subject
	}
}

// shown makes a text from the settings or from a call fit to be shown.
func shown(text string) string { return words.Clip(secret.Mask(text), report.MaxText) }

func ruleOf(e *permission.Entry) report.SettingsRule {
	return report.SettingsRule{Rule: shown(e.Text), List: e.List, File: e.File, Line: e.Line}
}
