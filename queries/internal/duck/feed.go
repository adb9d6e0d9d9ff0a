package duck

/*
void bindFeed(void *info);
void startFeed(void *info);
void readFeed(void *info, void *output);
*/
import "C"

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// feed is what the table function feed() returns. With that, an INSERT takes chunks where
// they lie. DuckDB's own appender would first copy them, text by text.
var feed struct {
	sync.Mutex
	types  []mapping.LogicalType
	chunks []mapping.DataChunk
}

// insert moves chunks into a table whose columns have these types.
func (c *Conn) insert(ctx context.Context, table string, types []mapping.LogicalType, chunks []mapping.DataChunk) error {
	feed.Lock()
	defer feed.Unlock()
	feed.types, feed.chunks = types, chunks
	defer func() { feed.types, feed.chunks = nil, nil }()
	return c.Exec(ctx, "INSERT INTO "+table+" FROM feed()")
}

func (db *DB) registerFeed() error {
	c, err := db.Connect()
	if err != nil {
		return err
	}
	defer c.Close()
	f := mapping.CreateTableFunction()
	defer mapping.DestroyTableFunction(&f)
	mapping.TableFunctionSetName(f, "feed")
	mapping.TableFunctionSetBind(f, C.bindFeed)
	mapping.TableFunctionSetInit(f, C.startFeed)
	mapping.TableFunctionSetFunction(f, C.readFeed)
	if mapping.RegisterTableFunction(c.handle, f) == mapping.StateError {
		return errors.New("DuckDB refused a table function")
	}
	return nil
}

//export bindFeed
func bindFeed(info unsafe.Pointer) {
	if feed.types == nil { // a user's query has called it
		mapping.BindSetError(mapping.BindInfo{Ptr: info}, "feed() is for bro-audit's own use")
	}
	for i, t := range feed.types {
		mapping.BindAddResultColumn(mapping.BindInfo{Ptr: info}, strconv.Itoa(i), t)
	}
}

//export startFeed
func startFeed(unsafe.Pointer) {}

//export readFeed
func readFeed(_, output unsafe.Pointer) {
	if len(feed.chunks) == 0 {
		return
	}
	from, to := feed.chunks[0], mapping.DataChunk{Ptr: output}
	for i := range mapping.IdxT(len(feed.types)) {
		mapping.VectorReferenceVector(mapping.DataChunkGetVector(to, i), mapping.DataChunkGetVector(from, i))
	}
	mapping.DataChunkSetSize(to, mapping.DataChunkGetSize(from))
	feed.chunks = feed.chunks[1:]
}
