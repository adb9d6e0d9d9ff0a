package reports

import (
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file words advice. None of it is escaped yet.

var adviceTitles = map[report.AdviceKind]string{
	report.AllowRule:    "Allow it",
	report.ExitCode:     "Make it refuse",
	report.BrokenHook:   "Mend the hook",
	report.SlowHook:     "Speed up the hook",
	report.CloseGap:     "Close the gap",
	report.NameNextStep: "Name the next step",
	report.StopLoop:     "End the loop",
}

func adviceTitle(a report.Advice) string { return cmp.Or(adviceTitles[a.Kind], string(a.Kind)) }

func adviceName(a report.Advice) string { return named(a.Cause, a.Label) }

// change words what a piece of advice asks for. A cause that it names by a hash gets its label.
func change(a report.Advice) string {
	switch {
	case a.Kind != report.AllowRule:
		return strings.Replace(a.Change, a.Cause, adviceName(a), 1)
	case a.Change == "":
		return "no rule is given"
	}
	text := "allow " + a.Change
	if len(a.Ask) > 0 {
		text += " and keep asking for " + strings.Join(a.Ask, ", ")
	}
	if a.Where != "" {
		text += " in " + a.Where
	}
	return text
}

// request words a change in sentences that name its cause.
func request(a report.Advice) string {
	switch {
	case a.Change == "":
		return adviceName(a) + ": " + a.Evidence
	case a.Kind == report.AllowRule:
		return sentence(change(a)) + "." + saving(a)
	case strings.Contains(a.Change, a.Cause):
		return change(a)
	}
	return adviceName(a) + ": " + change(a)
}

// saving is a sentence to follow an allow rule, with the time that the refusals or the prompts took.
func saving(a report.Advice) string {
	if policy.Value(a.Seconds, 0) < 1 {
		return ""
	}
	return " That would save up to " + words.Duration(*a.Seconds) + "."
}

// briefRequest is request in at most n characters. It leaves out whole sentences, and never cuts a rule.
func briefRequest(a report.Advice, n int) string {
	a.Label = words.Clip(a.Label, 40)
	text := request(a)
	if len(text) <= n {
		return text
	}
	if len(a.Allow) > 0 {
		return fmt.Sprintf("%s needs %s in %s. `bro-audit advise` has the text.",
			adviceName(a), words.Count(len(a.Allow), "allow rule"), a.Where)
	}
	if end := strings.LastIndex(text[:n], ". "); end > n/3 {
		return text[:end+1]
	}
	return shorten(text, n)
}

// sentence gives one of our own phrases a capital.
func sentence(phrase string) string {
	first, size := utf8.DecodeRuneInString(phrase)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + phrase[size:]
}

// instruction words a change so that it can be understood apart from the report.
func instruction(a report.Advice) (string, error) {
	if len(a.Allow) == 0 {
		return request(a), nil
	}
	var out strings.Builder
	out.WriteString("Merge this into " + a.Where + ":\n")
	err := JSONLine(&out, settingsOf([]report.Advice{a}))
	return strings.TrimSpace(out.String()), err
}

// gotThrough names the call that a piece of advice would have stopped, if there is one.
func (s Style) gotThrough(a report.Advice) string {
	if a.GotThrough == nil {
		return ""
	}
	return s.attempt(a.GotThrough) + dot + s.place(a.GotThrough.File, a.GotThrough.Line)
}

// adviceNotes returns what else to know about the places that the changes go into, each thing once.
func adviceNotes(advice []report.Advice) (notes []string) {
	for _, a := range advice {
		if a.Note != "" && !slices.Contains(notes, a.Note) {
			notes = append(notes, a.Note)
		}
	}
	return notes
}

// worth says what the episodes behind a piece of advice cost or, if there are none, what time it would save.
func worth(a report.Advice) string {
	switch {
	case a.Episodes > 0:
		return words.Count(a.Episodes, "episode") + ", " + spent(a.Cost)
	case policy.Value(a.Seconds, 0) > 0:
		return "saves up to " + words.Duration(*a.Seconds)
	}
	return ""
}

// settings is a part of Claude Code's settings file.
type settings struct {
	Permissions struct {
		Allow []string `json:"allow"`
		Ask   []string `json:"ask,omitempty"`
		Deny  []string `json:"deny,omitempty"`
	} `json:"permissions"`
}

// settingsOf returns the permission rules that some advice adds, each one once.
func settingsOf(advice []report.Advice) (s settings) {
	gather := func(rulesOf func(report.Advice) []string) []string {
		rules := []string{}
		seen := map[string]bool{}
		for _, a := range advice {
			for _, rule := range rulesOf(a) {
				if !seen[rule] {
					seen[rule] = true
					rules = append(rules, rule)
				}
			}
		}
		return rules
	}
	s.Permissions.Allow = gather(func(a report.Advice) []string { return a.Allow })
	s.Permissions.Ask = gather(func(a report.Advice) []string { return a.Ask })
	s.Permissions.Deny = gather(func(a report.Advice) []string { return a.Deny })
	return s
}
