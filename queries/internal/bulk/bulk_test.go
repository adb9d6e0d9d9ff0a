package bulk_test

import (
	"database/sql"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	. "bro-audit/internal/audittest"
	"bro-audit/queries/internal/bulk"
)

// table makes the table t, and returns a database that has it and an appender for it.
func table(t *testing.T, columns string) (*sql.DB, *bulk.Appender) {
	connector, err := duckdb.NewConnector("", nil)
	Check(t, err)
	db := sql.OpenDB(connector)
	conn, err := connector.Connect(t.Context())
	Check(t, err)
	t.Cleanup(func() {
		Check(t, conn.Close())
		Check(t, db.Close())
	})
	_, err = db.Exec("CREATE TABLE t (" + columns + ")")
	Check(t, err)
	to, err := bulk.New(conn.(*duckdb.Conn), "memory", "t")
	Check(t, err)
	return db, to
}

// The rows fill several chunks, and their texts have every length around the
// twelve bytes that a cell holds itself. DuckDB works each value out again.
func TestEveryValueArrives(t *testing.T) {
	const rows = 5000
	db, to := table(t, "n INTEGER, big BIGINT, crc UINTEGER, odd BOOLEAN, time TIMESTAMP, text VARCHAR, maybe VARCHAR")
	for n := range rows {
		at, text := time.Time{}, strings.Repeat("x", n%30)+strings.Repeat("é", n%3)
		if n%7 > 0 {
			at = time.UnixMicro(int64(n) * 1001).In(time.FixedZone("", 3600))
		}
		if n%1000 == 999 {
			text = strings.Repeat(text, 5000)
			runtime.GC()
		}
		to.Row().Int(n).Int(-n << 33).Uint32(math.MaxUint32 - uint32(n)).Bool(n%2 == 1).Time(at).Text(text).TextOrNull(text)
	}
	Check(t, to.Close())

	var right int
	Check(t, db.QueryRow(`SELECT count(DISTINCT n) FROM t
		WHERE big = -n * 8589934592 AND crc = 4294967295 - n AND odd = (n % 2 = 1)
		  AND time IS NOT DISTINCT FROM if(n % 7 > 0, make_timestamp(n * 1001), NULL)
		  AND text = repeat(repeat('x', n % 30) || repeat('é', n % 3), if(n % 1000 = 999, 5000, 1))
		  AND maybe IS NOT DISTINCT FROM nullif(text, '')`).Scan(&right))
	Equal(t, "rows that are right", right, rows)
}

func TestCloseReportsARefusedRow(t *testing.T) {
	_, to := table(t, "text VARCHAR NOT NULL")
	to.Row().Null()
	err := to.Close()
	Equal(t, "refused", err != nil && strings.Contains(err.Error(), "NOT NULL"), true)
}
