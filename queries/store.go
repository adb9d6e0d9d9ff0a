// Package queries is the DuckDB store: its schema, the writer that loads facts,
// and one .sql file for each question. No other package imports the driver.
package queries

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"bro-audit/internal/lazy"
	"bro-audit/queries/internal/duck"
)

// Store is an open store. It is safe for concurrent use.
//
// DuckDB lets a file have many readers or one writer, so a Store holds a lock
// until it is closed, and should not be kept longer than one job takes.
type Store struct {
	path     string // empty in memory
	opts     Options
	writable bool
	scratch  string // see attachPath

	db      *duck.DB
	conn    *duck.Conn      // for all but our own questions
	mu      sync.RWMutex    // held to write, and shared by questions
	readers chan *duck.Conn // idle
	tables  appenders       // of a Writer's open transaction

	unsaved atomic.Bool  // some commit is not durable yet
	large   atomic.Bool  // so that what questions read should not all stay in memory
	asking  atomic.Int64 // the nanoseconds that they have taken since that was last dropped
}

const largeSize = 24 << 20

// Options adjusts Open.
type Options struct {
	Create  bool                // make the store if it does not exist
	Wait    time.Duration       // how long to wait for another process's lock
	Waiting func(holder string) // called once when that takes a while; may be nil

	NoUpgrade bool   // do not migrate a store from an older release, which takes a while
	Upgrading func() // called before that; may be nil
}

// ErrLocked means that another process held the store for longer than Options.Wait.
var ErrLocked = errors.New("is in use")

// ErrOutdated means that the store needs the migration that Options.NoUpgrade forbids.
var ErrOutdated = errors.New("is from an older bro-audit")

// OpenMemory returns an empty store that writes nothing anywhere.
func OpenMemory(ctx context.Context) (*Store, error) {
	s, err := connect()
	if err != nil {
		return nil, err
	}
	s.writable = true
	if err = s.exec(ctx, "ATTACH ':memory:' AS store (COMPRESS, ROW_GROUP_SIZE 16384); "+quickCompression+"; "+useStore); err == nil {
		err = s.migrate(ctx, 0, migrations())
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Open opens the store at path for reading. A file that is no store, or one from
// a newer release, is refused untouched. One from an older release is migrated.
func Open(ctx context.Context, path string, opts Options) (*Store, error) {
	return open(ctx, path, opts, migrations())
}

func open(ctx context.Context, path string, opts Options, steps []string) (_ *Store, err error) {
	s, err := connect()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	s.opts = opts
	if s.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && opts.Create {
		if err := s.create(ctx, steps); err != nil {
			return nil, fmt.Errorf("creating the store %s: %w", path, err)
		}
	}
	if err := checkMagic(path); err != nil {
		return nil, err
	}
	if s.path, err = filepath.EvalSymlinks(s.path); err != nil {
		return nil, err
	}
	if err := s.attach(ctx, false); err != nil {
		return nil, err
	}
	return s, s.upgrade(ctx, steps)
}

// connect starts an engine with no store, which is then attached to it.
//
// Each question runs on its caller's thread. They are small and asked side by
// side, so DuckDB's own workers would only take cores from the decoders.
func connect() (*Store, error) {
	db, err := duck.Open(map[string]string{
		"autoload_known_extensions": "false", "autoinstall_known_extensions": "false",
		"threads": "1", "temp_directory": "", "checkpoint_threshold": "1TB",
	})
	if err != nil {
		return nil, fmt.Errorf("starting DuckDB: %w", err)
	}
	conn, err := db.Connect()
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("starting DuckDB: %w", err)
	}
	return &Store{db: db, conn: conn, readers: make(chan *duck.Conn, 8)}, nil
}

// Writable reports whether s holds the write lock.
func (s *Store) Writable() bool { return s.writable }

// Acquire trades the read lock for the write lock. Another process can change
// the store in between.
func (s *Store) Acquire(ctx context.Context) error {
	if s.writable {
		return nil
	}
	if err := s.detach(ctx); err != nil {
		return err
	}
	if err := s.exec(ctx, quickCompression); err != nil {
		return err
	}
	return s.attach(ctx, true)
}

// Close releases the store. What no checkpoint has saved is dropped.
func (s *Store) Close() error {
	s.closeReaders()
	s.tables.close()
	unlocked := s.path == "" || s.detach(context.Background()) == nil
	if s.conn.Close(); unlocked {
		go s.db.Close() // that only frees memory, which a process about to end need not wait for
	} else {
		s.db.Close()
	}
	return os.RemoveAll(s.scratch)
}

// A commit reaches the file through a checkpoint, which DuckDB makes atomic; a
// write-ahead log would only write every row twice. Small row groups keep the
// checkpoint after a few new lines short.
const writeOptions = "RECOVERY_MODE no_wal_writes, ROW_GROUP_SIZE 16384"

// This format compresses a text in one pass, where DuckDB's default takes two. Each column of a new row group
// fills a whole block in memory, so blocks have half the usual size. An older store keeps its own.
const createOptions = writeOptions + ", STORAGE_VERSION 'v1.3.0', BLOCK_SIZE 131072"

// These two methods cost more time than the room they save is worth. A row group is
// compressed once it is full, beside the decoders, and not at the commit, which all wait for.
const quickCompression = "SET disabled_compression_methods = 'fsst,rle'; SET write_buffer_row_group_count = 1"

var lockHolder = lazy.Regexp(`Conflicting lock is held in (.*?\(PID \d+\)|PID \d+)`)

// attach takes the lock, waiting for whoever has it.
func (s *Store) attach(ctx context.Context, write bool) error {
	err := s.whileLocked(ctx, s.path, func() error { return s.tryAttach(ctx, write) })
	s.writable = write && err == nil
	return err
}

// whileLocked tries to attach a store for as long as another process holds it, up to a limit.
func (s *Store) whileLocked(ctx context.Context, path string, attach func() error) error {
	start, told := time.Now(), s.opts.Waiting == nil
	for {
		err := attach()
		if err == nil {
			return nil
		}
		if !strings.Contains(err.Error(), "Could not set lock") {
			return fmt.Errorf("opening the store %s: %w", path, err)
		}
		holder := "another process"
		if m := lockHolder().FindStringSubmatch(err.Error()); m != nil {
			holder = m[1]
		}
		if s.opts.Wait == 0 {
			return fmt.Errorf("the store %s %w: %s holds it", path, ErrLocked, holder)
		}
		if time.Since(start) >= s.opts.Wait {
			return fmt.Errorf("the store %s %w: %s still holds it after %s; end that process, or allow more with --lock-wait",
				path, ErrLocked, holder, s.opts.Wait)
		}
		if !told && time.Since(start) > 2*time.Second {
			told = true
			s.opts.Waiting(holder)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5*time.Millisecond + rand.N(30*time.Millisecond)):
		}
	}
}

