package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
)

// Guard recognises the errors of one guard. All that it gives must hold, except
// that Starts and Regex are alternatives.
type Guard struct {
	Name    string          `toml:"name"`
	Kind    Kind            `toml:"kind"`
	Tool    List            `toml:"tool,omitempty"`
	Starts  List            `toml:"starts,omitempty,multiline"`
	Regex   List            `toml:"regex,omitempty,multiline"`
	JSON    map[string]List `toml:"json,omitempty,inline"`
	Denial  *DenialPattern  `toml:"denial,inline"`
	MinCLI  string          `toml:"min_cli,omitempty"`
	Cause   string          `toml:"cause,omitempty"`    // of its blocks, unless they name a hook's script
	OwnRole string          `toml:"own_role,omitempty"` // of the main thread, in the input "agent"

	regex []pattern
}

// DenialPattern describes the structured refusal fields of newer CLIs.
type DenialPattern struct {
	Kind      List `toml:"kind,omitempty"`
	Decision  List `toml:"decision,omitempty"`
	Source    List `toml:"source,omitempty"`
	Reason    List `toml:"reason,omitempty"`
	RefusedBy List `toml:"refused_by,omitempty"`
	Listed    bool `toml:"listed,omitempty"`
}

// IsAnyOf reports whether names has g's name or its kind.
func (g *Guard) IsAnyOf(names []string) bool {
	return slices.Contains(names, g.Name) || slices.Contains(names, string(g.Kind))
}

// Refusal is an error result, which may turn out to be one.
type Refusal struct {
	Tool    string
	Version string
	Text    string
	Denial  facts.Denial
	Listed  bool
}

// Classify returns the first guard that claims r, or nil. Its Kind may be None.
func (p *Policy) Classify(r Refusal) *Guard {
	var fields map[string]string
	if r.Text = strings.TrimLeft(r.Text, " \t\r\n"); strings.HasPrefix(r.Text, "{") {
		fields = Fields(r.Text)
	}
	_, reason := HookWords(r.Text)
	for i := range p.Guards {
		if g := &p.Guards[i]; g.claims(&r, fields, reason) {
			return g
		}
	}
	return nil
}

func (g *Guard) claims(r *Refusal, fields map[string]string, reason string) bool {
	if !g.Tool.allows(r.Tool) {
		return false
	}
	if d := g.Denial; d != nil {
		if fits := d.Kind.allows(r.Denial.Kind) && d.Decision.allows(r.Denial.Decision) && d.Source.allows(r.Denial.Source) &&
			d.Reason.allows(r.Denial.Reason) && d.RefusedBy.allows(r.Denial.RefusedBy); !fits || d.Listed && !r.Listed {
			return false
		}
	}
	for name, values := range g.JSON {
		if value, ok := fields[name]; !ok || !values.matches(value) {
			return false
		}
	}
	fits := len(g.Starts)+len(g.regex) == 0 || g.fits(r.Text) || g.Kind == Hook && reason != r.Text && g.fits(reason)
	return fits && CompareVersions(r.Version, g.MinCLI) >= 0
}

func (g *Guard) fits(text string) bool {
	return slices.ContainsFunc(g.Starts, func(start string) bool { return strings.HasPrefix(text, start) }) ||
		slices.ContainsFunc(g.regex, func(p pattern) bool { return p.matches(text) })
}

// HookWords splits a hook's refusal into its command, where the CLI gives that, and
// its own words. Any other text is all reason.
func HookWords(text string) (command, reason string) {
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
			if depth--; depth <= 0 && strings.HasPrefix(rest[i:], "]: ") {
				return rest[1:i], rest[i+3:]
			}
		}
	}
	if command, reason, found = strings.Cut(rest[1:], "]: "); found || depth > 0 { // or else the text was cut inside it
		return command, reason
	}
	return "", rest
}

// Evidence says why g claims r, without quoting r's text.
func (g *Guard) Evidence(r Refusal) string {
	switch d := r.Denial; {
	case len(g.JSON) > 0:
		return "json: the result starts with an object that fits guard " + g.Name
	case len(g.Starts)+len(g.Regex) > 0:
		return "pattern: the result starts with a text of guard " + g.Name
	case g.Denial != nil && g.Denial.Listed:
		return "field: the call is in permission_denials"
	case g.Denial != nil:
		return "field: " + strings.Join(strings.Fields(strings.Join([]string{d.Kind, d.Decision, d.Source, cmp.Or(d.Reason, d.RefusedBy)}, " ")), ", ")
	}
	return "bare words: an error of " + r.Tool + " that is no ordinary failure"
}

// Fields returns the scalar members of the JSON object that text starts with,
// those of nested objects as "outer.inner". Prose may follow the object, and
// its end may be cut off.
func Fields(text string) map[string]string {
	const maxNesting = 16
	fields, s := map[string]string{}, jsonscan.New([]byte(text))
	var read func(name string)
	read = func(name string) {
		switch first := s.Peek(); {
		case strings.Count(name, ".")+strings.Count(name, "[") > maxNesting:
		case first == '{':
			for key := range s.Members() {
				read(strings.TrimPrefix(name+"."+key, "."))
			}
		case first == '[':
			for range s.Items() {
				read(name + "[]")
			}
		default:
			if value := s.Raw(); !value.IsNull() {
				fields[name] = value.Scalar()
			}
		}
	}
	read("")
	return fields
}

// CompareVersions orders dotted versions by their numbers. An unknown one, "", is below every other.
func CompareVersions(a, b string) int {
	numbers := func(v string) (out []int) {
		for field := range strings.SplitSeq(v, ".") {
			n, _ := strconv.Atoi(field)
			out = append(out, n)
		}
		return out
	}
	if a == "" || b == "" {
		return cmp.Compare(a, b)
	}
	return slices.Compare(numbers(a), numbers(b))
}
