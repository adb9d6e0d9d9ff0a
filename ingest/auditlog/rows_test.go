package auditlog

import (
	"fmt"
	"strings"
	"testing"
)

func TestACountThatIsNoNumberIsUnknownAndNotZero(t *testing.T) {
	for value, want := range map[string]string{
		`2`: "2", `0`: "0", `"2"`: "2", `2.0`: "2",
		`2.5`: "unknown", `"n/a"`: "unknown", `null`: "unknown", `[]`: "unknown",
	} {
		line := `{"event_type":"block_recovery_cost","content_json":{"additional_reads_in_next_5_turns":` + value + `}}`
		rows, err := readLines(strings.NewReader(line))
		if err != nil {
			t.Fatal(err)
		}
		got := "unknown"
		if reads := rows[0].Reads; reads != nil {
			got = fmt.Sprint(*reads)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", value, got, want)
		}
	}
}

func TestTheArrayThatSQLiteExportsIsALog(t *testing.T) {
	rows, err := readLines(strings.NewReader(`[{"id":1,"event_type":"a"},` + "\n" + `{"id":2,"event_type":"b"}]` + "\n"))
	if err != nil || len(rows) != 2 || rows[0].EventType != "a" || rows[1].EventType != "b" {
		t.Errorf("got %+v, %v", rows, err)
	}
}
