package queries

import (
	"fmt"
	"reflect"
	"strings"
	"time"
)

// structureOf returns the structure with which DuckDB's from_json reads the JSON of a Go type.
// path names the fields that lead to the type, as in ".tokens.input".
func structureOf(t reflect.Type, path string) string {
	if t == reflect.TypeFor[time.Time]() {
		return `"TIMESTAMP"`
	}
	switch t.Kind() {
	case reflect.Pointer:
		return structureOf(t.Elem(), path)
	case reflect.Slice:
		return "[" + structureOf(t.Elem(), path) + "]"
	case reflect.Struct:
		var members []string
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "-" {
				members = append(members, fmt.Sprintf("%q: %s", name, structureOf(field.Type, path+"."+name)))
			}
		}
		return "{" + strings.Join(members, ", ") + "}"
	case reflect.String:
		return `"VARCHAR"`
	case reflect.Bool:
		return `"BOOLEAN"`
	case reflect.Float64:
		return `"DOUBLE"`
	case reflect.Int, reflect.Int64:
		// Tokens and line numbers can outgrow 32 bits, and other counts cannot.
		if strings.Contains(path, "tokens") || strings.HasSuffix(path, ".line") {
			return `"BIGINT"`
		}
		return `"INTEGER"`
	default:
		return `"JSON"`
	}
}
