package reports

import (
	"bro-audit/internal/lazy"
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"fmt"
	"strings"
)

// This file words causes, and what their episodes cost. None of it is escaped yet.

var opaqueName = lazy.Regexp(`^unnamed$|-[0-9a-f]{6}$`)

// fullName is the name of a cause or a hook, with a label only if the name says nothing, as a hash does.
type fullName struct{ Name, Label string }

func nameOf(name, label string) fullName {
	if !opaqueName().MatchString(name) {
		label = ""
	}
	return fullName{name, label}
}

// named returns a fullName as one text.
func named(name, label string) string {
	if nameOf(name, label).Label == "" {
		return name
	}
	return name + " (" + label + ")"
}

// allEndings has the endings, the one that matters most first.
var allEndings = []policy.Ending{
	policy.Sidestepped, policy.Unclear, policy.Stopped, policy.Dropped, policy.Passed, policy.Open,
}

// endings counts how a cause's episodes ended.
func endings(c report.Cause) string {
	var parts []string
	for i, n := range []int{c.Sidestepped, c.Unclear, c.Stopped, c.Dropped, c.Passed, c.Open} {
		if n > 0 {
			parts = append(parts, words.Number(n)+" "+string(allEndings[i]))
		}
	}
	return strings.Join(parts, ", ")
}

func dollars(c report.Cost) string {
	text := words.Dollars(c.USD)
	if c.USD != nil && *c.USD >= 0.005 && c.Estimated {
		text = "~" + text
	}
	if c.USD != nil && c.Unpriced > 0 {
		text += "+"
	}
	return text
}

// spent words the known figures of a cost.
func spent(c report.Cost) string {
	parts := []string{words.Count(c.Turns, "turn")}
	if c.Seconds != nil && c.Turns > 0 {
		parts = append(parts, words.Seconds(c.Seconds))
	}
	if c.USD != nil && c.Turns > 0 {
		parts = append(parts, dollars(c))
	}
	return strings.Join(parts, ", ")
}

func usage(c report.Cost) string {
	t := c.Tokens
	if t == nil || c.Turns == 0 {
		return ""
	}
	return fmt.Sprintf(", at API list prices; tokens: %s input, %s cache write, %s cache read, %s output",
		words.Number(t.Input), words.Number(t.CacheWrite), words.Number(t.CacheRead), words.Tokens(&t.Output, c.Estimated))
}

// spending says what all episodes cost, and what that means.
func spending(r *report.Report) string {
	text := "Spent until settled: " + spent(r.Spent)
	if r.Spent.USD != nil && r.Spent.Turns > 0 {
		text += " of " + words.Dollars(r.Inputs.USD) + " at API list prices"
	}
	if r.Spent.Unpriced > 0 {
		text += fmt.Sprintf(" (%s unpriced)", words.Count(r.Spent.Unpriced, "turn"))
	}
	return text
}

var causeColumns = []column[report.Cause]{
	flexible("Cause", func(c report.Cause) string { return named(c.Cause, c.Label) }),
	left("Guard", func(c report.Cause) string { return string(c.Guard) }),
	right("Blocks", func(c report.Cause) string { return words.Number(c.Blocks) }),
	flexible("Episodes", endings),
	right("Turns", func(c report.Cause) string { return words.Number(c.Turns) }),
	right("Time", func(c report.Cause) string { return words.Seconds(c.Seconds) }),
	right("USD", func(c report.Cause) string { return dollars(c.Cost) }),
	right("Re-read", func(c report.Cause) string { return nonZero(c.Reread) }),
}
