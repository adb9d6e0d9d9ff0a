// Package refusal reads the CLI's wording of a refused call. An error's text and fields go in,
// and one Refusal comes out. No other package looks at that wording, but for the guards' patterns.
package refusal

import (
	"cmp"
	"regexp"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/lazy"
)

// Refusal is what an error result says. Whether it is a block is for a policy to say.
type Refusal struct {
	Tool    string
	Version string // of the CLI
	Denial  facts.Denial
	ByHook  bool // a record beside it says that a hook refused the call
	Listed  bool // a stream said that the call was denied

	Text        string            // all that was kept of it
	Words       string            // the guard's own, without what the CLI put before them
	Fields      map[string]string // of the JSON object that Words starts with
	HookCommand string            // of the hook that refused, where the text gives it

	NextAction, Doc string // the directions of a plugin

	Category          string // the classifier's, in snake case
	Reason            string // the classifier's, which often quotes the part that it minds
	NamedParts        string // the parts of a compound command that need approval
	Denied            string // the command that a deny rule refused, up to the part that it minds
	Redirection       string // the file that needs approval because output goes into it
	LacksRule         bool   // the CLI minds the command or its paths, and not its form
	ByMode            bool   // the permission mode refuses whatever would have been asked
	PermissionRequest bool   // a hook on that event refused
}

var (
	dontAsk     = lazy.Regexp(`^Permission to use \S+ has been (auto-)?denied[^.]*(don't ask|dontAsk) mode`)
	namedParts  = lazy.Regexp(`(?s)The following parts? requires? approval: (.*)`)
	denied      = lazy.Regexp(`(?s)^Permission to use Bash with command (.*) has been denied`)
	redirection = lazy.Regexp(`^Output redirection to '([^']+)'`)
	lacksRule   = lazy.Regexp(`^(This command requires approval|This Bash command contains multiple|` +
		`Claude requested permissions to use|Permission to use |\w+ in '.*' (was blocked|needs approval))`)
	reason    = lazy.Regexp(`(?s)^Permission for this action .*?Reason: (.*?)(\. If you have other tasks|$)`)
	bracketed = lazy.Regexp(`Reason: \[([A-Za-z][A-Za-z /&-]{1,46})\]`)
	notInName = lazy.Regexp(`[^a-z]+`)
)

// Parse reads one copy of an error.
func Parse(e *facts.Failure) *Refusal {
	text := strings.TrimLeft(e.Text, " \t\r\n")
	r := &Refusal{Tool: e.Tool, Version: e.Version, Denial: e.Denial, Listed: e.Listed, ByHook: e.ByHook, Text: text, Words: text}
	if strings.HasPrefix(text, "Exit code") { // the rest is a command's output
		return r
	}
	r.HookCommand, r.Words = splitHook(text)
	r.HookCommand = cmp.Or(r.HookCommand, e.HookCommand)
	if strings.HasPrefix(r.Words, "{") {
		r.Fields = fieldsOf(r.Words)
	}
	r.NextAction, r.Doc = directions(text)
	r.Category = snakeCase(cmp.Or(e.Denial.Category, group(bracketed(), text)))
	r.Reason = group(reason(), text)
	r.NamedParts = group(namedParts(), text)
	r.Denied = group(denied(), text)
	r.Redirection = group(redirection(), text)
	r.LacksRule = lacksRule().MatchString(text)
	r.ByMode = strings.HasPrefix(e.Denial.Reason, "mode") || dontAsk().MatchString(text)
	r.PermissionRequest = strings.Contains(e.Denial.Reason, "PermissionRequest") ||
		strings.HasPrefix(text, "Permission denied by PermissionRequest")
	return r
}

// group returns what the first group of re matches in text, or "".
func group(re *regexp.Regexp, text string) string {
	if m := re.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

func snakeCase(name string) string {
	const longest = 48
	name = strings.ToLower(name[:min(len(name), longest)])
	return strings.Trim(notInName().ReplaceAllString(name, "_"), "_")
}

// splitHook splits a hook's refusal into its command, where the CLI gives that, and
// its own words. Any other text is all reason.
func splitHook(text string) (command, reason string) {
	if !strings.HasPrefix(text, "PreToolUse:") {
		return "", text
	}
	lead, rest, found := strings.Cut(text, " error: ")
	if !found || strings.Count(lead, " ") > 2 {
		return "", text
	}
	if !strings.HasPrefix(rest, "[") {
		return "", rest
	}
	depth := 0 // the command can have brackets of its own
	for i, c := range []byte(rest) {
		switch c {
		case '[':
			depth++
		case ']':
			depth--
			if depth <= 0 && strings.HasPrefix(rest[i:], "]: ") {
				return rest[1:i], rest[i+3:]
			}
		}
	}
	command, reason, found = strings.Cut(rest[1:], "]: ")
	if found || depth > 0 { // or else the text was cut inside it
		return command, reason
	}
	return "", rest
}
