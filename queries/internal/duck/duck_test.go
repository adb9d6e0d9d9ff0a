package duck_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	. "bro-audit/internal/audittest"
	"bro-audit/queries/internal/duck"
)

func connect(t *testing.T, statements string) *duck.Conn {
	db, err := duck.Open(map[string]string{"threads": "1"})
	Check(t, err)
	t.Cleanup(db.Close)
	conn, err := db.Connect()
	Check(t, err)
	t.Cleanup(conn.Close)
	Check(t, conn.Exec(t.Context(), statements))
	return conn
}

type numbers struct {
	N     int     `db:"n"`
	Big   int64   `db:"big"`
	CRC   uint32  `db:"crc"`
	Half  float64 `db:"half,null"`
	Third *int    `db:"third"`
}

type row struct {
	numbers
	Odd   bool      `db:"odd"`
	Time  time.Time `db:"time"`
	Text  string    `db:"text"`
	Maybe string    `db:"maybe,null"`
}

// The rows fill several chunks twice, and their texts have every length around the
// twelve bytes that a cell holds itself. DuckDB works each value out again.
func TestEveryValueArrivesAndComesBack(t *testing.T) {
	conn := connect(t, "CREATE TABLE t (text VARCHAR, n INTEGER, big BIGINT, crc UINTEGER, half DOUBLE, third BIGINT, odd BOOLEAN, time TIMESTAMP, maybe VARCHAR)")
	to, err := duck.NewAppender[row](t.Context(), conn, "memory", "t")
	Check(t, err)
	rows := make([]row, 5000)
	for n := range rows {
		r := row{numbers: numbers{N: n, Big: int64(-n) << 33, CRC: math.MaxUint32 - uint32(n), Half: float64(n) / 2}, Odd: n%2 == 1}
		r.Text = strings.Repeat("x", n%30) + strings.Repeat("é", n%3)
		if n%7 > 0 {
			r.Time = time.UnixMicro(int64(n) * 1001).UTC()
			r.Third = new(n / 3)
		}
		if n%1000 == 999 {
			r.Text = strings.Repeat(r.Text, 5000)
			runtime.GC()
		}
		r.Maybe = r.Text
		rows[n] = r
		to.Append(r)
		if n == 2500 {
			Check(t, to.Flush())
		}
	}
	Check(t, to.Flush())
	to.Close()

	right, err := duck.All[int](t.Context(), conn, `SELECT count(DISTINCT n) FROM t
		WHERE big = -n * 8589934592 AND crc = 4294967295 - n AND odd = (n % 2 = 1) AND half IS NOT DISTINCT FROM nullif(n / 2, 0)
		  AND time IS NOT DISTINCT FROM if(n % 7 > 0, make_timestamp(n * 1001), NULL) AND third IS NOT DISTINCT FROM if(n % 7 > 0, n // 3, NULL)
		  AND text = repeat(repeat('x', n % 30) || repeat('é', n % 3), if(n % 1000 = 999, 5000, 1))
		  AND maybe IS NOT DISTINCT FROM nullif(text, '')`)
	Check(t, err)
	Equal(t, "rows that are right", right[0], len(rows))
	back, err := duck.All[row](t.Context(), conn, "FROM t")
	Check(t, err)
	Equal(t, "the same rows came back", reflect.DeepEqual(back, rows), true)
}

func TestParameters(t *testing.T) {
	got, err := duck.All[string](t.Context(), connect(t, "SET TimeZone = 'Asia/Tokyo'"),
		"SELECT $n; SELECT concat_ws(' ', $text, $n, $yes, $at, $never IS NULL, $texts, $none, $ints)",
		duck.Text("text", "it's\xff"), duck.Int("n", 7), duck.Bool("yes", true), duck.Time("never", time.Time{}),
		duck.Time("at", time.Date(2026, 5, 17, 10, 30, 0, 0, time.FixedZone("", 3600))),
		duck.Texts("texts", []string{"a", "b"}), duck.Texts[string]("none", nil), duck.Ints("ints", []int{1, 2}))
	Check(t, err)
	Equal(t, "values", got[0], "it's\uFFFD 7 true 2026-05-17 09:30:00 true [a, b] [] [1, 2]")
}

func TestMistakesAreErrors(t *testing.T) {
	conn := connect(t, "CREATE TABLE t (maybe VARCHAR NOT NULL)")
	to, err := duck.NewAppender[row](t.Context(), conn, "memory", "t")
	Check(t, err)
	defer to.Close()
	to.Append(row{})
	_, unfit := duck.All[row](t.Context(), conn, "SELECT 'x' AS n")
	for want, err := range map[string]error{
		"NOT NULL": to.Flush(), "the column n": unfit, "$a has no value": conn.Exec(t.Context(), "SELECT $a"),
		"syntax error": conn.Exec(t.Context(), "SELEC 1"), "Conversion": conn.Exec(t.Context(), "SELECT 'x'::INTEGER"),
	} {
		Equal(t, want, err != nil && strings.Contains(err.Error(), want), true)
	}
}

func TestAQueryStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	err := connect(t, "SELECT 1").Exec(ctx, "SELECT sum(hash(range)) FROM range(1000000000000)")
	Equal(t, "stopped", errors.Is(err, context.DeadlineExceeded), true)
}
