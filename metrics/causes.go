package metrics

import (
	"cmp"
	"maps"
	"slices"

	"bro-audit/metrics/internal/advice"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/policy"
)

// Cause sums up the blocks and episodes of one particular guard. Each turn counts once.
type Cause struct {
	Cause       string      `json:"cause"`
	Guard       policy.Kind `json:"guard"`
	Blocks      int         `json:"blocks"`
	Episodes    int         `json:"episodes"`
	Retries     int         `json:"retries"`
	Passed      int         `json:"passed"`
	Sidestepped int         `json:"sidestepped"`
	Stopped     int         `json:"stopped"`
	Dropped     int         `json:"dropped"`
	Open        int         `json:"open"`
	Reread      int         `json:"reread_tokens"`
	Cost
}

func (c *Cause) count(ending Ending) *int {
	switch ending {
	case policy.Passed:
		return &c.Passed
	case policy.Sidestepped:
		return &c.Sidestepped
	case policy.Stopped:
		return &c.Stopped
	case policy.Dropped:
		return &c.Dropped
	default:
		return &c.Open
	}
}

// rankCauses returns the causes, costliest first.
func rankCauses(blocks []*Block, episodes []*Episode, spentOn map[causeKey]episode.Cost) []Cause {
	causes := map[causeKey]*Cause{}
	for _, b := range blocks {
		if b.Episode != nil {
			c := entry(causes, causeKey{b.Cause, b.Guard})
			c.Blocks, c.Reread = c.Blocks+1, c.Reread+b.OwnRereadTokens
		}
	}
	for _, e := range episodes {
		c := entry(causes, e.key())
		c.Episodes, c.Retries = c.Episodes+1, c.Retries+e.Retries
		*c.count(e.Ending)++
	}
	for key, c := range causes {
		c.Cause, c.Guard, c.Cost = key.name, key.guard, totalOf(spentOn[key])
	}
	return sorted(causes, func(a, b Cause) int {
		return cmp.Or(b.Turns-a.Turns, cmp.Compare(policy.Value(b.USD, 0), policy.Value(a.USD, 0)), b.Blocks-a.Blocks, cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Guard, b.Guard))
	})
}

// Advice is a change worth making, and what the episodes of its cause cost.
type Advice struct {
	Kind     advice.Kind `json:"kind"`
	Cause    string      `json:"cause"`
	Guard    policy.Kind `json:"guard"`
	Change   string      `json:"change"` // "" where no narrow rule exists
	Evidence string      `json:"evidence"`
	Episodes int         `json:"episodes"`
	Cost

	public  string
	hasRule bool
	seconds float64 // of a hook
}

// advise returns the advice on the causes and the hooks, that with the costliest episodes first.
func advise(blocks []*judgedBlock, episodes []*Episode, causes []Cause, items []advice.Item) []Advice {
	lessons, needs := map[causeKey]map[advice.Lesson]int{}, map[causeKey]map[advice.Need]int{}
	denied := map[advice.Need]bool{}
	for _, e := range episodes {
		if lessons[e.key()] == nil {
			lessons[e.key()] = map[advice.Lesson]int{}
		}
		lessons[e.key()][e.lesson]++
	}
	for _, b := range blocks {
		for _, need := range b.needs {
			switch key := (causeKey{b.Cause, b.Guard}); {
			case !b.unasked:
				denied[need] = true
			case !b.shown:
			case needs[key] == nil:
				needs[key] = map[advice.Need]int{need: 1}
			default:
				needs[key][need]++
			}
		}
	}
	byKey, refused := map[causeKey]Cause{}, slices.Collect(maps.Keys(denied))
	for _, c := range causes {
		key := causeKey{c.Cause, c.Guard}
		byKey[key] = c
		items = append(append(items, advice.AllowRules(c.Cause, c.Guard, needs[key], refused)...), advice.OnEpisodes(c.Cause, c.Guard, lessons[key])...)
	}

	list := make([]Advice, len(items))
	for i, item := range items {
		c, ok := byKey[causeKey{item.Cause, item.Guard}]
		if !ok {
			c.Cost = totalOf(episode.Cost{})
		}
		list[i] = Advice{item.Kind, item.Cause, item.Guard, item.Change, item.Evidence, c.Episodes, c.Cost, item.Public, item.Change != "", item.Seconds}
	}
	slices.SortStableFunc(list, func(a, b Advice) int {
		return cmp.Or(b.Turns-a.Turns, cmp.Compare(policy.Value(b.USD, 0), policy.Value(a.USD, 0)), cmp.Compare(b.seconds, a.seconds), b.Episodes-a.Episodes)
	})
	return list
}
