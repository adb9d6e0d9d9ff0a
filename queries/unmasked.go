package queries

import (
	"context"

	"bro-audit/internal/facts"
	"bro-audit/internal/secret"
)

// unmasked is the set of files whose rows were stored before secrets were masked.
// Those rows stay as they are in the store, and are masked as they are handed out.
type unmasked map[int64]bool

func (s *Store) unmasked(ctx context.Context) (unmasked, error) {
	files := unmasked{}
	err := each(ctx, s, "SELECT file_id FROM files WHERE extractor < 3", func(id *int64) { files[*id] = true })
	return files, err
}

func (u unmasked) mask(thread facts.ThreadID, texts ...*string) {
	if u[thread.File()] {
		for _, text := range texts {
			*text = secret.Mask(*text)
		}
	}
}

func (u unmasked) maskExchange(x *facts.Exchange) {
	u.mask(x.Thread, &x.Command, &x.Path, &x.ErrorText, &x.Paths)
	if u[x.Thread.File()] {
		x.Args = secret.MaskJSON(x.Args)
	}
}

func (u unmasked) maskActivity(a *facts.Activity) {
	for i := range a.Calls {
		u.maskExchange(&a.Calls[i])
	}
	for i, e := range a.Events {
		u.mask(e.Thread, &a.Events[i].Ref, &a.Events[i].Detail)
	}
	for i, h := range a.Hooks {
		u.mask(h.Thread, &a.Hooks[i].Command)
	}
}
