package queries

import (
	"context"
	"strings"
	"time"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/queries/internal/duck"
)

// Calendar says how the bill's sums are divided in time.
type Calendar struct {
	Zone  *time.Location
	Split time.Time // sums are also divided here, unless it is zero
}

// params gives the zone as the times at which its offset changes, since DuckDB knows a zone only by its name.
func (c Calendar) params() []duck.Param {
	var changes, offsets []int64
	horizon := time.Now().AddDate(2, 0, 0)
	at := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).In(c.Zone) // No transcript is older.
	for {
		_, offset := at.Zone()
		offsets = append(offsets, int64(offset))
		_, at = at.ZoneBounds()
		if at.IsZero() || at.After(horizon) {
			return []duck.Param{duck.Ints("changes", changes), duck.Ints("offsets", offsets), duck.Time("split", c.Split)}
		}
		changes = append(changes, at.Unix())
	}
}

// dated returns a question whose rows have a facts.When.
func dated(name string) string { return strings.ReplaceAll(sql(name), "{when}", sql("when")) }

// HookWaits sums up the time that the sessions in scope waited for hooks.
func (s *Store) HookWaits(ctx context.Context, c Calendar) ([]facts.HookWait, error) {
	return all[facts.HookWait](ctx, s, dated("hook_waits"), c.params()...)
}

// Objections sums up the objections in scope, and the turns after them.
func (s *Store) Objections(ctx context.Context, c Calendar) ([]facts.Objections, error) {
	return all[facts.Objections](ctx, s, dated("objections"), c.params()...)
}

// Injections sums up the context that hooks added in scope.
func (s *Store) Injections(ctx context.Context, c Calendar) ([]facts.Injections, error) {
	return all[facts.Injections](ctx, s, dated("injections"), c.params()...)
}

// slowEdit is the time above which an older CLI's Edit or Write is taken to have waited for a person.
const slowEdit = 5 * time.Second

// EachApproved visits each call in scope that a person approved, or seems to have, once and in no order.
func (s *Store) EachApproved(ctx context.Context, c Calendar, visit func(facts.Approved)) error {
	params := append(c.params(),
		duck.Int("slow_ms", slowEdit.Milliseconds()), duck.Texts("writers", call.Tools(call.Writer, call.Editor)),
		duck.Texts("spawners", call.Tools(call.Spawner)), duck.Texts("dialogue", call.Tools(call.Question, call.Plan)))
	return each(ctx, s, dated("approvals"), func(row *facts.Approved) { visit(*row) }, params...)
}
