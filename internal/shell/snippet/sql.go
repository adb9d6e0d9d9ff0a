package snippet

import "bro-audit/internal/lazy"

var writingSQL = lazy.Regexp(`(?im)(^|["';` + "`" + `)])\s*(` +
	`(insert|replace|merge)(\s+or\s+\w+)?\s+into\b|` +
	`update(\s+[^\n;]*\bset\b|\s+\S+\s+set\b|;)|` +
	`delete\s+from\b|` +
	`(create|drop|alter)\s+(\w+\s+){0,2}(table|index|view|trigger|database|schema|function|role|user|extension)\b|` +
	`(truncate|grant|revoke)\s+\w|` +
	`\.(read|import|restore)\s)`)

// IsWritingSQL reports whether text has a statement that changes a database.
func IsWritingSQL(text string) bool { return writingSQL().MatchString(text) }
