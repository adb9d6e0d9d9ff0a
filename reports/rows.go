package reports

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// Rows writes the answer to a query as "table", "csv" or "json". Each cell is a JSON value.
func Rows(w io.Writer, format string, columns []string, rows [][]json.RawMessage, style Style) error {
	switch format {
	case "json":
		objects := make([]object, len(rows))
		for i, row := range rows {
			objects[i] = object{columns, row}
		}
		return JSON(w, objects)
	case "csv":
		return writeCSV(w, columns, rows)
	}
	return style.print(w, func(p *page) {
		g := grid{titles: columns, layouts: slices.Repeat([]layout{flushRight}, len(columns)), rows: make([][]cell, len(rows))}
		for i, row := range rows {
			for j, value := range row {
				text, isString := cellText(value)
				if isString {
					g.layouts[j] = flushLeft
				}
				g.rows[i] = append(g.rows[i], cell{text: shorten(text, 120)})
			}
		}
		p.table(g)
	})
}

// object is a JSON object that keeps the order of its columns.
type object struct {
	names  []string
	values []json.RawMessage
}

func (o object) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(o.names))
	for i, name := range o.names {
		key, err := json.Marshal(name)
		if err != nil {
			return nil, err
		}
		members[i] = append(append(key, ':'), o.values[i]...)
	}
	return append(append([]byte("{"), bytes.Join(members, []byte(","))...), '}'), nil
}

func cellText(value json.RawMessage) (text string, isString bool) {
	if json.Unmarshal(value, &text) != nil {
		return string(value), false
	}
	return text, value[0] == '"' // NULL is empty
}

func writeCSV(w io.Writer, columns []string, rows [][]json.RawMessage) error {
	// A spreadsheet runs a text that starts like a formula.
	defuse := func(text string) string {
		text = SafeText(text)
		if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
			return "'" + text
		}
		return text
	}
	records := [][]string{make([]string, len(columns))}
	for i, name := range columns {
		records[0][i] = defuse(name)
	}
	for _, row := range rows {
		record := make([]string, len(row))
		for i, value := range row {
			if text, isString := cellText(value); isString {
				record[i] = defuse(text)
			} else {
				record[i] = Safe(text)
			}
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}
