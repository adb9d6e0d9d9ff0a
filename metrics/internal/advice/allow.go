package advice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// maxExact is how many rules for single commands or files are worth giving for one cause.
const maxExact = 5

// AllowRules returns the narrowest rules that admit what the unapproved calls of one cause
// need. None admits anything in denied, which a rule, the classifier or a person refused.
func AllowRules(name string, guard policy.Kind, needs map[Need]int, denied []Need) (items []Item) {
	families, obstacles := map[Need][]Need{}, map[string]int{}
	for _, need := range slices.SortedFunc(maps.Keys(needs), compareNeeds) {
		if need.Obstacle != "" {
			obstacles[need.Obstacle] += needs[need]
			continue
		}
		key := Need{Tool: need.Tool, Family: need.Family}
		if need.Family == "" {
			key = need
		}
		families[key] = append(families[key], need)
	}

	var exact []Need
	add := func(r rule, calls int) {
		items = append(items, Item{
			Kind: report.AllowRule, Cause: name, Guard: guard, Change: r.String(), Public: r.public(),
			Evidence: "nobody was there to approve " + words.Count(calls, "call"),
		})
	}
	for _, key := range slices.SortedFunc(maps.Keys(families), compareNeeds) {
		members, calls := families[key], 0
		for _, need := range members {
			calls += needs[need]
		}
		if wide := covering(members); wide.wildcard && !slices.ContainsFunc(denied, wide.admits) {
			add(wide, calls)
		} else {
			exact = append(exact, members...)
		}
	}
	for _, need := range exact {
		switch r := (rule{Need: need}); {
		case slices.ContainsFunc(denied, r.admits):
			obstacles["a deny rule, the classifier or a person has refused the same call"] += needs[need]
		case len(exact) > maxExact:
			obstacles["the calls differ too much for a rule each, and a wildcard would allow far more"] += needs[need]
		case need.Tool == "Bash" && !isQuotable(need.Text):
			obstacles["a rule cannot quote the command, and a wildcard would allow one that was denied"] += needs[need]
		default:
			add(r, needs[need])
		}
	}
	for _, obstacle := range slices.Sorted(maps.Keys(obstacles)) {
		items = append(items, Item{
			Kind: report.AllowRule, Cause: name, Guard: guard,
			Evidence: fmt.Sprintf("nobody was there to approve %s, and no narrow rule exists: %s", words.Count(obstacles[obstacle], "call"), obstacle),
		})
	}
	return items
}

func compareNeeds(a, b Need) int {
	return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Family, b.Family), cmp.Compare(a.Text, b.Text), cmp.Compare(a.Obstacle, b.Obstacle))
}

// rule is a rule of Claude Code's settings.
type rule struct {
	Need
	wildcard bool // anything may follow Text
}

// covering returns the narrowest rule for the needs of one family.
func covering(members []Need) rule {
	r := rule{Need: members[0]}
	switch {
	case r.Family == "" || len(members) == 1 && (r.Tool != "Bash" || isQuotable(r.Text)):
		return r
	case r.Tool != "Bash":
		r.Text = r.Family
	default:
		common := strings.Fields(r.Text)
		for _, need := range members {
			typed := strings.Fields(need.Text)
			n := 0
			for n < min(len(common), len(typed)) && common[n] == typed[n] && isQuotable(typed[n]) && !strings.ContainsAny(typed[n], `"'`) {
				n++
			}
			common = common[:n]
		}
		r.Text = strings.Join(common, " ")
	}
	r.wildcard = true
	return r
}

func (r rule) admits(need Need) bool {
	if r.Tool != need.Tool || !r.wildcard {
		return r.Tool == need.Tool && r.Text == need.Text
	}
	return strings.HasPrefix(need.Text+" ", r.Text+" ") || r.Tool != "Bash" && strings.HasPrefix(need.Text, r.Text+"/")
}

func (r rule) String() string {
	switch {
	case r.Text == "":
		return r.Tool
	case !r.wildcard:
		return r.Tool + "(" + r.Text + ")"
	case r.Tool == "Bash":
		return r.Tool + "(" + r.Text + ":*)"
	}
	return r.Tool + "(" + r.Text + "/*)"
}

// public returns r, or where r has a command's arguments the rule for its family, or else "".
func (r rule) public() string {
	switch {
	case r.Tool != "Bash" || r.Text == r.Family:
		return r.String()
	case r.Family == "":
		return ""
	}
	return rule{Need{Tool: r.Tool, Text: r.Family}, true}.String()
}
