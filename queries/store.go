// Package queries is the DuckDB store: its schema, the writer that loads facts,
// and one .sql file for each question. No other package imports the driver.
package queries

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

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
	unsaved  bool   // a Writer has left it to Close to save
	scratch  string // the folder that scratchFile has made, if any

	db      *duck.DB
	conn    *duck.Conn      // writes, and runs a user's query
	mu      sync.RWMutex    // a write holds it alone, and questions share it
	readers chan *duck.Conn // the idle connections for questions
	tables  appenders       // nil unless a Writer has a transaction open

	large     atomic.Bool  // the file is too large to stay in DuckDB's cache
	cachedFor atomic.Int64 // how long questions have run since the cache was dropped, in nanoseconds
}

// Options adjusts Open.
type Options struct {
	Create  bool                // make the store if it does not exist
	Wait    time.Duration       // how long to wait for another process's lock
	Waiting func(holder string) // called once when that takes a while; may be nil

	SaveOnClose bool // leave it to Close to save what a Writer has added, so that questions need not wait for that

	NoUpgrade bool   // do not migrate a store from an older release, which takes a while
	Upgrading func() // called before a migration; may be nil
}

// ErrOutdated means that the store needs the migration that Options.NoUpgrade forbids.
var ErrOutdated = errors.New("is from an older bro-audit")

// Open opens the store at path for reading. A file that is no store, or one from
// a newer release, is refused untouched. One from an older release is migrated.
// An empty path gives a new store in memory, which writes nothing anywhere.
func Open(ctx context.Context, path string, opts Options) (*Store, error) {
	return open(ctx, path, opts, migrations())
}

func open(ctx context.Context, path string, opts Options, steps []string) (*Store, error) {
	s, err := connect()
	if err != nil {
		return nil, err
	}
	s.opts = opts
	if path == "" {
		err = s.startInMemory(ctx, steps)
	} else {
		err = s.startInFile(ctx, path, steps)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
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

const (
	// A commit reaches the file through a checkpoint, which DuckDB makes atomic; a
	// write-ahead log would only write every row twice. Small row groups keep the
	// checkpoint after a few new lines short.
	writeOptions = "RECOVERY_MODE no_wal_writes, ROW_GROUP_SIZE 16384"

	// This format compresses a text in one pass, where DuckDB's default takes two. Each column of a new row group
	// fills a whole block in memory, so blocks have half the usual size. An older store keeps its own format.
	createOptions = writeOptions + ", STORAGE_VERSION 'v1.3.0', BLOCK_SIZE 131072"

	memoryOptions = "COMPRESS, ROW_GROUP_SIZE 16384"

	// These two methods cost more time than the room they save is worth. A row group is
	// compressed as soon as it is full, while the decoders go on, and not at the commit.
	quickCompression = "SET disabled_compression_methods = 'fsst,rle'; SET write_buffer_row_group_count = 1"

	// Tables that only live as long as a Store, such as the scope, are in the catalog named memory.
	useStore = "SET search_path = 'store.main,memory.main'"
)

func (s *Store) startInMemory(ctx context.Context, steps []string) error {
	s.writable = true
	if err := s.execAll(ctx, attachSQL(":memory:", "store", memoryOptions), quickCompression, useStore); err != nil {
		return err
	}
	return s.migrate(ctx, 0, steps)
}

func (s *Store) startInFile(ctx context.Context, path string, steps []string) (err error) {
	s.path, err = filepath.Abs(path)
	if err != nil {
		return err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if !s.opts.Create {
			return fmt.Errorf("there is no store at %s yet; `bro-audit ingest` makes one (%w)", path, fs.ErrNotExist)
		}
		if err := s.create(ctx, steps); err != nil {
			return fmt.Errorf("creating the store %s: %w", path, err)
		}
	}
	s.path, err = filepath.EvalSymlinks(s.path)
	if err != nil {
		return err
	}
	if err := s.attach(ctx, false); err != nil {
		return err
	}
	return s.upgrade(ctx, steps)
}

// Close releases the store. What a Writer has not committed is dropped.
func (s *Store) Close() (err error) {
	if s.unsaved && s.tables == nil { // DuckDB saves when it is closed too, but would tell of no failure.
		err = s.save(context.Background())
	}
	s.closeReaders()
	s.tables.close()
	s.conn.Close()
	s.db.Close()
	return errors.Join(err, s.removeScratch())
}

// save makes all that was committed durable.
func (s *Store) save(ctx context.Context) error {
	if s.path == "" {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.saveError(s.checkpoint(ctx))
}

func (s *Store) saveError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("saving to the store %s, which keeps what it had: %w", s.path, err)
}

// useCores lends DuckDB several cores, for work that everything else waits for.
func (s *Store) useCores(ctx context.Context, n int) error {
	return s.exec(ctx, fmt.Sprint("SET threads = ", n))
}

// EngineVersion returns DuckDB's version.
func EngineVersion(ctx context.Context) (string, error) {
	s, err := Open(ctx, "", Options{})
	if err != nil {
		return "", err
	}
	version, err := one[string](ctx, s, "SELECT version()")
	return version, errors.Join(err, s.Close())
}

func attachSQL(path, name, options string) string {
	return fmt.Sprintf("ATTACH %s AS %s (%s)", quote(path), name, options)
}

// quote returns s as a string literal of SQL.
func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
