package queries

import (
	"bro-audit/internal/secret"
	"bro-audit/queries/internal/duck"
	"context"
	"fmt"
	"strings"
)

// firstMaskingExtractor is the version of the extractor from which secrets are masked before they are stored.
const firstMaskingExtractor = 3

// unmaskedColumns lists where the releases before that may have stored a secret, and how each column is masked.
var unmaskedColumns = []struct {
	table, column string
	mask          func(string) string
}{
	{"files", "state", secret.MaskJSON},
	{"calls", "path", secret.Mask},
	{"calls", "command", secret.Mask},
	{"calls", "args", secret.MaskJSON},
	{"results", "paths", secret.Mask},
	{"errors", "text", secret.Mask},
	{"errors", "reason", secret.Mask},
	{"events", "ref", secret.Mask},
	{"events", "detail", secret.Mask},
	{"hook_runs", "command", secret.Mask},
	{"hook_runs", "message", secret.Mask},
	{"audit_rows", "summary", secret.Mask},
	{"audit_rows", "content", secret.MaskJSON},
}

// maskedColumns selects every column of some rows of a table, with the secrets of older releases masked.
func (s *Store) maskedColumns(ctx context.Context, table factTable, rows string) (string, error) {
	oldRows := rows
	if table.ScopeKey != "" {
		const old = " AND %[1]s IN (SELECT %[1]s FROM store.threads JOIN store.files USING (file_id) WHERE extractor < %d)"
		oldRows += fmt.Sprintf(old, table.ScopeKey, firstMaskingExtractor)
	}
	var masked []string
	for _, c := range unmaskedColumns {
		if c.table != table.Name {
			continue
		}
		function := "mask_" + c.table + "_" + c.column
		texts := fmt.Sprintf("SELECT DISTINCT %s FROM %s", c.column, oldRows)
		if err := s.defineRewrite(ctx, function, texts, c.mask); err != nil {
			return "", err
		}
		masked = append(masked, fmt.Sprintf("%s(%s) AS %[2]s", function, c.column))
	}
	if len(masked) == 0 {
		return "*", nil
	}
	return "* REPLACE (" + strings.Join(masked, ", ") + ")", nil
}

// defineRewrite makes change a function that SQL can call by a name, for the texts that a query gives.
// That function leaves every other text as it is.
func (s *Store) defineRewrite(ctx context.Context, name, texts string, change func(string) string) error {
	var before, after []string
	err := duck.Each(ctx, s.conn, texts, func(text *string) {
		if changed := change(*text); changed != *text {
			before = append(before, *text)
			after = append(after, changed)
		}
	})
	if err != nil {
		return err
	}
	if len(before) == 0 {
		return s.exec(ctx, fmt.Sprintf("CREATE TEMP MACRO %s(given) AS given", name))
	}
	define := fmt.Sprintf(`
		CREATE TABLE memory.%[1]s AS SELECT unnest($before::VARCHAR[]) AS before, unnest($after::VARCHAR[]) AS after;
		CREATE TEMP MACRO %[1]s(given) AS coalesce((SELECT after FROM memory.%[1]s WHERE before = given), given)`, name)
	return s.exec(ctx, define, duck.Texts("before", before), duck.Texts("after", after))
}
