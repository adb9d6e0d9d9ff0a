package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// MaxWindow is the most turns that a window can have.
const MaxWindow = 1000

// checker validates one entry of a policy, and compiles its patterns.
type checker struct {
	policy *Policy
	source *source
	entry  string // such as "rule.2."
	errs   []error
}

// check validates p, the result of laying s over its presets. Presets are sound,
// so each mistake is in an entry that s names.
func (s *source) check(p *Policy) error {
	c := &checker{policy: p, source: s}
	c.between("window", p.Window, 1, MaxWindow)
	c.between("min_blocks", p.MinBlocks, 0, 1<<30)
	checkEach(c, "guard", p.Guards, s.Guards, func(g *Guard) string { return g.Name }, c.guard)
	checkEach(c, "set", p.Sets, s.Sets, func(s *Set) string { return s.Name }, c.set)
	checkEach(c, "route", p.Routes, s.Routes, func(r *Route) string { return r.Name }, c.route)
	checkEach(c, "protect", p.Protects, s.Protects, func(p *Protect) string { return p.Name }, c.protect)
	checkEach(c, "rule", p.Rules, s.Rules, func(r *Rule) string { return r.Name }, c.rule)
	for i, w := range s.Waivers {
		c.entry = fmt.Sprintf("waiver.%d.", i)
		c.need(w.Block != "", "block", "a waiver needs block, the id that the report shows")
		c.need(strings.TrimSpace(w.Reason) != "", "reason", "a waiver needs a reason")
	}
	return errors.Join(c.errs...)
}

var validName = regexp.MustCompile(`^[\w.-]+$`)

func checkEach[T any](c *checker, table string, merged, own []T, name func(*T) string, check func(*T)) {
	places := map[string]string{}
	for i := range own {
		c.entry = fmt.Sprintf("%s.%d.", table, i)
		n := name(&own[i])
		c.need(validName.MatchString(n), "name", "a %s needs a name of letters, digits, - and _, not %q", table, n)
		c.need(places[n] == "", "name", "there are two of %s %q", table, n)
		places[n] = c.entry
	}
	for i := range merged {
		c.entry = places[name(&merged[i])]
		check(&merged[i])
	}
}

func (c *checker) fail(key string, err error) {
	c.errs = append(c.errs, c.source.mistake(c.entry+key, err))
}

func (c *checker) need(ok bool, key, format string, args ...any) {
	if !ok {
		c.fail(key, fmt.Errorf(format, args...))
	}
}

func (c *checker) between(key string, n *int, low, high int) {
	if n != nil {
		c.need(low <= *n && *n <= high, key, "%s is %d; accepted: %d to %d", key, *n, low, high)
	}
}

func among[T ~string](c *checker, key, what string, accepted []T, values ...T) {
	for _, value := range values {
		if !slices.Contains(accepted, value) {
			c.fail(key, notAmong(what, value, accepted))
		}
	}
}

func (c *checker) compile(key, prefix string, patterns List) (compiled []pattern) {
	for _, expr := range patterns {
		re, err := compilePattern(expr) // alone first, so that a stray ) cannot undo the anchor
		if err == nil && prefix != "" {
			re, err = compilePattern(prefix + "(?:" + expr + ")")
		}
		if err != nil {
			c.fail(key, fmt.Errorf("%q is no regular expression: %w", expr, err))
			continue
		}
		compiled = append(compiled, re)
	}
	return compiled
}

func (c *checker) globs(key string, globs List) {
	for _, glob := range globs {
		c.need(glob != "" && doublestar.ValidatePattern(glob), key, "%q is no glob; accepted: *, **, ?, [a-z] and {a,b}", glob)
	}
}

func (c *checker) calls(key string, patterns []CallPattern) {
	for i := range patterns {
		p := &patterns[i]
		c.need(len(p.Tool)+len(p.Command) > 0, key, "each call in %s needs tool or command", key)
		c.need(!slices.ContainsFunc(p.Command, func(s string) bool { return strings.TrimSpace(s) == "" }), key, "a command in %s is empty", key)
		p.args = c.compile(key, "", p.Args)
	}
}

