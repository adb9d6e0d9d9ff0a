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

// replayStatus applies --fail-if, and says why it does not pass. A replay that tried no call has shown nothing.
func (a *app) replayStatus(f failIf, lists listSizes, tried int) error {
	var found []string
	for _, name := range f {
		name = strings.TrimSpace(name)
		if lists[name] > 0 {
			found = append(found, fmt.Sprintf("%s has %d", name, lists[name]))
		}
	}
	switch {
	case len(found) > 0:
		a.warn("--fail-if: %s", strings.Join(found, ", "))
		return statusFail
	case len(f) > 0 && tried == 0:
		a.warn("--fail-if: inconclusive, since no call was tried")
		return statusInconclusive
	}
	return nil
}
