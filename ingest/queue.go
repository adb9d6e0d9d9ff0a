package ingest

import (
	"context"

	"golang.org/x/sync/semaphore"

	"bro-audit/internal/facts"
)

// queueRows is enough for the decoders to go on while the writer flushes, which takes no batch.
const queueRows = 48 << 10

// queue takes batches from the decoders to the writer. Its limit is in rows, since a batch has ten or a million.
type queue struct {
	batches chan *facts.Batch
	room    *semaphore.Weighted
}

func newQueue() queue {
	return queue{make(chan *facts.Batch, queueRows), semaphore.NewWeighted(queueRows)}
}

func weight(b *facts.Batch) int64 { return int64(min(1+b.Rows(), queueRows)) }

// put waits until there is room for b.
func (q queue) put(ctx context.Context, b *facts.Batch) error {
	err := q.room.Acquire(ctx, weight(b))
	if err == nil {
		q.batches <- b
	}
	return err
}

func (q queue) close() { close(q.batches) }

// all yields each batch until q is closed.
func (q queue) all(yield func(*facts.Batch) bool) {
	for b := range q.batches {
		if q.room.Release(weight(b)); !yield(b) {
			return
		}
	}
}
