package policy

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// rule checks a rule, and gives it the default level.
func (c *checker) rule(r *Rule) {
	if r.Measure == "" {
		c.fail("name", fmt.Errorf("%w; a new rule needs a measure", notAmong("rule", r.Name, c.policy.RuleNames())))
		return
	}
	if r.Level == "" {
		r.Level = Fail
	}
	c.ruleWords(r)
	c.ruleLimits(r)
	c.calls("calls", r.Calls)
	if keys, known := c.measures[r.Measure]; known {
		c.ruleKeys(r, keys)
	}
}

// ruleWords checks the keys of a rule that name something.
func (c *checker) ruleWords(r *Rule) {
	levels := []Level{Fail, Warn, Off}
	among(c, "measure", "measure", slices.Sorted(maps.Keys(c.measures)), r.Measure)
	among(c, "level", "level", levels, r.Level)
	if r.ProtectedLevel != "" && r.ProtectedLevel != r.Level {
		among(c, "protected_level", "level", levels, r.ProtectedLevel)
	}
	among(c, "after", "guard", c.policy.GuardNames(), r.After...)
	among(c, "sets", "set", namesOf(c.policy.Sets, func(s Set) string { return s.Name }), r.Sets...)
	among(c, "switches", "switch", namesOf(c.policy.Switches, func(s Switch) string { return s.Name }), r.Switches...)
	for _, ending := range r.Endings {
		among(c, "endings", "ending", Endings(), Ending(ending))
	}
}

func namesOf[T any](entries []T, name func(T) string) (names []string) {
	for _, entry := range entries {
		names = append(names, name(entry))
	}
	return names
}

// ruleLimits checks the keys of a rule that are numbers.
func (c *checker) ruleLimits(r *Rule) {
	c.between("within", r.Within, 1, MaxWindow)
	c.between("max", r.Max, 0, maxCount)
	c.need(isAmount(r.MaxUSD), "max_usd", "max_usd is %v; accepted: 0 or more", Value(r.MaxUSD, 0))
	rate := Value(r.MaxFailureRate, 0)
	c.need(0 <= rate && rate < 1, "max_failure_rate",
		"max_failure_rate is %v; accepted: 0 to below 1, such as 0.1 for 10%%", rate)
}

// commonKeys are those that any rule can have.
var commonKeys = []string{"name", "measure", "level", "max_failure_rate"}

// ruleKeys checks a rule against the keys of its measure, of which one that ends in ! is needed.
// A key that does nothing would let its author believe in a check that is not made.
func (c *checker) ruleKeys(r *Rule, keys []string) {
	for field, value := range reflect.ValueOf(*r).Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		switch {
		case slices.Contains(keys, key+"!"):
			isEmpty := value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0
			c.need(!isEmpty, "measure", "measure %q needs %s", r.Measure, key)
		case !slices.Contains(keys, key) && !slices.Contains(commonKeys, key):
			c.need(value.IsZero(), key, "%s has no meaning for measure %q", key, r.Measure)
		}
	}
}
