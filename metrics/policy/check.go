package policy

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"bro-audit/internal/lazy"
)

// MaxWindow is the most turns that a window can have.
const MaxWindow = 1000

// maxCount is the most that a key can count.
const maxCount = 1 << 30

// checker validates the entries of a policy, one at a time, and compiles their patterns.
type checker struct {
	policy   *Policy
	source   *source
	measures MeasureKeys
	entry    string // the place in the source of the entry that is being checked, such as "rule.2."; "" for a preset's
	errs     []error
}

// check validates p, the result of laying s over its presets. Presets are sound,
// so each mistake is in an entry that s names.
func (s *source) check(p *Policy, measures MeasureKeys) error {
	c := &checker{policy: p, source: s, measures: measures}
	c.between("window", p.Window, 1, MaxWindow)
	c.between("min_blocks", p.MinBlocks, 0, maxCount)
	c.between("max_blocks", p.MaxBlocks, 0, maxCount)
	among(c, "require_rules", "rule", p.RuleNames(), p.RequireRules...)
	if err := p.CheckExpect(); err != nil {
		c.fail("expect", fmt.Errorf("expect: %w", err))
	}
	checkEach(c, "guard", p.Guards, s.Guards, func(g *Guard) string { return g.Name }, c.guard)
	checkEach(c, "set", p.Sets, s.Sets, func(s *Set) string { return s.Name }, c.set)
	checkEach(c, "route", p.Routes, s.Routes, func(r *Route) string { return r.Name }, c.route)
	checkEach(c, "protect", p.Protects, s.Protects, func(p *Protect) string { return p.Name }, c.protect)
	checkEach(c, "rule", p.Rules, s.Rules, func(r *Rule) string { return r.Name }, c.rule)
	checkEach(c, "equivalent", p.Equivalents, s.Equivalents, func(e *Equivalent) string { return e.Name }, c.equivalent)
	checkEach(c, "switch", p.Switches, s.Switches, func(s *Switch) string { return s.Name }, c.switchOff)
	for i, own := range s.Prices {
		c.entry = fmt.Sprintf("price.%d.", i)
		merged := slices.IndexFunc(p.Prices, func(price Price) bool { return price.Model == own.Model })
		c.price(p.Prices[merged])
	}
	for i, w := range s.Waivers {
		c.entry = fmt.Sprintf("waiver.%d.", i)
		c.need(w.Block != "", "block", "a waiver needs block, the id that the report shows")
		c.need(!isBlank(w.Reason), "reason", "a waiver needs a reason")
	}
	return errors.Join(c.errs...)
}

var validName = lazy.Regexp(`^[\w.-]+$`)

