// Package cache keeps values in a file from one run of a program to the next. The file is
// disposable: whatever goes wrong with it, a value is only not found.
package cache

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Key names a value.
type Key struct {
	Slot   int64        // a value takes the place of any other in its slot
	Inputs xxh3.Uint128 // a hash of all that it was made from
}

// Hash returns a hash for a Key. v must hold no map, whose order is random.
func Hash[T any](v T) xxh3.Uint128 { return xxh3.Hash128(encode(make([]byte, 0, 2<<10), &v)) }

// header stands before each value. The file is a log of those, to which several processes can append.
type header struct {
	Key
	Size int64
	Sum  uint64 // of the value, its inputs and the program
}

const headerSize = int64(unsafe.Sizeof(header{}))

type entry struct {
	header
	offset int64
}

// Cache has what its file had when it was opened. It is safe for concurrent use.
type Cache[T any] struct {
	file    *os.File
	program uint64
	entries map[int64]entry // by slot

	mu     sync.Mutex
	unsent []byte // whole values, each with its header
}

// Open opens the cache at path, or makes it. What another build of the program has left there is never used.
func Open[T any](path string) (*Cache[T], error) {
	name, err := os.Executable()
	if err != nil {
		return nil, err
	}
	program, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	c := &Cache[T]{program: xxh3.HashString(fmt.Sprint(name, program.Size(), program.ModTime().UnixNano())), entries: map[int64]entry{}}
	if c.file, err = os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
		return nil, err
	}
	if !c.index() {
		clear(c.entries)
		_ = c.file.Truncate(0) // or else the next run tries again
	}
	return c, nil
}

// index notes where each value is. It reports whether the file is worth keeping: whole, and no more than half waste.
func (c *Cache[T]) index() bool {
	r, offset, waste := bufio.NewReaderSize(c.file, 64<<10), int64(0), int64(0)
	for {
		var h header
		if err := binary.Read(r, binary.LittleEndian, &h); err != nil {
			return errors.Is(err, io.EOF) && 2*waste <= offset
		}
		if _, err := r.Discard(int(h.Size)); err != nil {
			return false
		}
		if old, taken := c.entries[h.Slot]; taken {
			waste += headerSize + old.Size
		}
		offset += headerSize
		c.entries[h.Slot], offset = entry{h, offset}, offset+h.Size
	}
}

// Get returns the value with a key.
func (c *Cache[T]) Get(key Key) (value T, ok bool) {
	e, ok := c.entries[key.Slot]
	if !ok || e.Key != key {
		return value, false
	}
	data := make([]byte, e.Size)
	if _, err := c.file.ReadAt(data, e.offset); err != nil || c.sum(key, data) != e.Sum {
		return value, false
	}
	decode(data, &value)
	return value, true
}

// Put saves a value for later runs, by the time that c is closed.
func (c *Cache[T]) Put(key Key, value T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	start := len(c.unsent)
	c.unsent = encode(append(c.unsent, make([]byte, headerSize)...), &value)
	data := c.unsent[start+int(headerSize):]
	_, _ = binary.Encode(c.unsent[start:], binary.LittleEndian, header{key, int64(len(data)), c.sum(key, data)}) // it has room
	if len(c.unsent) > 64<<10 {
		c.send()
	}
}

func (c *Cache[T]) send() {
	_, _ = c.file.Write(c.unsent) // half of it makes the next run start afresh
	c.unsent = c.unsent[:0]
}

func (c *Cache[T]) sum(key Key, data []byte) uint64 {
	return xxh3.HashSeed(data, c.program^key.Inputs.Lo)
}

// Close closes the file.
func (c *Cache[T]) Close() {
	c.send()
	_ = c.file.Close()
}
