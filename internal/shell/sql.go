package shell

import (
	"slices"
	"strings"

	"bro-audit/internal/shell/snippet"
)

// query takes the client of a database. SQL that cannot be seen is taken to write.
func (w *walker) query(use usage, args arguments, f *frame) {
	sql := &printed{}
	for _, statement := range use.statements(args) {
		if script, found := strings.CutPrefix(statement, ".read "); found {
			w.printFiles(sql, []string{script}, f)
		} else {
			sql.add(statement+"\n", !strings.HasPrefix(statement, "$"))
		}
	}
	w.printFiles(sql, args.values(use.Input), f)
	if f.fed {
		sql.add(f.input.content())
	}
	text, _ := sql.content()
	writes := !args.has(use.Quiet) && (sql.partial || snippet.IsWritingSQL(text))
	w.command().Code = DigestOf(text)
	w.command().CodeInFile = sql.fromFile || f.input != nil && f.input.fromFile
	w.command().harmless = !writes
	if use.role != database || len(args.operands) == 0 || strings.HasPrefix(args.operands[0], ":") {
		return
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(args.operands[0], "file:"), "?")
	if writes {
		w.write(f, Write{Path: name})
	} else {
		w.read(f, Read{Path: name})
	}
}

// statements returns the SQL among a client's arguments.
func (u usage) statements(args arguments) []string {
	if u.role == database {
		return slices.Concat(args.values(u.Script), args.from(1))
	}
	return args.values(u.Script)
}

// outlineOfSQL returns a statement that reads or writes as the text does.
func outlineOfSQL(text string) string {
	if snippet.IsWritingSQL(text) {
		return "UPDATE;\n"
	}
	return "SELECT;\n"
}
