package snippet

import (
	"slices"
	"strings"
)

const maxNesting = 100

// evaluator goes through the code once, and works out the value of each expression that it can.
// It steps over any token that it has no use for.
type evaluator struct {
	Summary
	lexer
	token, next token
	nesting     int

	variables map[string]value
	filters   bool  // the code tests something, so a loop may leave out some of a folder's files
	writesSQL *bool // worked out when the code first opens a database
	functions
}

func (e *evaluator) advance() {
	e.token = e.next
	e.next = e.scan()
	if e.token.atMargin {
		e.leaveFunction()
	}
}

// accept steps over the current token if it is text.
func (e *evaluator) accept(text string) bool {
	found := e.token.is(text)
	if found {
		e.advance()
	}
	return found
}

// arguments is what stands between two brackets.
type arguments struct {
	values []value
	named  map[string]value
}

// at returns the argument in a place, or else the first that has one of the names.
func (a arguments) at(place int, names ...string) value {
	if place >= 0 && place < len(a.values) {
		return a.values[place]
	}
	for _, name := range names {
		if v, ok := a.named[name]; ok {
			return v
		}
	}
	return value{}
}

// sequence reads statements or arguments up to a closing bracket. With "\n" as the closer it reads to the end of
// the statement.
func (e *evaluator) sequence(closer string) (args arguments) {
	e.nesting++
	defer func() { e.nesting-- }()
	current, parts := value{}, 0
	finish := func() {
		if parts > 1 {
			current = value{}
		}
		if parts > 0 && closer != "" {
			args.values = append(args.values, current)
		}
		parts = 0
	}
	for e.token.kind != end && e.nesting < maxNesting {
		switch {
		case closer == "\n" && (e.token.is("\n") || e.token.is(";") || e.token.is("or") || e.token.is("}")):
			finish()
			return args
		case e.accept(")") || e.accept("]") || e.accept("}"):
			finish()
			return args
		case e.accept(","):
			finish()
		case e.accept("\n") || e.accept("await"):
		case e.token.kind == word && (closer == ")" && e.next.is("=") || closer != "" && e.next.is(":")):
			e.namedArgument(&args)
		case !e.statement():
			current = e.expression()
			parts++
		}
	}
	finish()
	return args
}

func (e *evaluator) namedArgument(args *arguments) {
	name := e.token.text
	e.advance()
	e.advance()
	if args.named == nil {
		args.named = map[string]value{}
	}
	args.named[name] = e.expression()
}

// statement reads a statement that gives names to values, and reports whether there was one.
func (e *evaluator) statement() bool {
	switch {
	case e.token.kind != word:
		return false
	case e.accept("for") || e.accept("foreach"):
		e.loop()
	case e.next.kind == word && (e.accept("def") || e.accept("function") || e.accept("func")):
		e.define()
	case e.language == Python && (e.next.kind == word || e.next.is(".")) && e.accept("from"):
		e.importNames()
	case e.language == Python && e.next.kind == word && e.accept("import"):
		e.importModules()
	case e.token.atMargin && e.next.is(":") && !e.token.is("else") && !e.token.is("try") && e.language == Python:
		return e.annotated()
	case e.next.kind == quoted && (e.accept("from") || e.accept("import") || e.accept("require")):
		e.noteModule(e.token.text)
		e.advance() // The name of a module is no path that the code works on.
	default:
		return false
	}
	return true
}

// annotated reads Python's "name: Type = value", and reports whether that is what comes next.
func (e *evaluator) annotated() bool {
	ahead := e.lexer
	kind, sign := ahead.scan(), ahead.scan()
	if kind.kind != word || !sign.is("=") {
		return false
	}
	name := e.token.text
	for !e.accept("=") {
		e.advance()
	}
	e.variables[name] = e.expression()
	return true
}

// loop reads the head of a loop, and gives its variable every value that it goes through.
func (e *evaluator) loop() {
	bracketed := e.accept("(")
	var names []string
	for e.token.kind == word && !e.token.is("in") && !e.token.is("of") && !e.next.is("=") || e.token.is(",") {
		if !slices.Contains([]string{",", "const", "let", "var", "my"}, e.token.text) {
			names = append(names, e.token.text)
		}
		e.advance()
	}
	if e.accept("in") || e.accept("of") || e.token.is("(") {
		e.bindLoop(names, e.expression())
	}
	if bracketed {
		e.sequence("]")
	}
}

func (e *evaluator) bindLoop(names []string, items value) {
	for _, name := range names {
		e.variables[name] = value{}
	}
	switch {
	case len(names) == 1:
		e.variables[names[0]] = textValue(items.texts...)
	case len(names) == 3 && strings.HasSuffix(items.first(), Some): // folder, folders and files, from os.walk
		e.variables[names[0]] = items
		e.variables[names[2]] = textValue("*")
	}
}
