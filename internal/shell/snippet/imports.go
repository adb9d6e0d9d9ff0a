package snippet

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// importModules reads what follows Python's "import", as in "import a.b as c, d".
func (e *evaluator) importModules() {
	for more := true; more; more = e.accept(",") {
		e.notePythonModule(".", e.expression().symbol)
	}
}

// importNames reads what follows Python's "from", as in "from os import remove". Each name may be a module too.
func (e *evaluator) importNames() {
	folder, module := ".", ""
	e.accept(".")
	for e.accept(".") {
		folder += "/.."
	}
	if !e.token.is("import") {
		module = e.expression().symbol
	}
	if !e.token.is("import") { // as after "yield from"
		return
	}
	e.notePythonModule(folder, module)
	for e.accept("import") || e.accept(",") {
		e.accept("(")
		e.accept("\n")
		if e.token.kind != word {
			return
		}
		name := module + "." + e.token.text
		e.notePythonModule(folder, name)
		e.variables[e.token.text] = value{symbol: name}
		e.expression()
	}
}

// notePythonModule notes a dotted name, unless it is that of a class or a constant.
func (e *evaluator) notePythonModule(folder, name string) {
	if name != "" && !strings.ContainsFunc(name, unicode.IsUpper) {
		e.noteModule("./" + path.Join(folder, strings.ReplaceAll(name, ".", "/")))
	}
}

// noteModule notes a module whose name is a relative path. Any other is an installed package.
func (e *evaluator) noteModule(name string) {
	const most = 128
	isRelative := strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../")
	if isRelative && len(name) <= maxTextLength && len(e.Imports) < most && !slices.Contains(e.Imports, name) {
		e.Imports = append(e.Imports, name)
	}
}
