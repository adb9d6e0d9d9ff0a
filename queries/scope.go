package queries

import (
	"context"
	"errors"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/secret"
	"bro-audit/queries/internal/duck"
)

// Scope chooses sessions. The zero Scope is everything in the store.
type Scope struct {
	Files        []int64  // only what these hold, unless nil
	Sessions     []string // ids, or the starts of ids
	Projects     []string // folders, or their last names
	Origins      []string // the stores that it was imported from, or Local
	Since, Until time.Time
	Last         int
}

// Local is the origin of what was not imported.
const Local = "local"

// Select sets the scope of the questions that follow.
func (s *Store) Select(ctx context.Context, scope Scope) error {
	err := s.exec(ctx, sql("listed"),
		duck.Bool("every_file", scope.Files == nil), duck.Ints("files", scope.Files),
		duck.Texts("origins", scope.Origins), duck.Text("local", Local))
	var named []string
	if err == nil && len(scope.Sessions) > 0 {
		named, err = all[string](ctx, s, sql("named"), duck.Texts("sessions", scope.Sessions))
	}
	if err != nil {
		return err
	}
	return s.exec(ctx, sql("scope"),
		duck.Bool("every_session", len(scope.Sessions) == 0), duck.Texts("sessions", named),
		duck.Texts("projects", scope.Projects),
		duck.Time("since", scope.Since), duck.Time("until", scope.Until), duck.Int("last", scope.Last))
}

// HasProject reports whether a session started in one of some folders.
func (s *Store) HasProject(ctx context.Context, folders []string) (bool, error) {
	return one[bool](ctx, s, sql("has_project"), duck.Texts("folders", folders))
}

// Threads lists the threads in scope. Their Project is that of their session.
func (s *Store) Threads(ctx context.Context) ([]facts.ThreadCopy, error) {
	return all[facts.ThreadCopy](ctx, s, sql("threads"))
}

// SubagentTypes visits the subagents in scope whose type is known. Each has only its ID and AgentType.
func (s *Store) SubagentTypes(ctx context.Context, visit func(*facts.ThreadCopy)) error {
	return each(ctx, s, sql("subagent_types"), visit)
}

// Totals counts what is in scope. Copies of a turn or a call count once.
type Totals struct {
	Turns, Calls int
	LatestTurns  int // of the latest session
	Skipped      int // files that are no transcripts
	Spending     []facts.Spending
	Hooks        []facts.HookTally
}

// Totals counts what is in scope.
func (s *Store) Totals(ctx context.Context) (t Totals, err error) {
	err = errors.Join(into(ctx, s, &t.Hooks, sql("hook_tallies")), into(ctx, s, &t.Spending, sql("spending")))
	if err != nil {
		return t, err
	}
	for i, tally := range t.Hooks { // An older extractor may have stored them.
		t.Hooks[i].Command = secret.Mask(tally.Command)
		t.Hooks[i].Message = secret.Mask(tally.Message)
	}
	for _, model := range t.Spending {
		t.Turns += model.Turns
		t.Calls += model.Calls
		t.LatestTurns += model.Latest
	}
	t.Skipped, err = one[int](ctx, s, sql("skipped"))
	return t, err
}

// IncompleteLine is the message for a last line that may still be being written.
const IncompleteLine = "last line is incomplete"

// Damage is a place in a file that could not be read.
type Damage struct {
	Path    string `db:"path"`
	Line    int    `db:"line"`
	Message string `db:"message"`
	Lost    bool   `db:"lost"` // false for a last line that may yet be completed
}

// Damage lists the damage to the sessions in scope, and to transcripts whose
// session is unknown.
func (s *Store) Damage(ctx context.Context) ([]Damage, error) {
	return all[Damage](ctx, s, sql("damage"), duck.Text("incomplete", IncompleteLine))
}

// Tally is how often something was seen.
type Tally struct {
	Kind  string `db:"kind"` // cli_version, model or record_type
	Name  string `db:"name"`
	Count int    `db:"count"`
}

// Tallies counts the CLI versions and models in scope, and the record types that
// the decoder does not know.
func (s *Store) Tallies(ctx context.Context) ([]Tally, error) {
	return all[Tally](ctx, s, sql("tallies"))
}

// SessionsOf lists the sessions that some files hold.
func (s *Store) SessionsOf(ctx context.Context, files []int64) ([]string, error) {
	return all[string](ctx, s, sql("sessions_of"), duck.Ints("files", files))
}

// Extent is how much happened in some time.
type Extent struct {
	Turns    int `db:"turns"`
	Sessions int `db:"sessions"`
}

// Split counts what is in scope before a time, and from then on.
func (s *Store) Split(ctx context.Context, at time.Time) (sides [2]Extent, err error) {
	rows, err := all[Extent](ctx, s, sql("split"), duck.Time("at", at))
	copy(sides[:], rows)
	return sides, err
}

// Mentions reports whether anything in scope shows a memory of a type, or a file named after that.
func (s *Store) Mentions(ctx context.Context, memoryType string) (bool, error) {
	return one[bool](ctx, s, sql("mentions"), duck.Text("word", memoryType))
}
