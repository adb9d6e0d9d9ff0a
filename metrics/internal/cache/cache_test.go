package cache

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"
)

type sample struct {
	Zero, None *int
	Empty, Nil []string
	hidden     float64
	at         *time.Time
	costs      map[struct{ name string }]time.Duration
	on         bool
}

func full() sample {
	return sample{
		Zero: new(0), Empty: []string{}, hidden: -0.25, at: new(time.UnixMicro(1_790_000_000_000_001).UTC()), on: true,
		costs: map[struct{ name string }]time.Duration{{"\xff"}: -1, {""}: 0},
	}
}

func open(t *testing.T, path string) *Cache[sample] {
	c, err := Open[sample](path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func put(c *Cache[sample], key Key) {
	c.Put(key, full())
	c.Close()
}

func TestAValueComesBackExactlyAndOnlyForItsKey(t *testing.T) {
	path, key := filepath.Join(t.TempDir(), "cache"), Key{1, Hash("a")}
	put(open(t, path), key)
	c := open(t, path)
	if got, ok := c.Get(key); !ok || !reflect.DeepEqual(got, full()) {
		t.Errorf("got %+v, %v", got, ok)
	}
	for _, other := range []Key{{2, key.Inputs}, {1, Hash("b")}} {
		if _, ok := c.Get(other); ok {
			t.Errorf("%v has a value", other)
		}
	}
	c.program++
	if _, ok := c.Get(key); ok {
		t.Error("another build has the value")
	}
}

func TestADamagedFileGivesNothingAndMends(t *testing.T) {
	path, key := filepath.Join(t.TempDir(), "cache"), Key{1, Hash("a")}
	put(open(t, path), key)
	whole, _ := os.ReadFile(path)
	for i := range whole {
		flipped := append([]byte{}, whole...)
		flipped[i] ^= 0x80
		for _, damaged := range [][]byte{whole[:i], flipped} {
			if err := os.WriteFile(path, damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			c := open(t, path)
			_, before := c.Get(key)
			put(c, key)
			if _, after := open(t, path).Get(key); before || !after {
				t.Fatalf("with byte %d damaged: found %v, and after a Put %v", i, before, after)
			}
		}
	}
}

func TestTheFileDoesNotGrowWithoutEnd(t *testing.T) {
	path, size := filepath.Join(t.TempDir(), "cache"), int64(0)
	for i := range 20 {
		put(open(t, path), Key{1, Hash(i)})
		info, _ := os.Stat(path)
		if i == 0 {
			size = info.Size()
		} else if info.Size() > 3*size {
			t.Fatalf("%d bytes for one value of %d", info.Size(), size)
		}
	}
}
