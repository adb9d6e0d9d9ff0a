package advice

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"bro-audit/internal/permission"
)

// maxExact is how many rules for single commands or files are worth giving for one cause.
const maxExact = 5

// checker finds the allow rules that are safe and that work. Why the calls should run is for its caller to say.
type checker struct {
	refused refusals
	// The settings can take a rule away, and never change one. So a command that reads none gives the same rules.
	settings permission.Settings
}

// grant is the rules for the prompts of one cause.
type grant struct {
	rules     []rule              // sorted, and each once
	needed    map[prompt][]rule   // by each prompt that gets rules
	obstacles map[prompt]obstacle // of the prompts that get none
	allowedBy *permission.Entry   // a rule of today's settings that allows one of the others already, or nil
}

// rule is an allow rule.
type rule struct {
	permission.Rule
	public bool              // it holds no operand and no address
	wide   bool              // it has a wildcard
	ask    []permission.Rule // the rules that keep its wildcard from covering the options that force something
}

// candidate is a prompt on its way to its rules.
type candidate struct {
	prompt
	parsed   *permission.Call
	needs    []need
	granted  []permission.Rule
	rules    []rule // one for each need
	obstacle obstacle
}

// grant returns the rules for some prompts, which are counted by how often each came up.
func (k checker) grant(prompts map[prompt]int) grant {
	candidates := make([]*candidate, 0, len(prompts))
	for p := range prompts {
		candidates = append(candidates, k.candidate(p))
	}
	wildcards := k.wildcards(viable(candidates))
	for _, c := range viable(candidates) {
		c.rules, c.obstacle = rulesFor(c.needs, wildcards)
	}
	dropVaried(viable(candidates), prompts)

	g := grant{needed: map[prompt][]rule{}, obstacles: map[prompt]obstacle{}}
	rules := map[permission.Rule]rule{}
	for _, c := range viable(candidates) {
		c.obstacle = k.try(c, c.rules)
	}
	for _, c := range candidates {
		if c.obstacle == outsideFolder && c.namesGuarded() { // That obstacle's words would have the folder opened.
			c.obstacle = opensCredentials
		}
		if c.obstacle != "" {
			g.obstacles[c.prompt] = c.obstacle
			continue
		}
		g.needed[c.prompt] = c.rules
		for _, r := range c.rules {
			rules[r.Rule] = r
		}
		g.allowedBy = earlier(g.allowedBy, k.allowing(c))
	}
	g.rules = slices.SortedFunc(maps.Values(rules), func(a, b rule) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Content, b.Content))
	})
	return g
}

// viable returns the candidates that have met no obstacle yet.
func viable(candidates []*candidate) []*candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.obstacle != "" })
}

// candidate works out what a prompt needs, and whether that can be allowed safely.
func (k checker) candidate(p prompt) *candidate {
	c := &candidate{prompt: p, obstacle: p.recorded}
	if c.obstacle != "" {
		return c
	}
	c.parsed = permission.Of(&c.call)
	c.parsed.Project = p.root()
	c.needs, c.granted = p.needs(c.parsed)
	if len(c.needs) == 0 {
		c.obstacle = cmp.Or(k.try(c, nil), unexplained)
	}
	for _, n := range c.needs {
		c.obstacle = cmp.Or(c.obstacle, n.obstacle)
		if c.obstacle == "" && k.refused.meets(n) {
			c.obstacle = refusedElsewhere
		}
	}
	return c
}

// group tells apart the needs that one wildcard could cover. It is zero for a need that takes none.
type group struct{ family, tool, root, top string }

func (n need) group() group {
	if n.top != "" {
		return group{tool: n.exact.Tool, root: n.root, top: n.top}
	}
	return group{family: n.family.String()}
}

