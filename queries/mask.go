package queries

import (
	"context"
	"fmt"
	"strings"

	"bro-audit/internal/secret"
	"bro-audit/queries/internal/duck"
)

// This file masks the secrets in whole tables, for the rows that were stored before ingest did so.

// secretColumn is a column in which an older release may have stored a secret.
type secretColumn struct {
	name string
	mask func(string) string
}

var secretColumns = map[string][]secretColumn{
	"calls":      {{"command", secret.Mask}, {"path", secret.Mask}, {"args", secret.MaskJSON}},
	"results":    {{"paths", secret.Mask}},
	"errors":     {{"text", secret.Mask}},
	"events":     {{"ref", secret.Mask}, {"detail", secret.Mask}},
	"hook_runs":  {{"command", secret.Mask}, {"message", secret.Mask}},
	"audit_rows": {{"summary", secret.Mask}, {"content", secret.MaskJSON}},
}

// maskedRows returns a SELECT of a whole table of an attached store, in which every secret is masked.
// It is good on the store's own connection, until the next call for that table.
func (s *Store) maskedRows(ctx context.Context, catalog, table string) (string, error) {
	from := catalog + "." + table
	older := "thread_id >> 24 IN (SELECT file_id FROM " + catalog + ".files WHERE extractor < 3)"
	if table == "audit_rows" { // These do not say which release stored them.
		older = "true"
	}
	var replacements []string
	for _, column := range secretColumns[table] {
		var texts, masked []string
		query := fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %s", column.name, from, older)
		err := duck.Each(ctx, s.conn, query, func(text *string) {
			if safe := column.mask(*text); safe != *text {
				texts = append(texts, *text)
				masked = append(masked, safe)
			}
		})
		if err != nil {
			return "", err
		}
		if len(texts) == 0 {
			continue
		}
		masks := "masked_" + table + "_" + column.name
		const pairs = "SELECT unnest($texts) AS unmasked, unnest($masked) AS masked"
		err = s.exec(ctx, "CREATE OR REPLACE TEMP TABLE "+masks+" AS "+pairs,
			duck.Texts("texts", texts), duck.Texts("masked", masked))
		if err != nil {
			return "", err
		}
		replacements = append(replacements,
			fmt.Sprintf("coalesce((SELECT masked FROM %s WHERE unmasked = t.%s), t.%[2]s) AS %[2]s", masks, column.name))
	}
	if len(replacements) == 0 {
		return "FROM " + from, nil
	}
	return fmt.Sprintf("SELECT t.* REPLACE (%s) FROM %s t", strings.Join(replacements, ", "), from), nil
}
