package report

import "slices"

// Table is a list of a report that SQL can be asked about.
type Table struct {
	Name   string
	Rows   any      // a slice of structs, whose JSON fields are the columns
	Omit   []string // the fields that are no columns
	Hidden []string // the columns that quote a transcript
}

// Tables returns the lists of r that `query` and `export` offer.
func (r *Report) Tables() []Table {
	return []Table{
		table("blocks", r.Blocks, "reads", "loads", "delegated_reads"),
		table("reads", r.blockReads()),
		table("findings", r.Findings),
		table("episodes", r.Episodes),
		table("causes", r.Causes),
		table("hooks", r.Hooks),
		table("bill", r.Bill),
		table("bill_days", r.BillDays),
	}
}

func table[T any](name string, rows []T, omit ...string) Table {
	return Table{Name: name, Rows: rows, Omit: omit, Hidden: hiddenFields[T]()}
}

// blockRead is a read in the window of a block. Windows overlap, so one call can be several of these.
type blockRead struct {
	BlockID string `json:"block_id" show:"public"`
	Read
	Nearest bool `json:"nearest"` // no later block has this read
}

func (r *Report) blockReads() []blockRead {
	type readKey struct{ call, set string }
	seen := map[readKey]bool{}
	var reads []blockRead
	for _, b := range slices.Backward(r.Blocks) {
		for _, read := range slices.Backward(b.Reads) {
			key := readKey{read.CallID, read.Set}
			reads = append(reads, blockRead{BlockID: b.ID, Read: read, Nearest: !seen[key]})
			seen[key] = true
		}
	}
	slices.Reverse(reads)
	return reads
}