// wildcards returns the rule for each group that exact rules would serve badly, and that has nothing refused in it.
func (k checker) wildcards(candidates []*candidate) map[group]rule {
	groups := map[group][]need{}
	for _, c := range candidates {
		for _, n := range c.needs {
			groups[n.group()] = append(groups[n.group()], n)
		}
	}
	delete(groups, group{})

	wildcards := map[group]rule{}
	for key, needs := range groups {
		first := needs[0]
		wantsWildcard := slices.ContainsFunc(needs, func(n need) bool { return n.exact != first.exact || n.exact.Tool == "" || n.varies })
		switch {
		case !wantsWildcard:
		case first.family.isNarrow() && !k.refused.meetsFamily(first.family):
			wildcards[key] = familyRule(first.family)
		case first.top != "" && !k.refused.meetsFolder(folderOf(needs)):
			folder := strings.TrimPrefix(folderOf(needs), first.root+"/")
			wildcards[key] = rule{Rule: permission.Rule{Tool: key.tool, Content: literalBrackets.Replace(folder) + "/**"}, public: true, wide: true}
		}
	}
	return wildcards
}

func familyRule(f family) rule {
	r := rule{Rule: permission.Rule{Tool: "Bash", Content: f.String() + ":*"}, public: true, wide: true}
	for _, option := range f.except {
		r.ask = append(r.ask, permission.Rule{Tool: "Bash", Content: f.String() + "* " + option + "*"})
	}
	return r
}

// folderOf returns the deepest folder that holds the files of some needs.
func folderOf(needs []need) string {
	folder := path.Dir(needs[0].file)
	for _, n := range needs {
		folder = commonFolder(folder, n.file)
	}
	return folder
}

// rulesFor returns a rule for each need, or why one of them has none.
func rulesFor(needs []need, wildcards map[group]rule) (rules []rule, _ obstacle) {
	for _, n := range needs {
		wildcard, ok := wildcards[n.group()]
		switch {
		case ok:
			rules = append(rules, wildcard)
		case n.exact.Tool != "":
			rules = append(rules, rule{Rule: n.exact, public: n.public})
		case n.family.isNarrow():
			return nil, wouldCoverOther
		default:
			return nil, notNarrow
		}
	}
	return rules, ""
}

// dropVaried bounds the number of exact rules. Where there are too many, only those stay that were needed most, and more than once.
func dropVaried(candidates []*candidate, counts map[prompt]int) {
	uses := map[string]int{}
	for _, c := range candidates {
		for _, r := range c.rules {
			if !r.wide {
				uses[r.String()] += counts[c.prompt]
			}
		}
	}
	if len(uses) <= maxExact {
		return
	}
	ranked := slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(uses[b]-uses[a], cmp.Compare(a, b)) })
	isRare := func(r rule) bool {
		return !r.wide && (uses[r.String()] < 2 || !slices.Contains(ranked[:maxExact], r.String()))
	}
	for _, c := range candidates {
		if slices.ContainsFunc(c.rules, isRare) {
			c.obstacle = tooVaried
		}
	}
}

// try returns what would still keep a candidate's call from running with some rules added, or "".
// The call must be allowed by those rules alone, and today's settings must not stop it.
func (k checker) try(c *candidate, rules []rule) obstacle {
	alone := withRules(permission.Settings{}, c.granted, rules).Decide(c.parsed, c.mode())
	if alone.Outcome == permission.Ask && alone.Reason == permission.ByRule { // It is one that came with a wildcard.
		return looksForced
	}
	today := withRules(k.settings, c.granted, rules).Decide(c.parsed, c.mode())
	return cmp.Or(obstacleIn(alone), obstacleIn(today))
}

func withRules(s permission.Settings, granted []permission.Rule, rules []rule) permission.Settings {
	for _, r := range granted {
		s = s.With(permission.Allow, r, permission.Local)
	}
	for _, r := range rules {
		s = s.With(permission.Allow, r.Rule, permission.Local)
		for _, ask := range r.ask {
			s = s.With(permission.Ask, ask, permission.Local)
		}
	}
	return s
}

// allowing returns a rule of today's settings if they allow a candidate's call as they are, or nil.
func (k checker) allowing(c *candidate) *permission.Entry {
	d := k.settings.Decide(c.parsed, c.mode())
	if d.Outcome != permission.Allow {
		return nil
	}
	return d.Rule()
}

// earlier picks between two rules, either of which may be nil, in a way that does not depend on their order.
func earlier(a, b *permission.Entry) *permission.Entry {
	if a == nil || b != nil && b.Scope < a.Scope {
		return b
	}
	return a
}
