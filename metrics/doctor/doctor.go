// Package doctor finds what needs action, and what bro-audit may be missing. A store and the report
// on it go in, and a Checkup comes out.
package doctor

import (
	"context"

	"bro-audit/internal/permission"
	"bro-audit/metrics/permissions"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// Checkup is what `bro-audit doctor` found.
type Checkup struct {
	Report       *report.Report      `json:"-"`
	Sources      []string            `json:"sources"`
	Inputs       report.Inputs       `json:"inputs"`
	Archive      *Archive            `json:"archive"` // nil when paths were given
	Versions     []Seen              `json:"cli_versions"`
	Models       []Seen              `json:"models"`
	UnknownTypes []Seen              `json:"unknown_record_types"`
	Damage       []report.Diagnostic `json:"damage"`
	Unclaimed    []Cluster           `json:"unclaimed_errors"`

	DroppedSettings []report.Diagnostic  `json:"dropped_settings"` // the settings files that the CLI ignores
	IdleDenies      []report.CheckedRule `json:"idle_deny_rules"`  // those that can match no call
}

// Seen is a name, and in how many turns or records it was seen.
type Seen struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Archive says how much of what Claude Code will delete is not in the store yet.
type Archive struct {
	Store         string `json:"store"`
	Problem       string `json:"problem,omitempty"` // why it could not be opened
	Unarchived    int    `json:"unarchived_files"`
	RetentionDays int    `json:"retention_days"`
	DaysLeft      *int   `json:"days_left"` // for the oldest of those files
}

// Examine returns the checkup of what r covers, which is still the store's scope.
func Examine(ctx context.Context, store *queries.Store, p *policy.Policy, settings permission.Settings, r *report.Report) (*Checkup, error) {
	tallies, err := store.Tallies(ctx)
	if err != nil {
		return nil, err
	}
	seen := func(kind string) []Seen {
		list := []Seen{}
		for _, t := range tallies {
			if t.Kind == kind {
				list = append(list, Seen{Name: t.Name, Count: t.Count})
			}
		}
		return list
	}
	unclaimed, err := unclaimedErrors(ctx, store, p)
	return &Checkup{
		Report: r, Sources: r.Scope.Sources, Inputs: r.Inputs, Damage: r.Diagnostics, Unclaimed: unclaimed,
		Versions: seen("cli_version"), Models: seen("model"), UnknownTypes: seen("record_type"),
		DroppedSettings: permissions.Dropped(settings), IdleDenies: permissions.IdleDenies(settings),
	}, err
}
