package queries

import (
	"context"
	"time"

	"bro-audit/internal/facts"
)

// Scope chooses sessions. The zero Scope is everything in the store.
type Scope struct {
	Files        []int64  // only what these hold, unless nil
	Sessions     []string // ids, or the starts of ids
	Projects     []string // folders, or their last names
	Since, Until time.Time
	Last         int
}

// Thread is a thread in scope, with its file.
type Thread struct {
	facts.Thread
	FileID     int64
	Path       string
	Generation int
	Format     facts.Format
	Incomplete bool // the file ends in half a line
	Rank       int  // of its session: 1 is the latest, 0 one that only warmed up
}

// Select sets the scope of the questions that follow.
func (s *Store) Select(ctx context.Context, scope Scope) error {
	return s.script(ctx, sql("scope"),
		param("every_file", scope.Files == nil), param("files", orEmpty(scope.Files)),
		param("sessions", orEmpty(scope.Sessions)), param("projects", orEmpty(scope.Projects)),
		param("since", scope.Since), param("until", scope.Until), param("last", scope.Last))
}

// HasProject reports whether a session started in one of some folders.
func (s *Store) HasProject(ctx context.Context, folders []string) (bool, error) {
	return one(ctx, s, sql("has_project"), (*row).bool, param("folders", folders))
}

// Threads lists the threads in scope. Their Project is that of their session.
func (s *Store) Threads(ctx context.Context) ([]Thread, error) {
	return all(ctx, s, sql("threads"), func(r *row) Thread {
		return Thread{
			Thread: scanThread(r), FileID: r.int64(), Path: r.string(), Generation: r.int(),
			Format: facts.Format(r.string()), Incomplete: r.bool(), Rank: r.int(),
		}
	})
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Totals counts what is in scope. Copies of a turn or a call count once.
type Totals struct {
	Turns, Calls int
	LatestTurns  int // of the latest session
	Skipped      int // files that are no transcripts
}

// Totals counts what is in scope.
func (s *Store) Totals(ctx context.Context) (Totals, error) {
	return one(ctx, s, sql("totals"), func(r *row) Totals {
		return Totals{Turns: r.int(), Calls: r.int(), LatestTurns: r.int(), Skipped: r.int()}
	})
}

// IncompleteLine is the message for a last line that may still be being written.
const IncompleteLine = "last line is incomplete"

// Damage is a place in a file that could not be read.
type Damage struct {
	Path    string
	Line    int
	Message string
	Lost    bool // false for a last line that may yet be completed
}

// Damage lists the damage to the sessions in scope, and to transcripts whose
// session is unknown.
func (s *Store) Damage(ctx context.Context) ([]Damage, error) {
	return all(ctx, s, sql("damage"), func(r *row) Damage {
		return Damage{Path: r.string(), Line: r.int(), Message: r.string(), Lost: r.bool()}
	}, param("incomplete", IncompleteLine))
}

// Tally is how often something was seen.
type Tally struct {
	Kind  string // cli_version, model or record_type
	Name  string
	Count int
}

// Census tallies the CLI versions and models in scope, and the record types that
// the decoder does not know.
func (s *Store) Census(ctx context.Context) ([]Tally, error) {
	return all(ctx, s, sql("census"), func(r *row) Tally {
		return Tally{Kind: r.string(), Name: r.string(), Count: r.int()}
	})
}

// SessionsOf lists the sessions that some files hold.
func (s *Store) SessionsOf(ctx context.Context, files []int64) ([]string, error) {
	return all(ctx, s, sql("sessions_of"), (*row).string, param("files", files))
}