func (c *checker) guard(g *Guard) {
	among(c, "kind", "kind", append(Kinds(), None), g.Kind)
	c.need(len(g.Tool)+len(g.Starts)+len(g.Regex)+len(g.JSON) > 0 || g.Denial != nil, "",
		"guard %q would claim every error; give it tool, starts, regex, json or denial", g.Name)
	c.need(!slices.Contains(g.Starts, ""), "starts", "an empty text in starts would claim every error")
	c.need(strings.Trim(g.MinCLI, "0123456789.") == "", "min_cli", "min_cli is %q; accepted: a version such as \"2.1\"", g.MinCLI)
	g.regex = c.compile("regex", "^", g.Regex)
}

func (c *checker) set(s *Set) {
	c.need(len(s.Paths)+len(s.Skills) > 0 || s.FrontMatter != "", "", "set %q is empty; give it paths, skills, or folders with front_matter", s.Name)
	c.need(s.FrontMatter == "" || len(s.Folders) > 0, "front_matter", "front_matter needs folders to look in")
	c.globs("paths", s.Paths)
	c.globs("folders", s.Folders)
	c.globs("exempt_paths", s.ExemptPaths)
}

func (c *checker) route(r *Route) {
	c.need(len(r.After)+len(r.NextAction) > 0, "", "route %q follows nothing; give it after or next_action", r.Name)
	c.need(len(r.To) > 0, "", "route %q leads nowhere; give it to", r.Name)
	among(c, "after", "guard", c.policy.GuardNames(), r.After...)
	if r.Thread != "" {
		among(c, "thread", "thread", []string{"main", "subagent", "any"}, r.Thread)
	}
	c.calls("on", r.On)
	c.calls("to", r.To)
}

func (c *checker) protect(p *Protect) {
	c.need(len(p.Paths) > 0 && len(p.Sanctioned) > 0, "", "protect %q needs paths and sanctioned", p.Name)
	c.globs("paths", p.Paths)
	c.calls("sanctioned", p.Sanctioned)
	c.calls("repair", p.Repair)
}

func (c *checker) rule(r *Rule) {
	var rules, sets []string
	for _, other := range c.policy.Rules {
		if other.Measure != "" {
			rules = append(rules, other.Name)
		}
	}
	if r.Measure == "" {
		c.fail("name", fmt.Errorf("%w; a new rule needs a measure", notAmong("rule", r.Name, rules)))
		return
	}
	for _, s := range c.policy.Sets {
		sets = append(sets, s.Name)
	}
	if r.Level == "" {
		r.Level = Fail
	}
	levels := []Level{Fail, Warn, Off}
	among(c, "measure", "measure", append(windowMeasures(), FailedOpen, DirectWrites, AuditEvent, RecoveryTable), r.Measure)
	among(c, "level", "level", levels, r.Level)
	if r.ProtectedLevel != "" && r.ProtectedLevel != r.Level {
		among(c, "protected_level", "level", levels, r.ProtectedLevel)
	}
	among(c, "after", "guard", c.policy.GuardNames(), r.After...)
	among(c, "sets", "set", sets, r.Sets...)
	c.between("within", r.Within, 1, MaxWindow)
	c.between("max", r.Max, 0, 1<<30)
	rate := Value(r.MaxFailureRate, 0)
	c.need(0 <= rate && rate < 1, "max_failure_rate", "max_failure_rate is %v; accepted: 0 to below 1, such as 0.1 for 10%%", rate)
	c.need(r.Measure != Calls || len(r.Calls) > 0, "measure", "measure %q needs calls", Calls)
	c.calls("calls", r.Calls)

	// A key that does nothing would let its author believe in a check that is not made.
	only := func(key string, given, fits bool) {
		c.need(!given || fits, key, "%s has no meaning for measure %q", key, r.Measure)
	}
	only("sets", r.Sets != nil, r.Measure == Reads || r.Measure == RereadTokens)
	only("calls", r.Calls != nil, r.Measure == Calls)
	only("accept_stop", r.AcceptStop != nil, r.Measure == TokensToRoute)
	only("protected_level", r.ProtectedLevel != "", r.Measure == FailedOpen)
	only("after", r.After != nil, r.Measure.OfWindow())
	only("within", r.Within != nil, r.Measure.OfWindow())
	only("max", r.Max != nil, r.Measure.OfWindow())
}
