package facts

import "time"

// Format is what a file turned out to hold.
type Format string

// The formats.
const (
	FormatOther   Format = ""        // no transcript record, so far
	FormatNative  Format = "native"  // a file that the CLI keeps
	FormatStream  Format = "stream"  // the output of --output-format stream-json
	FormatArchive Format = "archive" // it holds other files, each of which has a row of its own
	FormatBinary  Format = "binary"  // it is named as JSONL, but is not text, so it counts as a lost record
)

// Cursor marks how much of a file has been read, and recognises those bytes.
// Offsets count UTF-8 bytes, whatever the file's own encoding.
type Cursor struct {
	Offset int64  `db:"cursor_offset"`
	Lines  int    `db:"cursor_lines"` // newlines before Offset
	Head   uint32 `db:"head_crc"`     // CRC of the first bytes read
	Tail   uint32 `db:"tail_crc"`     // CRC of the last bytes read
	Sum    uint32 `db:"crc"`          // of all bytes read
}

// Stamp is what a sync needs to tell that a file has nothing new.
type Stamp struct {
	ID        int64  `db:"file_id"`
	Size      int64  `db:"size"`
	Modified  int64  `db:"modified_ns"` // in Unix nanoseconds
	Extractor int    `db:"extractor"`
	Format    Format `db:"format"`
}

// File is one generation of one path. A rewrite starts a new generation.
type File struct {
	Stamp
	Path       string `db:"path"`
	Generation int    `db:"generation"`
	Cursor     Cursor
	Incomplete bool   `db:"incomplete"`     // half a line follows the cursor
	State      string `db:"state"`          // the decoder's own, as JSON
	Origin     string `db:"origin,null"`    // the store that it was imported from
	Rewritten  bool   `db:"rewritten,null"` // that store has a later generation of its path
}

// Batch is what was read from one file, up to File.Cursor.
//
// Its rows add to those of earlier batches. Only File, Threads and the last
// turn of each thread can still change, so each batch has them again.
type Batch struct {
	File    File
	Mode    Mode
	Bytes   int64 // of the file, read for this batch
	Threads []Thread
	Turns   []Turn
	Calls   []Call
	Results []Result
	Errors  []Error
	Events  []Event
	Hooks   []HookRun
	Damage  []Damage
}

// Rows returns the number of rows in b.
func (b *Batch) Rows() int {
	return 1 + len(b.Threads) + len(b.Turns) + len(b.Calls) + len(b.Results) +
		len(b.Errors) + len(b.Events) + len(b.Hooks) + len(b.Damage)
}

// Mode says how a batch relates to the stored rows of its file.
type Mode int

// The modes.
const (
	Create   Mode = iota // there are none
	Continue             // it follows them
	Replace              // it takes their place: the same bytes were read again
)

// Memory is what the decoder must recall to go on where it stopped.
type Memory struct {
	Threads []Thread
	Turns   []Turn
	Calls   []SeenCall
	Records []SeenRecord
}

// SeenCall is a call or a result that an earlier batch had.
type SeenCall struct {
	CallKey
	Turn      int    `db:"turn"` // 0 if only the result was seen
	ToolUseID string `db:"tool_use_id"`
	Tool      string `db:"tool"`
	Answered  bool   `db:"answered"`
}

// SeenRecord is an event that an earlier batch had.
type SeenRecord struct {
	Thread ThreadID `db:"thread_id"`
	Record int64    `db:"record"`
}

// Forgotten is the history that the user removed, and that must not come back.
type Forgotten struct {
	Before   time.Time
	Sessions []string
}
