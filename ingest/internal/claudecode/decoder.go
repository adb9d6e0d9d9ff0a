// Package claudecode turns Claude Code's records into facts: bytes of a native
// transcript, of stream-json or of an array of records go in, and batches come out.
// Nothing else in bro-audit knows what those records look like.
package claudecode

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
)

// Extractor is the version of what the decoder extracts. Raise it with every
// change to that, and files that still exist are read again.
const Extractor = 3

// ErrStartOver means that a resumed decoder has met a record that goes back to one
// which it does not recall, as after /rewind. The file must be read from its start.
var ErrStartOver = errors.New("the file must be read from its start")

// Decoder turns the records of one file into facts. However the file is cut
// into batches, the facts are the same.
type Decoder struct {
	file      facts.File
	state     state
	forgotten facts.Forgotten
	threads   []*thread
	chain     chain
	batch     *facts.Batch
	tap       *tap // may be nil
	line      int
	cwd       string   // of the last call
	at        position // of the record being read
	*scratch           // while it decodes
}

// scratch is a decoder's working space, reused from record to record and from file to file.
type scratch struct {
	scanner       jsonscan.Scanner
	record, inner record
	args          []byte
	text          []byte // see jsonscan.Raw.TextIn
}

// state is what the decoder carries between batches, beyond what the stored
// facts tell it.
type state struct {
	Threads   map[string]int `json:"threads,omitempty"`   // ordinals, by session and agent
	Main      string         `json:"main,omitempty"`      // the session of the latest main-thread record
	Last      int            `json:"last,omitempty"`      // the thread of the latest record
	Next      int            `json:"next,omitempty"`      // the next free ordinal
	Sidechain []sideLink     `json:"sidechain,omitempty"` // see sidechainOf
	Links     []link         `json:"links,omitempty"`     // the end of the chain
	Chained   bool           `json:"chained,omitempty"`   // the last record had a parent
	Hole      bool           `json:"hole,omitempty"`      // NUL bytes came after the last record
	Binary    int            `json:"binary,omitempty"`    // how many bytes that no text has came after it; read by damage.sql
	Run       run            `json:"run,omitzero"`
	Skill     facts.CallKey  `json:"skill,omitzero"`    // the Skill call whose body comes next
	Answered  facts.CallKey  `json:"answered,omitzero"` // the call whose result was the last thing said
	Mode      string         `json:"mode,omitempty"`    // the permission mode that the file last gave
	Unknown   map[string]int `json:"unknown,omitempty"` // counts by record type; read by doctor
}

// NewDecoder returns a decoder for the start of a file.
func NewDecoder(file facts.File, forgotten facts.Forgotten) *Decoder {
	return &Decoder{
		file: file, forgotten: forgotten, batch: batches.Get().(*facts.Batch),
		chain: chain{links: make([]link, 0, min(file.Size>>11, 16<<10))}, // a record takes about 2 KiB
		state: state{Threads: map[string]int{}, Unknown: map[string]int{}},
	}
}

var (
	batches   = sync.Pool{New: func() any { return new(facts.Batch) }}
	scratches = sync.Pool{New: func() any { return new(scratch) }}
)

// Recycle lets a later batch reuse the room of one that has been saved.
func Recycle(b *facts.Batch) {
	*b = facts.Batch{
		Turns: b.Turns[:0], Calls: b.Calls[:0], Results: b.Results[:0],
		Errors: b.Errors[:0], Events: b.Events[:0], Hooks: b.Hooks[:0],
	}
	batches.Put(b)
}

// Flush returns the facts found since the last Flush. The caller fills in the cursor.
func (d *Decoder) Flush() *facts.Batch {
	b := d.batch
	for _, t := range d.threads {
		if t == nil {
			continue
		}
		b.Threads = append(b.Threads, t.Thread)
		if t.last.Turn > 0 {
			b.Turns = append(b.Turns, t.last)
		}
	}
	d.state.Links = d.chain.end()
	saved, _ := json.Marshal(d.state) // strings and numbers always encode
	d.file.State = string(saved)
	b.File = d.file
	d.batch = new(facts.Batch)
	return b
}

// Lose notes a line that could not be read.
func (d *Decoder) Lose(line int, message string) {
	d.batch.Damage = append(d.batch.Damage, facts.Damage{
		Thread: facts.NewThreadID(d.file.ID, d.state.Last), FileID: d.file.ID, Line: line, Message: message,
	})
}

