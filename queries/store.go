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
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/duckdb/duckdb-go/v2"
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

	connector *duckdb.Connector
	conn      *duckdb.Conn      // for all but our own questions
	mu        sync.RWMutex      // held to write, and shared by questions
	readers   chan *duckdb.Conn // idle
}

// Options adjusts Open.
type Options struct {
	Create  bool                // make the store if it does not exist
	Wait    time.Duration       // how long to wait for another process's lock
	Waiting func(holder string) // called once when that takes a while; may be nil
}

// ErrLocked means that another process held the store for longer than Options.Wait.
var ErrLocked = errors.New("is in use")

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

// connect starts an engine with no store. The store is attached to it and not
// named in the DSN, where the driver would take ?, % and # for URL syntax.
//
// Each question runs on its caller's thread. They are small and asked side by
// side, so DuckDB's own workers would only take cores from the decoders.
func connect() (*Store, error) {
	connector, err := duckdb.NewConnector("?autoload_known_extensions=false&autoinstall_known_extensions=false"+
		"&threads=1&temp_directory=&checkpoint_threshold=1TB", nil)
	if err != nil {
		return nil, fmt.Errorf("starting DuckDB: %w", err)
	}
	conn, err := connector.Connect(context.Background())
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting DuckDB: %w", err), connector.Close())
	}
	return &Store{connector: connector, conn: conn.(*duckdb.Conn), readers: make(chan *duckdb.Conn, 8)}, nil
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
	err := errors.Join(s.closeReaders(), s.conn.Close(), s.connector.Close())
	if s.scratch != "" {
		err = errors.Join(err, os.RemoveAll(s.scratch))
	}
	return err
}

// A commit reaches the file through a checkpoint, which DuckDB makes atomic; a
// write-ahead log would only write every row twice. Small row groups keep the
// checkpoint after a few new lines short.
const writeOptions = "RECOVERY_MODE no_wal_writes, ROW_GROUP_SIZE 16384"

// These two cost more time than the room they save is worth.
const quickCompression = "SET disabled_compression_methods = 'fsst,rle'"

var lockHolder = regexp.MustCompile(`Conflicting lock is held in (.*?\(PID \d+\)|PID \d+)`)

// attach takes the lock, waiting for whoever has it.
func (s *Store) attach(ctx context.Context, write bool) error {
	start, told := time.Now(), s.opts.Waiting == nil
	for {
		err := s.tryAttach(ctx, write)
		if err == nil {
			s.writable = write
			return nil
		}
		if !strings.Contains(err.Error(), "Could not set lock") {
			return fmt.Errorf("opening the store %s: %w", s.path, err)
		}
		holder := "another process"
		if m := lockHolder.FindStringSubmatch(err.Error()); m != nil {
			holder = m[1]
		}
		if time.Since(start) >= s.opts.Wait {
			return fmt.Errorf("the store %s %w: %s still holds it after %s; end that process, or allow more with --lock-wait",
				s.path, ErrLocked, holder, s.opts.Wait)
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
		options = writeOptions
	}
	if err := s.exec(ctx, fmt.Sprintf("ATTACH %s AS store (%s); %s", quote(path), options, useStore)); err != nil {
		return err
	}
	// Forget replaces the file, and a lock on the old one guards nothing.
	if after, err := os.Stat(s.path); err == nil && os.SameFile(before, after) {
		return nil
	}
	if err := s.detach(ctx); err != nil {
		return err
	}
	return s.tryAttach(ctx, write)
}

// Tables that only live as long as a Store, such as the scope, are in the catalog memory.
const useStore = "SET search_path = 'store.main,memory.main'"

func (s *Store) detach(ctx context.Context) error {
	return errors.Join(s.closeReaders(), s.exec(ctx, "USE memory; DETACH store"))
}

// checkpoint makes all that was committed durable.
func (s *Store) checkpoint(ctx context.Context) error {
	if s.path == "" {
		return nil
	}
	return s.exec(ctx, "CHECKPOINT store")
}

// shrink is a checkpoint that gives memory back, which keeps a long ingest flat.
// It compresses the new rows. Setting a limit makes DuckDB drop the cached blocks
// above it, and return all that is free to the system.
func (s *Store) shrink(ctx context.Context) error {
	if err := s.exec(ctx, "CHECKPOINT store; SET VARIABLE usual = current_setting('memory_limit')"); err != nil {
		return err
	}
	if s.path != "" {
		_ = s.exec(ctx, "SET memory_limit = '16MB'") // refused if more is in use, which costs only memory
	}
	return s.exec(ctx, "SET memory_limit = getvariable('usual')")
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
	version, err := one(ctx, s, "SELECT version()", (*row).string)
	return version, errors.Join(err, s.Close())
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
