package auditlog

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"bro-audit/internal/facts"
	"bro-audit/internal/tmb"
)

// Event is a cost event in the shape of an audit row.
type Event struct {
	EventType string            `json:"event_type"`
	FromNode  string            `json:"from_node"`
	Summary   string            `json:"summary"`
	CreatedAt string            `json:"created_at"`
	Content   facts.CostContent `json:"content_json"`
}

// NewEvent words e.
func NewEvent(e facts.CostEvent) Event {
	return Event{
		EventType: facts.RecoveryCost, FromNode: facts.Emitter, Content: e.Content,
		CreatedAt: e.Time.UTC().Format("2006-01-02T15:04:05.000Z"),
		Summary:   tmb.Summary(e),
	}
}

// Changes counts what Insert did.
type Changes struct{ Inserted, Updated, Unchanged int }

// Insert writes events into the audit table of a trajectory database, in one
// transaction. It updates its own row of a block whose count has changed, and
// touches no other. Nothing else in bro-audit writes to a user's database.
func Insert(ctx context.Context, path string, events []Event) (changes Changes, err error) {
	log, err := Stat(path)
	if err != nil {
		return changes, err
	}
	db, err := openSQLite(log.Path, "mode=rw&_txlock=immediate")
	if err != nil {
		return changes, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := checkTarget(ctx, db); err != nil {
		return changes, err
	}

	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return changes, err
	}
	changes, err = upsert(ctx, tx, events)
	if err != nil {
		return Changes{}, errors.Join(err, tx.Rollback())
	}
	return changes, tx.Commit()
}

func checkTarget(ctx context.Context, db *sql.DB) error {
	ok, err := hasColumns(ctx, db, "audit", "content_json")
	if err != nil {
		return err
	}
	if !ok {
		return errors.New("it has no audit table with event_type and content_json; " +
			"one with only a ledger must be upgraded by TMB first")
	}
	var hasIssue bool
	err = db.QueryRowContext(ctx, "SELECT count(*) > 0 FROM issues WHERE id = ?", tmb.SystemIssue).Scan(&hasIssue)
	if err == nil && !hasIssue {
		return fmt.Errorf("it has no system issue (id %d) to file the events under", tmb.SystemIssue)
	}
	return nil
}

func upsert(ctx context.Context, tx *sql.Tx, events []Event) (changes Changes, err error) {
	own, err := ownRows(ctx, tx)
	for i := 0; err == nil && i < len(events); i++ {
		e := events[i]
		content, _ := json.Marshal(e.Content) // strings and a number always encode
		switch old, ok := own[tmb.BlockOf(e.Summary)]; {
		case !ok:
			changes.Inserted++
			_, err = tx.ExecContext(ctx, `
			INSERT INTO audit (issue_id, from_node, event_type, summary, content_json, created_at)
				VALUES (?, ?, ?, ?, ?, ?)`,
				tmb.SystemIssue, e.FromNode, e.EventType, e.Summary, string(content), e.CreatedAt)
		case old.content != string(content):
			changes.Updated++
			_, err = tx.ExecContext(ctx, "UPDATE audit SET summary = ?, content_json = ? WHERE rowid = ?",
				e.Summary, string(content), old.id)
		default:
			changes.Unchanged++
		}
	}
	return changes, err
}

type ownRow struct {
	id      int64
	content string
}

// ownRows returns the rows that earlier runs wrote, by block.
func ownRows(ctx context.Context, tx *sql.Tx) (map[string]ownRow, error) {
	rows, err := tx.QueryContext(ctx, `SELECT rowid, ifnull(summary, ''), ifnull(content_json, '')
		FROM audit WHERE from_node = ? AND event_type = ?`, facts.Emitter, facts.RecoveryCost)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	own := map[string]ownRow{}
	for rows.Next() {
		var row ownRow
		var summary string
		if err := rows.Scan(&row.id, &summary, &row.content); err != nil {
			return nil, err
		}
		own[tmb.BlockOf(summary)] = row
	}
	return own, rows.Err()
}