// accept takes the facts of the record that was parsed from data.
func (d *Decoder) accept(data []byte) {
	r := &d.record
	d.state.Binary = 0
	defer func() { // The commands and scripts in a record are analysed, and one that trips that must not end the whole run.
		if problem := recover(); problem != nil {
			d.Lose(d.line, fmt.Sprintf("bro-audit failed on this record: %s", keepMasked(fmt.Sprint(problem), shortArg)))
		}
	}()
	if d.isForgotten(r) {
		d.identify(r)
		return
	}
	d.at = d.chain.parentOf(r)
	d.state.Mode = again(d.state.Mode, cmp.Or(r.mode.Text(), d.state.Mode))
	d.tap.note(r, data)
	holdsFacts, err := d.dispatch(r, data)
	if holdsFacts && (d.scanner.Mismatch || err != nil) {
		d.Lose(d.line, fmt.Sprintf("a field of this %s record is missing or has an unexpected type", r.kind))
	}
	if r.uuid != "" {
		d.state.Chained = r.parent != ""
	}
	d.chain.add(r, d.at)
}

func (d *Decoder) dispatch(r *record, data []byte) (holdsFacts bool, err error) {
	switch {
	case (r.kind == "user" || r.kind == "assistant") && (r.hasContent || r.session() != ""):
		d.identify(r)
		return true, d.conversation(d.threadOf(r), r)
	case r.kind == "progress" && r.progress == "agent_progress":
		d.identify(r)
		return true, d.nested(r)
	case r.kind == "progress" && r.hookEvent == "PreToolUse":
		d.hookStarted(r)
	case r.kind == "user", r.kind == "assistant", r.kind == "progress": // some other program's log, or a tool's output
	case r.session() == "":
		d.other(r)
	case r.kind == "attachment":
		d.identify(r)
		return true, d.attachment(d.threadOf(r), r)
	case r.kind == "system":
		return d.system(r, data)
	case r.kind == "result":
		d.identify(r)
		return true, d.endOfRun(r, data)
	case r.kind == "call-started": // 2.1.358 writes it when a call has been approved.
		d.identify(r)
		d.state.Run.noteRunning(r.toolUseID, running{Started: r.time})
	case r.kind == "cost-state":
		d.identify(r)
		d.costState(r)
	default:
		d.other(r)
	}
	return false, nil
}

// other accounts for a record of a type that holds no fact.
func (d *Decoder) other(r *record) {
	switch {
	case r.kind == "" && r.session() != "" && r.hasContent:
		d.Lose(d.line, "this record has a message, but no type")
	case r.kind == "summary" || r.kind == "file-history-snapshot" || bookkeeping[r.kind] && r.session() != "":
		d.identify(r)
	case r.kind != "" && !bookkeeping[r.kind] && len(d.state.Unknown) < 64:
		d.state.Unknown[keep(clip(r.kind, 64))]++
	}
}

// identify takes r as proof that the file is a transcript.
func (d *Decoder) identify(r *record) {
	if r.isStream() {
		d.file.Format = facts.FormatStream
	} else if d.file.Format == facts.FormatOther {
		d.file.Format = facts.FormatNative
	}
}

// sessionOf falls back on the file's name, which the CLI makes from the session id.
func (d *Decoder) sessionOf(r *record) string {
	if id := r.session(); id != "" {
		return id
	}
	return strings.TrimSuffix(filepath.Base(d.file.Path), filepath.Ext(d.file.Path))
}

func (d *Decoder) isForgotten(r *record) bool {
	if len(d.forgotten.Sessions) > 0 && slices.Contains(d.forgotten.Sessions, d.sessionOf(r)) {
		return true
	}
	if d.forgotten.Before.IsZero() || r.session() == "" {
		return false
	}
	at := r.time
	if at.IsZero() && r.kind == "result" && d.existing(r) != nil { // it has no time, and belongs to what is kept
		return false
	}
	if at.IsZero() {
		at = time.Unix(0, d.file.Modified)
	}
	return at.Before(d.forgotten.Before)
}

// isReplay reports whether t has had r before. A second compaction appends old lines again.
func (t *thread) isReplay(r *record, what uint64) (hash int64, replay bool) {
	if r.uuid == "" {
		return 0, false
	}
	hash = int64(xxh3.HashStringSeed(r.uuid, what))
	replay = t.records[hash]
	t.records[hash] = true
	return hash, replay
}

// event records e in t, unless r is a replay. It reports whether it did.
func (d *Decoder) event(t *thread, r *record, e facts.Event) bool {
	hash, replay := t.isReplay(r, xxh3.HashString(string(e.Kind)+e.Ref)+uint64(e.Call))
	if replay {
		d.at = position{}
		return false
	}
	e.Record = hash
	e.Thread, e.Turn, e.Line, e.Time = t.ID, d.at.in(t), d.line, r.time
	d.batch.Events = append(d.batch.Events, e)
	return true
}
