package ingest

import (
	"sync"

	"bro-audit/internal/facts"
)

// queueRows is enough for the other decoders to go on while one waits for the store to flush.
const queueRows = 64 << 10

// queue has the decoders take turns at saving their batches, in order. A goroutine of its own
// would get only a share of a core for that, and be left to catch up alone at the end.
type queue struct {
	save func(*facts.Batch) error

	saving sync.Mutex
	err    error // the first of save's

	mu      sync.Mutex
	waiting []*facts.Batch
	rows    int
}

// put saves b, or leaves it to whoever saves next.
func (q *queue) put(b *facts.Batch) error {
	q.mu.Lock()
	q.waiting, q.rows = append(q.waiting, b), q.rows+b.Rows()
	isFull := q.rows > queueRows
	q.mu.Unlock()
	if isFull {
		return q.drain()
	}
	if !q.saving.TryLock() {
		return nil
	}
	defer q.saving.Unlock()
	return q.saveWaiting()
}

// drain saves all that was put.
func (q *queue) drain() error {
	q.saving.Lock()
	defer q.saving.Unlock()
	return q.saveWaiting()
}

func (q *queue) saveWaiting() error {
	q.mu.Lock()
	batches := q.waiting
	q.waiting, q.rows = nil, 0
	q.mu.Unlock()
	for i := 0; i < len(batches) && q.err == nil; i++ {
		q.err = q.save(batches[i])
	}
	return q.err
}
