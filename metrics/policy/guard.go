package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/metrics/internal/refusal"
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

	regex  []pattern
	isHost bool // it is a person's refusal where nobody is there
}

// DenialPattern describes the structured refusal fields of newer CLIs.
type DenialPattern struct {
	Kind      List `toml:"kind,omitempty"`
	Decision  List `toml:"decision,omitempty"`
	Source    List `toml:"source,omitempty"`
	Reason    List `toml:"reason,omitempty"`
	RefusedBy List `toml:"refused_by,omitempty"`
	Listed    bool `toml:"listed,omitempty"`
	ByHook    bool `toml:"by_hook,omitempty"`
}

// ActsAs returns the kind by which the guard's blocks are judged. An SDK host's refusal counts as a deny rule's.
func (g *Guard) ActsAs() Kind {
	if g.isHost {
		return PermissionRule
	}
	return g.Kind
}

// Refuses reports whether g, which may be nil, makes an error a block.
func (g *Guard) Refuses() bool { return g != nil && g.Kind != None }

// IsAnyOf reports whether names has g's name or its kind.
func (g *Guard) IsAnyOf(names []string) bool {
	return slices.Contains(names, g.Name) || slices.Contains(names, string(g.Kind))
}

// Classify returns the first guard that claims r, or nil. Its Kind may be None.
func (p *Policy) Classify(r *refusal.Refusal) *Guard {
	for i := range p.Guards {
		if g := &p.Guards[i]; g.claims(r) {
			return g
		}
	}
	return nil
}

func (g *Guard) claims(r *refusal.Refusal) bool {
	if !g.Tool.allows(r.Tool) {
		return false
	}
	if d := g.Denial; d != nil {
		fits := d.Kind.allows(r.Denial.Kind) && d.Decision.allows(r.Denial.Decision) && d.Source.allows(r.Denial.Source) &&
			d.Reason.allows(r.Denial.Reason) && d.RefusedBy.allows(r.Denial.RefusedBy)
		if !fits || d.Listed && !r.Listed || d.ByHook && !r.ByHook {
			return false
		}
	}
	for name, values := range g.JSON {
		value, ok := r.Fields[name]
		if rest, isOwn := strings.CutPrefix(value, call.BareTool(r.Tool)); isOwn && r.Tool != "" && values.Has("{tool}"+rest) {
			continue
		}
		if !ok || r.Words != r.Text || !values.Has(value) {
			return false
		}
	}
	fits := len(g.Starts)+len(g.regex) == 0 || g.fits(r.Text) || g.Kind == Hook && r.Words != r.Text && g.fits(r.Words)
	return fits && CompareVersions(r.Version, g.MinCLI) >= 0
}

func (g *Guard) fits(text string) bool {
	return slices.ContainsFunc(g.Starts, func(start string) bool { return strings.HasPrefix(text, start) }) ||
		slices.ContainsFunc(g.regex, func(p pattern) bool { return p.matches(text) })
}

// Evidence says why g claims r, without quoting r's text.
func (g *Guard) Evidence(r *refusal.Refusal) string {
	switch d := r.Denial; {
	case len(g.JSON) > 0:
		return "json: the result starts with an object that fits guard " + g.Name
	case len(g.Starts)+len(g.Regex) > 0:
		return "pattern: the result starts with a text of guard " + g.Name
	case g.Denial != nil && g.Denial.ByHook:
		return "field: a record beside it says that a hook refused the call"
	case g.Denial != nil && g.Denial.Listed:
		return "field: the call is in permission_denials"
	case g.Denial != nil:
		fields := strings.Join([]string{d.Kind, d.Decision, d.Source, cmp.Or(d.Reason, d.RefusedBy)}, " ")
		return "field: " + strings.Join(strings.Fields(fields), ", ")
	}
	return "bare words: an error of " + r.Tool + " that is no ordinary failure"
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
