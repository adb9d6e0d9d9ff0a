package timeline

import (
	"cmp"
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
)

// Course is one way in which a session went: a branch of its main thread, with the subagents that it started.
type Course struct {
	Branches []*Branch // the first is the main thread's, if the session has one
	spawns   map[*Branch]Spawn
	started  map[*Call][]*Branch
}

// Spawn is the call that started a subagent.
type Spawn struct {
	Parent *Branch
	Call   *Call // nil if no file has it
}

// Place is a turn of a branch.
type Place struct {
	Branch *Branch
	At     int
}

// Thread returns the copy of a thread in which b starts.
func (b *Branch) Thread() *facts.ThreadCopy { return b.Turns[0].ThreadCopy }

// Courses returns a course for each branch of a main thread. A subagent whose call is missing joins
// the longest course of its session, or has one of its own.
func Courses(branches []*Branch) (courses []*Course) {
	subagents := map[string][]*Branch{} // by their id, and by that of the call that started them
	for _, b := range branches {
		if t := b.Thread(); t.AgentID != "" {
			for _, id := range slices.Compact([]string{t.AgentID, cmp.Or(t.SpawnID, t.AgentID)}) {
				subagents[id] = append(subagents[id], b)
			}
		}
	}
	placed, longest := map[*Branch]bool{}, map[string]*Course{}
	start := func(b *Branch) *Course {
		c := &Course{spawns: map[*Branch]Spawn{}, started: map[*Call][]*Branch{}}
		courses = append(courses, c)
		c.add(b, Spawn{}, subagents, placed)
		return c
	}
	for _, b := range branches {
		if t := b.Thread(); t.AgentID == "" {
			c := start(b)
			if rival := longest[t.SessionID]; rival == nil || len(b.Turns) > len(rival.Branches[0].Turns) {
				longest[t.SessionID] = c
			}
		}
	}
	for _, b := range branches {
		switch c := longest[b.Thread().SessionID]; {
		case placed[b]:
		case c != nil:
			c.add(b, Spawn{Parent: c.Branches[0]}, subagents, placed)
		default:
			start(b)
		}
	}
	return courses
}

// add puts a branch into c, and the subagents that it starts.
func (c *Course) add(b *Branch, spawn Spawn, subagents map[string][]*Branch, placed map[*Branch]bool) {
	c.Branches = append(c.Branches, b)
	c.spawns[b] = spawn
	placed[b] = true
	for _, t := range b.Turns {
		for _, spawner := range t.Calls {
			if call.KindOf(spawner.Tool) != call.Spawner {
				continue
			}
			for _, child := range slices.Concat(subagents[spawner.ToolUseID], subagents[spawner.AgentID]) {
				if _, known := c.spawns[child]; !known {
					c.add(child, Spawn{b, spawner}, subagents, placed)
				}
				c.started[spawner] = append(c.started[spawner], child)
			}
		}
	}
}

// SpawnOf returns what started a subagent's branch. For a main thread it has no Parent.
func (c *Course) SpawnOf(b *Branch) Spawn { return c.spawns[b] }

// StartedBy returns the fullest branch of the subagent that a call started, or nil.
func (c *Course) StartedBy(spawner *Call) *Branch {
	if len(c.started[spawner]) == 0 {
		return nil
	}
	return slices.MaxFunc(c.started[spawner], func(a, b *Branch) int { return len(a.Turns) - len(b.Turns) })
}

// Places returns the turns of all of c's branches, in order of time.
func (c *Course) Places() []Place {
	type ordered struct {
		Place
		order int
	}
	var all []ordered
	for _, b := range c.Branches {
		order := 0
		if spawner := c.spawns[b].Call; spawner != nil {
			order = spawner.Turn.Order
		}
		for at, t := range b.Turns {
			order = max(order, t.Order) // whatever the times say, no turn comes before the one that it follows
			all = append(all, ordered{Place{b, at}, order})
		}
	}
	slices.SortStableFunc(all, func(a, b ordered) int { return a.order - b.order })
	places := make([]Place, len(all))
	for i, p := range all {
		places[i] = p.Place
	}
	return places
}
