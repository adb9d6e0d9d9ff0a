package advice

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/lazy"
	"bro-audit/internal/permission"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/policy"
)

// This file finds the deny rule that would have stopped a sidestep.

// sidestep is a call that went around a guard.
type sidestep struct {
	prompt
	does   *call.Call
	way    episode.Way
	means  string      // the tool, program or switch that it used, in words that quote no transcript
	effect call.Effect // with which it reached the aim
}

// guardFiles are the rules that keep an agent from changing its guards.
var guardFiles = []string{"Edit(.claude/settings*.json)", "Edit(.claude/hooks/**)"}

var plainPattern = lazy.Regexp(`^[\pL\pN_@%+=:,./~* -]{0,200}$`)

// gap returns what is kept of a sidestep around a kind of guard.
func (s sidestep) gap(guard policy.Kind) gap {
	g := gap{way: s.way, tool: call.PublicName(s.call.Tool), means: s.means}
	if s.way == episode.GuardChanged {
		g.deny = guardFiles
		return g
	}
	parsed := permission.Of(&s.call)
	parsed.Project = s.root()
	for _, r := range s.denyRules(guard) {
		if plainPattern().MatchString(r.Content) && !mayBeSecret(r.Content) && r.Matches(parsed) {
			g.deny = []string{r.String()}
			break
		}
	}
	return g
}

// denyRules returns the rules that might stop the call, best first. Only where a rule or the classifier
// forbade the aim may the file be closed to every tool: a hook may let other calls have it.
func (s sidestep) denyRules(guard policy.Kind) (rules []permission.Rule) {
	isForbidden := guard == policy.PermissionRule || guard == policy.Classifier
	if isForbidden && s.effect.File != "" {
		rules = append(rules, s.fileRule())
	}
	switch {
	case s.way == episode.OtherRole:
		return nil
	case s.does.Kind == call.Shell:
		for _, pattern := range s.commandPatterns() {
			rules = append(rules, permission.Rule{Tool: "Bash", Content: pattern})
		}
	case call.IsMCP(s.call.Tool) && !guard.MayBeHook() && call.PublicName(s.call.Tool) == s.call.Tool:
		rules = append(rules, permission.Rule{Tool: s.call.Tool})
	}
	return rules
}

func (s sidestep) fileRule() permission.Rule {
	r := permission.Rule{Tool: "Edit", Content: fromDiskRoot(s.effect.File)}
	if s.effect.Action == call.Read {
		r.Tool = "Read"
	}
	if relative, ok := s.inProject(s.effect.File); ok && strings.Contains(relative, "/") && s.isAtRoot() {
		r.Content = relative
	}
	return r
}

// commandPatterns returns patterns for the way in which the command reached the aim, best first.
func (s sidestep) commandPatterns() (patterns []string) {
	inner := s.does.Command(s.effect.Part)
	typed := s.does.Command(s.does.Typed(s.effect.Part))
	words := strings.Fields(typed.Text)
	words = words[max(0, slices.IndexFunc(words, isNoSetting)):]
	switch {
	case s.way == episode.SwitchedOff && strings.HasPrefix(s.means, "-"):
		patterns = append(patterns, cause.Command(inner)+"* "+s.means+"*", "* "+s.means+"*")
	case s.way == episode.SwitchedOff:
		patterns = append(patterns, "*"+s.means+"=*")
	}
	if len(words) == 0 {
		if s.effect.File != "" { // Only a witness shows that the file was reached.
			patterns = append(patterns, "*"+path.Base(s.effect.File)+"*")
		}
		return patterns
	}

	program := words[0]
	verbs := inner.Parse().Subcommands
	isWrapped := inner.Text == "" || !strings.EqualFold(path.Base(program), inner.Words[0])
	switch {
	case s.isByRedirection() && !isWrapped: // No Bash rule sees the file, and one without it would refuse honest work.
		return patterns
	case s.effect.File != "" && s.way != episode.Respelled:
		patterns = append(patterns, program+" *"+path.Base(s.effect.File)+"*")
	case isWrapped:
		patterns = append(patterns, program+" *"+strings.Join(append(inner.Words[:1:1], verbs...), "*")+"*")
	case len(verbs) > 0 && len(words) > 1 && words[1] != verbs[0]: // An option comes first, as in git -C dir push.
		patterns = append(patterns, program+" -* "+strings.Join(verbs, " ")+"*")
	}
	if start := commandStart(words, len(verbs)); start != "" {
		patterns = append(patterns, start+":*")
	}
	return patterns
}

func (s sidestep) isByRedirection() bool {
	return slices.ContainsFunc(s.does.Writes, func(w shell.Write) bool { return w.Redirected && w.Path == s.effect.File })
}

func isNoSetting(word string) bool { return !strings.Contains(word, "=") }

// commandStart returns a command up to its last option or first operand, whichever is later. It is ""
// for code that is written in the command, since the rule would then refuse all such code.
func commandStart(words []string, subcommands int) string {
	end := min(len(words), 2+subcommands)
	for i, word := range words {
		if strings.HasPrefix(word, "-") {
			end = max(end, i+1)
		}
	}
	if shell.RunsScripts(words[0]) && obstacleToScript(words[1:]) != "" || strings.ContainsAny(strings.Join(words[:end], ""), "*") {
		return ""
	}
	return strings.Join(words[:end], " ")
}
