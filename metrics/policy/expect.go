package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/permission"
)

// ParseExpect reads an entry of the key expect. It refuses a rule that no call could meet.
func ParseExpect(text string) (permission.Rule, error) {
	rule, err := permission.ParseRule(strings.TrimSpace(text))
	if err == nil {
		// The CLI holds the path of any writing tool against Edit rules alone.
		if call.KindOf(rule.Tool).Writes() && rule.Content != "" {
			rule.Tool = "Edit"
		}
		err = rule.Check()
	}
	if err != nil {
		return rule, fmt.Errorf("%q is no permission rule that a call could meet: %w", text, err)
	}
	return rule, nil
}

// CheckExpect returns an error if p expects a call in vain, or has no rule to judge that with.
func (p *Policy) CheckExpect() error {
	for _, text := range p.Expect {
		if _, err := ParseExpect(text); err != nil {
			return err
		}
	}
	hasRule := slices.ContainsFunc(p.Rules, func(r Rule) bool { return r.Measure == "expected" })
	if len(p.Expect) > 0 && !hasRule {
		return errors.New(`it needs a rule with the measure "expected", which every preset has`)
	}
	return nil
}
