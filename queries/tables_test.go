package queries

import (
	"os"
	"strings"
	"testing"
)

func TestEveryColumnHasARowInTheDocs(t *testing.T) {
	doc, err := os.ReadFile("../docs/tables.md")
	if err != nil {
		t.Fatal(err)
	}
	s, err := Open(t.Context(), "", Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	columns, err := all[string](t.Context(), s, "SELECT table_name || '.' || column_name FROM duckdb_columns() WHERE database_name = 'store'")
	if err != nil || len(columns) == 0 {
		t.Fatalf("%d columns, %v", len(columns), err)
	}
	for _, name := range columns {
		table, column, _ := strings.Cut(name, ".")
		_, section, _ := strings.Cut(string(doc), "## `"+table+"`")
		section, _, _ = strings.Cut(section, "\n## ")
		if !strings.Contains(section, "\n| `"+column+"` |") {
			t.Errorf("docs/tables.md lacks %s", name)
		}
	}
}
