package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// failIf is replay's --fail-if: the names of the lists that must stay empty.
type failIf []string

// listSizes has the number of calls in each of a replay's lists, by the list's name in JSON.
type listSizes map[string]int

// check refuses a name that is none of the lists.
func (f failIf) check(lists listSizes) error {
	for _, name := range f {
		if _, known := lists[strings.TrimSpace(name)]; !known {
			accepted := strings.Join(slices.Sorted(maps.Keys(lists)), ", ")
			return fmt.Errorf("--fail-if: unknown list %q; accepted: %s", name, accepted)
		}
	}
	return nil
}

// has reports whether f names a list.
func (f failIf) has(list string) bool {
	return slices.ContainsFunc(f, func(name string) bool { return strings.TrimSpace(name) == list })
}

// replayStatus applies --fail-if, and says why it does not pass. Empty lists are no pass if no call was tried,
// or if there is another doubt that they show all there is.
func (a *app) replayStatus(f failIf, lists listSizes, tried int, doubts ...string) error {
	var found []string
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		if f.has(name) && lists[name] > 0 {
			found = append(found, fmt.Sprintf("%s has %d", name, lists[name]))
		}
	}
	if tried == 0 {
		doubts = append(doubts, "no call was tried")
	}
	switch {
	case len(found) > 0:
		a.warn("--fail-if: %s", strings.Join(found, ", "))
		return statusFail
	case len(f) > 0 && len(doubts) > 0:
		a.warn("--fail-if: inconclusive, since %s", strings.Join(doubts, ", and "))
		return statusInconclusive
	}
	return nil
}