func (s *Store) tryAttach(ctx context.Context, write bool) error {
	before, err := os.Stat(s.path)
	if err != nil {
		return err
	}
	path, err := s.attachPath()
	if err != nil {
		return err
	}
	options := "READ_ONLY"
	if write {
		if options, err = writeOptions, s.absorbLog(ctx, path); err != nil {
			return err
		}
	}
	if err := s.exec(ctx, fmt.Sprintf("ATTACH %s AS store (%s); %s", quote(path), options, useStore)); err != nil {
		return err
	}
	s.large.Store(before.Size() > largeSize)
	// Forget replaces the file, and a lock on the old one guards nothing.
	if after, err := os.Stat(s.path); err == nil && os.SameFile(before, after) {
		return nil
	}
	if err := s.detach(ctx); err != nil {
		return err
	}
	return s.tryAttach(ctx, write)
}

// absorbLog takes in a write-ahead log that another program left, or what a power
// cut left of one. With such a file beside it, a checkpoint under writeOptions crashes.
func (s *Store) absorbLog(ctx context.Context, path string) error {
	if _, err := os.Stat(path + ".wal"); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := s.exec(ctx, fmt.Sprintf("ATTACH %s AS logged", quote(path))); err != nil {
		return fmt.Errorf("with its log %s.wal: %w", s.path, err)
	}
	err := s.exec(ctx, "CHECKPOINT logged")
	if err == nil { // all that could be read of it is in the store now
		err = os.RemoveAll(path + ".wal")
	}
	return errors.Join(err, s.exec(ctx, "DETACH logged"))
}

// Tables that only live as long as a Store, such as the scope, are in the catalog memory.
const useStore = "SET search_path = 'store.main,memory.main'"

func (s *Store) detach(ctx context.Context) error {
	s.closeReaders()
	return s.exec(ctx, "USE memory; DETACH store")
}

// useCores lends DuckDB several cores, for work that everything else waits for.
func (s *Store) useCores(ctx context.Context, n int) error {
	return s.exec(ctx, fmt.Sprint("SET threads = ", n))
}

// Save makes all that was committed durable. Questions can run beside it.
func (s *Store) Save(ctx context.Context) error {
	if s.path == "" || !s.unsaved.Swap(false) {
		return nil
	}
	if err := s.lend(ctx, func(c *duck.Conn) error { return c.Exec(ctx, "CHECKPOINT store") }); err != nil {
		return s.saveError(err)
	}
	info, err := os.Stat(s.path)
	if s.large.Store(err == nil && info.Size() > largeSize); !s.large.Load() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dropCache(ctx)
}

// shrink is a checkpoint that gives memory back, which keeps a long ingest flat.
// It compresses the new rows.
func (s *Store) shrink(ctx context.Context) error {
	if err := s.exec(ctx, "CHECKPOINT store"); err != nil {
		return err
	}
	return s.dropCache(ctx)
}

// dropCache sets a limit for a moment, which makes DuckDB drop the cached blocks above
// it, and return all that is free to the system. No question may be running.
func (s *Store) dropCache(ctx context.Context) error {
	conn, err := s.db.Connect() // a refusal must not end a writer's transaction
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.Exec(ctx, "SET VARIABLE usual = current_setting('memory_limit')"); err != nil {
		return err
	}
	if s.path != "" {
		_ = conn.Exec(ctx, "SET memory_limit = '16MB'") // refused if more is in use, which costs only memory
	}
	return conn.Exec(ctx, "SET memory_limit = getvariable('usual')")
}

func (s *Store) saveError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("saving to the store %s, which keeps what it had: %w", s.path, err)
}

// EngineVersion returns DuckDB's version.
func EngineVersion(ctx context.Context) (string, error) {
	s, err := OpenMemory(ctx)
	if err != nil {
		return "", err
	}
	version, err := one[string](ctx, s, "SELECT version()")
	return version, errors.Join(err, s.Close())
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
