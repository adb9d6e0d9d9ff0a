package hook

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"bro-audit/internal/call"
	"bro-audit/internal/lazy"
)

// Matcher selects the tools that a hook is run for. The zero Matcher selects all.
type Matcher struct {
	text       string
	names      []string
	expression *regexp2.Regexp
}

// matchLimit is how long an expression may backtrack over one tool's name.
const matchLimit = time.Second

var (
	nameList = lazy.Regexp(`^[\w\-,| ]+$`)
	// foreignGroup finds (?i), (?#...) and (?>...), which the library accepts and JavaScript does not.
	foreignGroup = lazy.Regexp(`(?:^|[^\\])(\(\?(?:[a-z-]+\)|[#>]))`)
)

// ParseMatcher reads a hook's matcher as CLI 2.1.358 does. One of letters, digits, spaces and `_-,|` is a list of
// exact names. Any other is a JavaScript expression that may match a part of a name. After an error the CLI would
// run the hook for no tool.
func ParseMatcher(text string) (Matcher, error) {
	if text == "" || text == "*" {
		return Matcher{text: text}, nil
	}
	list := Matcher{text: text, names: []string{}}
	if nameList().MatchString(text) {
		for name := range strings.SplitSeq(strings.ReplaceAll(text, ",", "|"), "|") {
			if name := strings.TrimSpace(name); name != "" {
				list.names = append(list.names, name)
			}
		}
		return list, nil
	}
	if group := foreignGroup().FindStringSubmatch(text); group != nil {
		return list, fmt.Errorf("a JavaScript expression cannot have %s", group[1])
	}
	expression, err := regexp2.Compile(text, regexp2.ECMAScript)
	if err != nil {
		return list, fmt.Errorf("not a JavaScript expression: %w", err)
	}
	expression.MatchTimeout = matchLimit
	return Matcher{text: text, expression: expression}, nil
}

// String returns the matcher as it was written.
func (m Matcher) String() string { return m.text }

// Names returns the exact names that m lists. It is nil for an expression, and for a matcher of all tools.
func (m Matcher) Names() []string { return m.names }

// Matches reports whether the hook is run for a tool. An expression that runs out of time does not match.
func (m Matcher) Matches(tool string) bool {
	if call.KindOf(tool) == call.Spawner { // the CLI tries both Agent and its older name, Task
		return slices.ContainsFunc(call.Tools(call.Spawner), m.matchesName)
	}
	return m.matchesName(tool)
}

func (m Matcher) matchesName(name string) bool {
	if m.expression == nil {
		return m.names == nil || slices.Contains(m.names, name)
	}
	matches, err := m.expression.MatchString(name)
	return matches && err == nil
}
