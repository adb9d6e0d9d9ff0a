package ingest

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"bro-audit/ingest/internal/jsonscan"
	"bro-audit/internal/facts"
)

// extractor is the version of what the decoder extracts. Raise it with every
// change to that, and files that still exist are read again.
const extractor = 1

// decoder turns the records of one file into facts. However the file is cut
// into batches, the facts are the same.
type decoder struct {
	file      facts.File
	cursor    *tracker
	flushed   int64 // the cursor's offset at the last flush
	state     state
	forgotten facts.Forgotten
	threads   []*thread
	batch     *facts.Batch
	names     names
	line      int
	cwd       string // of the last call
	*scratch         // while it scans
}

// scratch is a decoder's working space, reused from record to record and from file to file.
type scratch struct {
	buffer        []byte
	scanner       jsonscan.Scanner
	record, inner record
	echoes        echoes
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
	Sidechain []link         `json:"sidechain,omitempty"` // see sidechainOf
	Run       run            `json:"run,omitzero"`
	Skill     facts.CallKey  `json:"skill,omitzero"`     // the Skill call whose body comes next
	Skipping  bool           `json:"skipping,omitempty"` // the cursor is in an over-long line
	Unknown   map[string]int `json:"unknown,omitempty"`  // counts by record type; read by doctor
}

func newDecoder(file facts.File, mode facts.Mode, forgotten facts.Forgotten) *decoder {
	return &decoder{
		file: file, cursor: new(tracker), forgotten: forgotten, names: names{},
		state: state{Threads: map[string]int{}, Unknown: map[string]int{}},
		batch: newBatch(mode),
	}
}

var batches = sync.Pool{New: func() any { return new(facts.Batch) }}

func newBatch(mode facts.Mode) *facts.Batch {
	b := batches.Get().(*facts.Batch)
	b.Mode = mode
	return b
}

// recycle lets a later batch reuse the room of one that has been saved.
func recycle(b *facts.Batch) {
	*b = facts.Batch{Turns: b.Turns[:0], Calls: b.Calls[:0], Results: b.Results[:0], Errors: b.Errors[:0], Events: b.Events[:0]}
	batches.Put(b)
}

// flush returns the facts found since the last flush.
func (d *decoder) flush() *facts.Batch {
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
	saved, _ := json.Marshal(d.state) // strings and numbers always encode
	d.file.Cursor, d.file.State = d.cursor.Cursor, string(saved)
	b.File, b.Bytes = d.file, d.cursor.Offset-d.flushed
	d.flushed = d.cursor.Offset
	return b
}

// parse reads the object that data starts with into d.record. It returns how far
// it got, and whether that is the object's end.
func (d *decoder) parse(data []byte) (n int, whole bool) {
	if len(data) == 0 || data[0] != '{' {
		return 0, false
	}
	d.scanner = jsonscan.New(data)
	d.record.read(&d.scanner, &d.echoes, &d.inner)
	return d.scanner.End()
}

// accept takes the facts of the record that was parsed from data.
func (d *decoder) accept(data []byte) {
	r := &d.record
	if d.isForgotten(r) {
		d.identify(r)
		return
	}

	var err error
	switch r.kind {
	case "user", "assistant":
		if !r.hasContent && r.session() == "" {
			return // some other program's log
		}
		d.identify(r)
		err = d.conversation(d.threadOf(r), r)
	case "progress":
		if r.progress != "agent_progress" {
			return
		}
		d.identify(r)
		err = d.nested(r)
	case "attachment":
		err = d.attachment(r)
	case "system":
		if !systemFacts[r.subtype] {
			return
		}
		err = d.system(r, data)
	case "result":
		d.endOfRun(r)
	default:
		d.other(r)
		return
	}
	if d.scanner.Mismatch || err != nil {
		d.lose(fmt.Sprintf("a field of this %s record is missing or has an unexpected type", r.kind))
	}
}

// other accounts for a record of a type that holds no fact.
func (d *decoder) other(r *record) {
	switch {
	case r.kind == "" && r.session() != "" && r.hasContent:
		d.lose("this record has a message, but no type")
	case r.kind == "summary" || r.kind == "file-history-snapshot" || bookkeeping[r.kind] && r.session() != "":
		d.identify(r)
	case r.kind != "" && !bookkeeping[r.kind] && len(d.state.Unknown) < 64:
		d.state.Unknown[d.names.keep(clip(r.kind, 64))]++
	}
}

// identify takes r as proof that the file is a transcript.
func (d *decoder) identify(r *record) {
	if r.isStream() {
		d.file.Format = facts.FormatStream
	} else if d.file.Format == facts.FormatOther {
		d.file.Format = facts.FormatNative
	}
}

// sessionOf falls back on the file's name, which the CLI makes from the session id.
func (d *decoder) sessionOf(r *record) string {
	if id := r.session(); id != "" {
		return id
	}
	return strings.TrimSuffix(filepath.Base(d.file.Path), filepath.Ext(d.file.Path))
}

func (d *decoder) isForgotten(r *record) bool {
	if len(d.forgotten.Sessions) > 0 && slices.Contains(d.forgotten.Sessions, d.sessionOf(r)) {
		return true
	}
	if d.forgotten.Before.IsZero() || r.session() == "" {
		return false
	}
	at := r.time()
	if at.IsZero() {
		at = time.Unix(0, d.file.Modified)
	}
	return at.Before(d.forgotten.Before)
}

func (d *decoder) lose(message string) {
	d.batch.Damage = append(d.batch.Damage, facts.Damage{
		Thread: facts.NewThreadID(d.file.ID, d.state.Last), Line: d.line, Message: message,
	})
}

// event records e in t, unless r is a replay. It reports whether it did.
func (d *decoder) event(t *thread, r *record, e facts.Event) bool {
	if r.uuid != "" {
		e.Record = int64(xxh3.HashStringSeed(r.uuid, xxh3.HashString(string(e.Kind)+e.Ref)+uint64(e.Call)))
		if t.records[e.Record] {
			return false
		}
		t.records[e.Record] = true
	}
	e.Thread, e.Turn, e.Line, e.Time = t.ID, t.Turns, d.line, r.time()
	d.batch.Events = append(d.batch.Events, e)
	return true
}
