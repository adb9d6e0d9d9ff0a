package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"bro-audit/ingest"
	"bro-audit/internal/textfile"
	"bro-audit/queries"
)

// defaultRetention is how many days Claude Code keeps a transcript, unless its settings say otherwise.
const defaultRetention = 30

// RetentionDays returns how long Claude Code keeps the transcripts of a configuration folder.
func RetentionDays(configDir string) int {
	settings := struct {
		Days int `json:"cleanupPeriodDays"`
	}{defaultRetention}
	text, _ := textfile.Read(filepath.Join(configDir, "settings.json"))
	_ = json.Unmarshal(text, &settings) // without settings, the default holds
	return settings.Days
}

// Compare fills in how many of the listed files the store lacks. A store that open cannot open is
// a finding here, and no error.
func (a *Archive) Compare(ctx context.Context, list *ingest.Listing, open func() (*queries.Store, error)) error {
	pending := list.Sources
	store, err := open()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		a.Problem = "not created yet"
	case errors.Is(err, queries.ErrOutdated):
		a.Problem = "from an older bro-audit; the next sync upgrades it"
	case err != nil:
		a.Problem = err.Error()
	default:
		pending, err = ingest.Pending(ctx, store, list)
		if err := errors.Join(err, store.Close()); err != nil {
			return err
		}
	}
	a.Unarchived = len(pending)
	if len(pending) > 0 {
		oldest := slices.MinFunc(pending, func(a, b ingest.Source) int { return cmp.Compare(a.Modified, b.Modified) })
		age := time.Since(time.Unix(0, oldest.Modified))
		a.DaysLeft = new(max(0, a.RetentionDays-int(age.Hours()/24)))
	}
	return nil
}
