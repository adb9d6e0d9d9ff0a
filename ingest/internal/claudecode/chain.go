package claudecode

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// Each native record names its parent. After /rewind, or with two terminals on one
// session, that chain branches, and file order no longer says which turn follows which.

// position is where in a thread a record hangs. The zero position is unknown.
type position struct {
	Thread int32 `json:"t,omitempty"` // 1 + its ordinal
	Turn   int32 `json:"n,omitempty"` // the last turn before it on its branch
}

func positionOf(t *thread, turn int) position {
	return position{int32(t.ID.Ordinal() + 1), int32(turn)}
}

// in returns the turn of t that a record at p follows. Where the chain does not
// say, as with a missing parent or in a stream, file order does.
func (p position) in(t *thread) int {
	if int(p.Thread) != t.ID.Ordinal()+1 {
		return t.Turns
	}
	return int(p.Turn)
}

type link struct {
	UUID uint64 `json:"u"`
	position
}

// chain has the position of each record so far.
type chain struct {
	links   []link
	index   map[uint64]position // of links[:indexed]; most files never need it
	indexed int
	resumed bool // links has only the end of what came before
	lost    bool // and that was not enough
	missing bool // the last record's parent is nowhere
}

const (
	carried = 8   // links that are kept from one batch for the next
	nearby  = 128 // and that are searched in place
)

func (c *chain) add(r *record, at position) {
	if r.uuid != "" && !r.isStream() {
		c.links = append(c.links, link{xxh3.HashString(r.uuid), at})
	}
}

func (c *chain) end() []link { return c.links[max(0, len(c.links)-carried):] }

func (c *chain) parentOf(r *record) (at position) {
	parent := r.parent
	if parent == "" {
		parent = r.logicalParent
	}
	found := true
	if parent != "" {
		at, found = c.find(parent)
	}
	c.missing = !found
	return at
}

func (c *chain) find(uuid string) (position, bool) {
	hash := xxh3.HashString(uuid)
	for _, l := range slices.Backward(c.links[max(0, len(c.links)-nearby):]) {
		if l.UUID == hash {
			return l.position, true
		}
	}
	if c.index == nil {
		c.index = make(map[uint64]position, len(c.links))
	}
	for ; c.indexed < len(c.links); c.indexed++ {
		c.index[c.links[c.indexed].UUID] = c.links[c.indexed].position
	}
	at, found := c.index[hash]
	c.lost = c.lost || c.resumed && !found
	return at, found
}

// startNoBranch is for a record that is written late, and hangs from a turn that the thread
// has gone past: a stop_hook_summary beside the reply, or the api_error of a retried request.
// The session goes on from it all the same.
func (d *Decoder) startNoBranch(t *thread) {
	if turn := d.at.in(t); turn < len(t.followed) && t.followed[turn] {
		d.at = position{}
	}
}
