package claudecode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"bro-audit/internal/facts"
)

// thread is a thread being read, with what it takes to know a replayed line.
type thread struct {
	facts.Thread
	last     facts.Turn           // held back, since its later lines can add to it
	turns    map[uint64]int       // by response
	followed []bool               // by turn: another follows it
	calls    map[uint64]*callSlot // the latest call of each tool_use_id
	recent   []*callSlot          // the calls of the last turn
	records  map[int64]bool
}

// Ids are known by their hashes, which leaves the collector nothing to follow.
//
// A relay can give every response one id, and then their contexts tell them apart.
// With no context it is the latest turn of that id.
func response(messageID string, context int) uint64 {
	return xxh3.HashString(messageID) + uint64(context)
}

// turnOf returns the turn that a line of a response belongs to, if it has started.
func (t *thread) turnOf(messageID string, context int) (turn int, seen bool) {
	if t.last.MessageID == messageID && t.last.Context == context {
		return t.last.Turn, true
	}
	turn, seen = t.turns[response(messageID, context)]
	return turn, seen
}

// remember notes a turn, which may since have got its context.
func (t *thread) remember(turn *facts.Turn) {
	id := response(turn.MessageID, 0)
	t.turns[id], t.turns[id+uint64(turn.Context)] = turn.Turn, turn.Turn
	for len(t.followed) <= turn.Follows {
		t.followed = append(t.followed, false)
	}
	t.followed[turn.Follows] = true
}

// callSlot pairs a call with its result, whichever is written first.
type callSlot struct {
	call     int
	tool     string
	turn     int // 0 until the call itself is seen
	answered bool
	previous *callSlot // with the same id, which gateways reuse
}

// newThread makes room for about so many turns.
func newThread(row facts.Thread, turns int) *thread {
	return &thread{
		Thread: row, turns: make(map[uint64]int, 2*turns), calls: make(map[uint64]*callSlot, turns),
		records: map[int64]bool{},
	}
}

// slotOf returns the latest slot of a tool_use_id, or nil.
func (t *thread) slotOf(toolUseID string) *callSlot { return t.calls[xxh3.HashString(toolUseID)] }

// slot is slotOf, but starts one if there is none.
func (t *thread) slot(toolUseID string) *callSlot {
	if s := t.slotOf(toolUseID); s != nil {
		return s
	}
	return t.newSlot(toolUseID, nil)
}

func (t *thread) newSlot(toolUseID string, previous *callSlot) *callSlot {
	t.Calls++
	s := &callSlot{call: t.Calls, previous: previous}
	t.calls[xxh3.HashString(toolUseID)] = s
	return s
}

func (t *thread) key(s *callSlot) facts.CallKey { return facts.CallKey{Thread: t.ID, Call: s.call} }

// threadOf returns the thread that a record belongs to.
func (d *Decoder) threadOf(r *record) *thread {
	session := d.sessionOf(r)
	switch {
	case r.spawn != "":
		return d.thread(r, session, r.spawn, r.spawn)
	case r.sidechain && r.agent != "":
		return d.thread(r, session, r.agent, "")
	case r.sidechain:
		return d.thread(r, session, d.sidechainOf(r), "")
	}
	if session != d.state.Main {
		// Forks in 2.0.77, and resumes before it, change the session id in
		// mid-chain. A new session starts with a record that has no parent.
		previous, chained := d.state.Threads[d.state.Main]
		d.state.Main = keep(session)
		if _, known := d.state.Threads[session]; !known && chained && r.parent+r.logicalParent != "" {
			d.state.Threads[d.state.Main] = previous
			if t := d.threads[previous]; t != nil {
				t.SessionID = d.state.Main
			}
		}
	}
	return d.thread(r, session, "", "")
}

// existing returns the main thread of r's session, or nil if the file has had none.
func (d *Decoder) existing(r *record) *thread {
	if n, ok := d.state.Threads[r.session()]; ok {
		return d.threads[n]
	}
	return nil
}

// thread finds or starts a thread, and notes that r belongs to it.
func (d *Decoder) thread(r *record, session, agent, spawn string) *thread {
	var t *thread
	if d.state.Last < len(d.threads) {
		t = d.threads[d.state.Last]
	}
	if t == nil || t.SessionID != session || t.AgentID != agent {
		t = d.switchTo(session, agent, spawn)
	}
	if t.Project == "" {
		t.Project = keep(cmp.Or(r.cwd, d.state.Run.Cwd))
	}
	if at := r.time; !at.IsZero() {
		if t.Start.IsZero() || at.Before(t.Start) {
			t.Start = at
		}
		if at.After(t.End) {
			t.End = at
		}
	}
	return t
}

func (d *Decoder) switchTo(session, agent, spawn string) *thread {
	name := session
	if agent != "" {
		name += "/" + agent
	}
	name = keep(name)
	n, known := d.state.Threads[name]
	if !known {
		n = len(d.threads)
		d.state.Threads[name] = n
		d.state.Next = n + 1
		d.threads = append(d.threads, nil)
	}
	if d.threads[n] == nil { // new, or forgotten
		turns := 0
		if n == 0 { // it is likely to have most of the file, and a turn takes about 8 KiB
			turns = int(min(d.file.Size>>13, 4096))
		}
		d.threads[n] = newThread(facts.Thread{
			ID: facts.NewThreadID(d.file.ID, n), FileID: d.file.ID,
			SessionID: keep(session), AgentID: keep(agent), SpawnID: keep(spawn),
		}, turns)
	}
	d.state.Last = n
	return d.threads[n]
}

// sideLink ties a record to the sidechain that it is part of.
type sideLink struct {
	UUID string `json:"uuid"`
	Root string `json:"root"`
}

// sidechainOf names a subagent of CLI 1.0, which wrote them into the main file,
// interleaved and without ids: it takes the uuid of the chain's first record.
func (d *Decoder) sidechainOf(r *record) string {
	const remembered = 512 // far more than the lines that parallel subagents put between two of one chain
	links := d.state.Sidechain
	root := cmp.Or(r.uuid, "sidechain")
	if i := slices.IndexFunc(links, func(l sideLink) bool { return l.UUID == r.parent }); i >= 0 {
		root = links[i].Root
	}
	root = keep(root)
	d.state.Sidechain = append(links[max(0, len(links)-remembered):], sideLink{keep(r.uuid), root})
	return root
}

// Resume restores a new decoder to where the last batch of its file left it.
func (d *Decoder) Resume(m facts.Memory) error {
	if err := json.Unmarshal([]byte(d.file.State), &d.state); err != nil {
		return fmt.Errorf("reading the stored state of %s: %w", d.file.Path, err)
	}
	d.threads = make([]*thread, d.state.Next)
	d.chain = chain{links: d.state.Links, resumed: true}
	of := func(id facts.ThreadID) *thread { return d.threads[id.Ordinal()] }
	for _, row := range m.Threads {
		d.threads[row.ID.Ordinal()] = newThread(row, row.Turns)
	}
	for _, turn := range m.Turns {
		t := of(turn.Thread)
		t.remember(&turn)
		if turn.Turn == t.Turns {
			t.last = turn
		}
	}
	for _, c := range m.Calls {
		t := of(c.Thread)
		s := &callSlot{call: c.Call, tool: c.Tool, turn: c.Turn, answered: c.Answered, previous: t.slotOf(c.ToolUseID)}
		t.calls[xxh3.HashString(c.ToolUseID)] = s
		if c.Turn > 0 && c.Turn == t.Turns {
			t.recent = append(t.recent, s)
		}
	}
	for _, r := range m.Records {
		of(r.Thread).records[r.Record] = true
	}
	return nil
}
