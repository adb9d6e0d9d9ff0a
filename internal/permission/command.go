package permission

import (
	"cmp"
	"slices"
	"strings"

	"bro-audit/internal/shell"
)

// commandPattern is the content of a Bash rule.
type commandPattern struct {
	pieces []string // what stands between its wildcards
	alone  string   // for "X *" and "X:*" it is X, which also matches without arguments
}

func parseCommandPattern(content string) commandPattern {
	if prefix, ok := strings.CutSuffix(content, ":*"); ok {
		prefix = squeeze(prefix)
		return commandPattern{pieces: []string{prefix + " ", ""}, alone: prefix}
	}
	const escapedStar = "\x00"
	hidden := strings.ReplaceAll(content, `\*`, escapedStar)
	if !strings.Contains(hidden, "*") {
		return commandPattern{pieces: []string{content}}
	}
	p := commandPattern{pieces: strings.Split(squeeze(strings.TrimSpace(hidden)), "*")}
	for i, piece := range p.pieces {
		p.pieces[i] = strings.ReplaceAll(piece, escapedStar, "*")
	}
	if alone, ok := strings.CutSuffix(p.pieces[0], " "); ok && len(p.pieces) == 2 && p.pieces[1] == "" {
		p.alone = alone
	}
	return p
}

// squeeze makes one space of each run of blanks.
func squeeze(text string) string {
	text = strings.ReplaceAll(text, "\t", " ")
	for strings.Contains(text, "  ") {
		text = strings.ReplaceAll(text, "  ", " ")
	}
	return text
}

func (p commandPattern) isExact() bool { return len(p.pieces) == 1 }

func (p commandPattern) matches(command string) bool {
	if p.isExact() {
		return command == p.pieces[0]
	}
	return wildcardMatch(p.pieces, command) || p.alone != "" && command == p.alone
}

// commandRule returns the first Bash rule of a list that matches one of a command's spellings, or nil.
func (q question) commandRule(list Outcome, spellings []string, onlyExact bool) *Entry {
	for _, typed := range spellings {
		squeezed := squeeze(typed)
		e := q.find(list, func(e *Entry) bool {
			if e.Tool != "Bash" || e.Content == "" {
				return false
			}
			if e.command.isExact() {
				return e.command.matches(typed)
			}
			return !onlyExact && e.command.matches(squeezed) && !q.isSetAside(e)
		})
		if e != nil {
			return e
		}
	}
	return nil
}

// stoppingRule returns the first Bash rule of the deny or the ask list that matches the command, or nil.
func (q question) stoppingRule(list Outcome) *Entry {
	return cmp.Or(q.commandRule(list, q.call.whole(), true), q.commandRule(list, q.call.spellings(), false))
}

// hideFiles are the forms in which the CLI does not look for files, so that no deny rule for a path hits.
var hideFiles = []shell.Form{
	shell.Substitution, shell.Variable, shell.Expansion, shell.Group, shell.EscapedBlank, shell.OpenHeredoc, shell.OtherSyntax,
}

// command decides for a tool that runs a shell command.
func (q question) command() Decision {
	typed := q.call.typed
	if e := q.stoppingRule(Deny); e != nil {
		return byRule(e)
	}
	if typed.Exceeded != "" {
		return because(Unknown, Unmodeled, "the command is past a limit: "+string(typed.Exceeded))
	}
	files := q.files()
	if files.Outcome == Deny && !slices.Contains(hideFiles, typed.Form) {
		return files
	}
	if e := q.stoppingRule(Ask); e != nil {
		return byRule(e)
	}
	if files.Reason == Protected && (typed.Form == "" || q.site.isVital(files.Subject)) {
		return files
	}
	exact := q.commandRule(Allow, q.call.whole(), true)
	if form := q.hidingForm(); form != "" {
		if exact != nil && typed.Form != shell.Subshell && typed.Form != shell.Background {
			return byRule(exact)
		}
		return because(Ask, Form, form)
	}
	parts := q.parts()
	if exact != nil && !typed.Piped && parts.Outcome != Allow {
		parts = byRule(exact)
	}
	if files.Outcome != Allow {
		files.Lacking = parts.Lacking
		return files
	}
	return both(parts, files)
}

// hidingForm returns what keeps the CLI from telling which commands will run, or "".
func (q question) hidingForm() string {
	for _, p := range q.call.Parts {
		if slices.Contains(cli().Evaluators, p.words[0].Value) {
			return "the command " + p.words[0].Value
		}
	}
	return string(q.call.typed.Form)
}

// parts decides whether each part of the command may run, whatever files it names.
func (q question) parts() Decision {
	all := because(Allow, Harmless, "")
	var lacking []Part
	for i, p := range q.call.Parts {
		d := q.part(p)
		// A part that holds a substitution only reads if the command inside it does too.
		substitutes := slices.ContainsFunc(p.words, func(w shell.TypedWord) bool { return w.Runs })
		if d.Reason == Harmless && substitutes && i+1 < len(q.call.Parts) && q.part(q.call.Parts[i+1]).Reason != Harmless {
			d = because(Ask, Form, string(shell.Substitution))
		}
		if d.Reason == NoRule {
			lacking = append(lacking, p)
		}
		all = both(all, d)
	}
	all.Lacking = lacking
	return all
}

func (q question) part(p Part) Decision {
	spellings := p.allowed
	// What xargs feeds to a program cannot be checked, so a rule for one that changes files does not reach it.
	inner, isFed := strings.CutPrefix(p.Text, "xargs ")
	if isFed && len(p.words) > 1 && !cli().Programs[p.words[1].Value].Accepted && !changesFiles(p.words[1:]) {
		spellings = append(slices.Clip(spellings), inner)
	}
	// A wildcard is not trusted with a program that runs others, or whose path climbs.
	onlyExact := cli().Programs[p.words[0].Value].needsExactRule(p.words) || strings.Contains(p.words[0].Value, "/../")
	if e := q.commandRule(Allow, spellings, onlyExact); e != nil {
		return byRule(e)
	}
	switch {
	case p.hasSetting:
	case isReadOnly(past(p.typed.Words, keepsReadOnly)):
		return because(Allow, Harmless, "")
	case q.acceptsEdits() && isAccepted(p.words):
		return because(Allow, ByMode, string(q.mode))
	}
	return because(Ask, NoRule, p.Text)
}

// both joins the decisions about two things that a call needs. Of two equals, the first stands.
func both(a, b Decision) Decision {
	if weight(b) > weight(a) {
		a, b = b, a
	}
	for _, e := range b.Rules {
		if a.Outcome == Allow && !slices.Contains(a.Rules, e) {
			a.Rules = append(a.Rules, e)
		}
	}
	return a
}

// weight orders decisions by which of them explains a call best.
func weight(d Decision) int {
	if d.Outcome == Allow {
		return slices.Index([]Reason{Harmless, ByMode, ByRule}, d.Reason)
	}
	return 3 + slices.Index([]Reason{NoRule, Outside, Form, Protected, ByRule}, d.Reason)
}
