package metrics

import (
	"cmp"
	"regexp"
	"strings"
)

// Cluster is a group of errors that start alike and that no guard claims. It may
// be a guard that the policy does not know.
type Cluster struct {
	Tool   string `json:"tool"`
	Starts string `json:"starts"`
	Count  int    `json:"count"`
}

// fixedStart matches up to six words, stopping at what is likely to vary.
var fixedStart = regexp.MustCompile(`^[^\n\d'/\\ ]{1,40}( [^\n\d'/\\ ]{1,40}){0,5}`)

func cluster(failures []*failure) []Cluster {
	clusters := map[Cluster]*Cluster{}
	for _, f := range failures {
		if f.guard != nil {
			continue
		}
		starts := fixedStart.FindString(strings.TrimSpace(f.evidence.Text))
		if label, _, ok := strings.Cut(starts, ": "); ok && len(label) > len("Error") {
			starts = label + ":"
		}
		if key := (Cluster{Tool: f.evidence.Tool, Starts: starts}); starts != "" {
			c := entry(clusters, key)
			key.Count = c.Count + 1
			*c = key
		}
	}
	return sorted(clusters, func(a, b Cluster) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Starts, b.Starts))
	})
}