// checkEach checks the names that a source gives to its own entries of a table, and then all the merged entries.
func checkEach[T any](c *checker, table string, merged, own []T, name func(*T) string, check func(*T)) {
	places := map[string]string{}
	for i := range own {
		c.entry = fmt.Sprintf("%s.%d.", table, i)
		n := name(&own[i])
		c.need(validName().MatchString(n), "name", "a %s needs a name of letters, digits, - and _, not %q", table, n)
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

// need notes a mistake at a key unless ok holds.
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

// among notes a mistake for each value that is not accepted. what is the word for one of them.
func among[T ~string](c *checker, key, what string, accepted []T, values ...T) {
	for _, value := range values {
		if !slices.Contains(accepted, value) {
			c.fail(key, notAmong(what, value, accepted))
		}
	}
}

// compile returns the regular expressions of a key, each with a prefix such as ^.
func (c *checker) compile(key, prefix string, patterns List) (compiled []pattern) {
	for _, expr := range patterns {
		whole := expr
		if prefix != "" {
			whole = prefix + "(?:" + expr + ")"
		}
		if c.entry != "" { // A preset's are valid.
			_, aloneErr := syntax.Parse(expr, syntax.Perl) // Alone, a stray ) cannot undo the anchor.
			_, wholeErr := syntax.Parse(whole, syntax.Perl)
			if err := cmp.Or(aloneErr, wholeErr); err != nil {
				c.fail(key, fmt.Errorf("%q is no regular expression: %w", expr, err))
				continue
			}
		}
		compiled = append(compiled, lazy.Regexp(whole))
	}
	return compiled
}

// neverInPath matches what no path has, once it is resolved.
var neverInPath = lazy.Regexp(`(^|/)\.\.(/|$)|[^.]/\.(/|$)|//|\$[{A-Za-z]|%\w+%|^~[^/]|\\[\w.]|^\s|\s$`)

func (c *checker) globs(key string, globs List) {
	for _, glob := range globs {
		c.need(glob != "" && doublestar.ValidatePattern(glob), key,
			"%q is no glob; accepted: *, **, ?, [a-z] and {a,b}", glob)
		c.need(!neverInPath().MatchString(glob), key,
			"%q would match no file: write a glob with / between its folders, and without .., $VARIABLES or ~user; "+
				"one that starts with neither / nor a drive matches at any depth", glob)
	}
}

func (c *checker) calls(key string, patterns []CallPattern) {
	for i := range patterns {
		p := &patterns[i]
		c.need(len(p.Tool)+len(p.Command) > 0, key, "each call in %s needs tool or command", key)
		c.need(!slices.ContainsFunc(p.Command, isBlank), key, "a command in %s is empty", key)
		p.args = c.compile(key, "", p.Args)
		p.commands = splitCommands(p.Command)
	}
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

func (c *checker) guard(g *Guard) {
	among(c, "kind", "kind", append(Kinds(), None), g.Kind)
	c.need(len(g.Tool)+len(g.Starts)+len(g.Regex)+len(g.JSON) > 0 || g.Denial != nil, "",
		"guard %q would claim every error; give it tool, starts, regex, json or denial", g.Name)
	c.need(!slices.Contains(g.Starts, ""), "starts", "an empty text in starts would claim every error")
	c.need(strings.Trim(g.MinCLI, "0123456789.") == "", "min_cli",
		"min_cli is %q; accepted: a version such as \"2.1\"", g.MinCLI)
	c.need(g.Cause == "" || g.Cause == g.Name || validName().MatchString(g.Cause), "cause",
		"a cause is a name of letters, digits, - and _, not %q", g.Cause)
	g.isHost = g.Kind == User && Value(c.policy.Unattended, false)
	g.regex = c.compile("regex", "^", g.Regex)
}

func (c *checker) set(s *Set) {
	c.need(len(s.Paths)+len(s.Skills) > 0 || s.FrontMatter != "", "",
		"set %q is empty; give it paths, skills, or folders with front_matter", s.Name)
	c.need(s.FrontMatter == "" || len(s.Folders) > 0, "front_matter", "front_matter needs folders to look in")
	c.globs("paths", s.Paths)
	c.globs("folders", s.Folders)
	c.globs("above", s.Above)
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
	for _, m := range p.Makes {
		c.calls("makes", m.Calls)
		hasName := strings.Contains(m.Path, "{slug}") || strings.Contains(m.Path, "{title}")
		c.need(len(m.Calls) > 0 && hasName, "makes", "each entry of makes needs calls, and a path with {slug} or {title}")
	}
}

func (c *checker) equivalent(e *Equivalent) {
	c.need(len(e.Calls) > 1, "calls", "equivalent %q needs two calls or more", e.Name)
	c.calls("calls", e.Calls)
}

func (c *checker) switchOff(s *Switch) {
	c.need(len(s.Flags)+len(s.Env)+len(s.Inputs)+len(s.Paths)+len(s.Runs) > 0, "",
		"switch %q needs flags, env, inputs, paths or runs", s.Name)
	c.need(!slices.ContainsFunc(slices.Concat(s.Command, s.Runs), isBlank), "", "a command of switch %q is empty", s.Name)
	c.globs("paths", s.Paths)
	s.commands = splitCommands(s.Command)
	s.runs = splitCommands(s.Runs)
}

func (c *checker) price(p Price) {
	c.need(p.Model != "" && p.Input != nil && p.Output != nil, "",
		"a price needs model, input and output, in dollars for a million tokens")
	for _, dollars := range []*float64{p.Input, p.Output, p.CacheWrite, p.CacheWrite1h, p.CacheRead} {
		c.need(isAmount(dollars), "", "a price of %s is %v; accepted: 0 or more", p.Model, Value(dollars, 0))
	}
}

func isAmount(n *float64) bool { return n == nil || *n >= 0 && !math.IsInf(*n, 0) }
