package snippet

import (
	"slices"
	"strconv"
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
	case e.language == Python && e.next.kind == word && e.accept("from"):
		e.importNames()
	case e.token.atMargin && e.next.is(":") && !e.token.is("else") && !e.token.is("try") && e.language == Python:
		return e.annotated()
	case e.next.kind == quoted && (e.accept("from") || e.accept("import") || e.accept("require")):
		e.advance() // the name of a module, which is no path that the code works on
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

// importNames reads Python's "from os import remove".
func (e *evaluator) importNames() {
	module := e.expression().symbol
	for (e.accept("import") || e.accept(",")) && e.token.kind == word {
		e.variables[e.token.text] = value{symbol: module + "." + e.token.text}
		e.expression()
	}
}

// expression reads operands and the operators between them. It always steps over at least one token.
func (e *evaluator) expression() value {
	e.nesting++
	defer func() { e.nesting-- }()
	if e.nesting >= maxNesting {
		e.advance()
		return value{}
	}
	left := e.operand()
	for {
		switch {
		case e.accept("+"), e.token.is(".") && e.isConcatenation() && e.accept("."):
			left = concatenate(left, e.operand())
		case e.accept("/"):
			left = joinPaths(left, e.operand())
		case len(left.texts) > 0 && e.accept("%"):
			left = fill(left, "%s", items(e.operand()))
		case e.accept("||") || e.accept("??") || e.accept("or"):
			if right := e.operand(); len(left.texts) == 0 || strings.HasPrefix(left.first(), "$") && len(right.texts) > 0 {
				left = right
			}
		case e.next.kind == word && e.accept("as"):
			e.variables[e.token.text] = left
			e.advance()
		default:
			return left
		}
	}
}

// isConcatenation reports whether the current dot joins two texts, as in Perl and PHP, and starts no attribute.
func (e *evaluator) isConcatenation() bool {
	return (e.language == Perl || e.language == PHP) && (e.next.kind != word || e.next.text[0] == '$')
}

// items returns the items of a list, or else the value itself.
func items(v value) []value {
	if !v.isList {
		return []value{v}
	}
	list := make([]value, len(v.texts))
	for i, text := range v.texts {
		list[i] = textValue(text)
	}
	return list
}

// operand reads a value with the attributes, calls and indexes that follow it, or an assignment to it.
func (e *evaluator) operand() value {
	e.accept("await")
	e.accept("new")
	isPunctuation := e.token.kind == mark && !strings.Contains("([{", e.token.text)
	name := "" // the dotted name so far, under which a variable may be kept
	if e.token.kind == word {
		name = e.token.text
	}
	current := e.primary()
	for !isPunctuation {
		switch {
		case e.atAttribute():
			e.advance()
			attribute := e.token.text
			e.advance()
			name += "." + attribute
			current = e.attribute(current, attribute, name)
		case e.accept("("):
			current = e.call(current, e.sequence(")"))
			name = ""
		case e.accept("["):
			current = e.index(current)
			name = ""
		case e.takesBareArguments(current):
			return e.call(current, e.sequence("\n"))
		case name != "" && (e.accept("=") || e.accept(":=")):
			e.variables[name] = e.expression()
			return value{}
		case name != "" && e.accept("+="):
			e.variables[name] = concatenate(current, e.expression())
			return value{}
		case name != "" && e.accept("/="):
			e.variables[name] = joinPaths(current, e.expression())
			return value{}
		default:
			return current
		}
	}
	return current
}

func (e *evaluator) atAttribute() bool {
	return e.next.kind == word && (e.token.is(".") && !e.isConcatenation() || e.token.is("::") || e.token.is("->"))
}

// takesBareArguments reports whether a known function is being called without brackets, as Ruby and Perl allow.
func (e *evaluator) takesBareArguments(function value) bool {
	if e.language != Ruby && e.language != Perl || e.token.kind != quoted && e.token.kind != word {
		return false
	}
	return function.symbol != "" && actionOf(function.symbol) != nil
}

func (e *evaluator) primary() value {
	t := e.token
	e.advance()
	switch {
	case t.kind == quoted:
		return e.quoted(t)
	case t.kind == word:
		if v, ok := e.variables[t.text]; ok && (len(v.texts) > 0 || v.symbol != "") {
			return v
		}
		return constant(t.text)
	case t.is("("):
		inner := e.sequence(")")
		if len(inner.values) == 1 {
			return inner.values[0]
		}
		return listOf(inner.values)
	case t.is("["):
		return listOf(e.sequence("]").values)
	case t.is("{"):
		options := e.sequence("}")
		if folder := options.named["cwd"]; len(folder.texts) > 0 {
			return value{texts: folder.texts, symbol: cwdOption}
		}
		if _, ok := options.named["recursive"]; ok {
			return value{symbol: recursiveOption}
		}
	}
	return value{}
}

// These are the symbols of JavaScript's objects of options, of which only these two matter.
const (
	cwdOption       = "{cwd}"
	recursiveOption = "{recursive}"
)

func listOf(values []value) value {
	list := value{isList: true}
	for _, v := range values {
		if len(list.texts) < maxTexts {
			list.texts = append(list.texts, v.orComputed()...)
		}
	}
	return list
}

// constant returns the value of a name that the code has not assigned.
func constant(name string) value {
	switch name {
	case "__file__", "__filename", "__FILE__":
		return textValue("$0")
	case "__dirname", "__dir__", "__DIR__":
		return textValue("$0/..")
	}
	return value{symbol: name}
}

// quoted returns a quoted text, with the expressions in it filled in.
func (e *evaluator) quoted(t token) value {
	if len(t.text) > maxTextLength {
		return value{}
	}
	text := t.text
	if !t.raw && strings.Contains(text, `\`) {
		text = unescapes.Replace(text)
	}
	result := textValue(text)
	if t.opener != "" {
		result = e.interpolate(text, t.opener)
	}
	if t.runs {
		e.addEach(Runs, result)
		return value{}
	}
	e.mention(result)
	return result
}

func (e *evaluator) interpolate(text, opener string) value {
	result := textValue("")
	for {
		head, rest, found := strings.Cut(text, opener)
		result = concatenate(result, textValue(head))
		if !found || len(result.texts) == 0 {
			return result
		}
		var code string
		code, text, _ = strings.Cut(rest, "}")
		if opener == "$" {
			variable := lexer{code: "$" + rest}
			code = variable.scan().text
			text = rest[len(code)-1:]
		}
		result = concatenate(result, e.evaluate(code))
	}
}

// evaluate reads an expression that stands inside a quoted text.
func (e *evaluator) evaluate(code string) value {
	outer, current, next := e.lexer, e.token, e.next
	e.lexer = lexer{code: " " + code, language: e.language}
	e.next = token{}
	e.advance()
	e.advance()
	result := e.expression()
	e.lexer, e.token, e.next = outer, current, next
	return result
}

// attribute returns the value of receiver.attribute, whose whole dotted name is name.
func (e *evaluator) attribute(receiver value, attribute, name string) value {
	if v := e.variables[name]; len(v.texts) > 0 && name[0] != '.' {
		return v
	}
	switch {
	case receiver.symbol == "process.env":
		return textValue("$" + attribute)
	case attribute == "parent":
		return receiver.each(parentOf)
	case attribute == "name":
		return receiver.each(nameOf)
	case attribute == "path" && len(receiver.texts) > 0: // of an entry of os.scandir
		return receiver
	case attribute == "forEach" || attribute == "map" || attribute == "each":
		e.bindCallback(receiver)
		return value{symbol: "." + attribute}
	case len(receiver.texts) > 0:
		if e.accept("(") {
			return e.method(receiver, attribute, e.sequence(")"))
		}
		return value{}
	case len(receiver.symbol) > maxTextLength:
		return value{}
	}
	return value{symbol: receiver.symbol + "." + attribute}
}

// bindCallback gives the items of a list to the first parameter of the function or block that comes next.
func (e *evaluator) bindCallback(list value) {
	ahead := e.lexer
	t := e.next
	for range 3 {
		if t.is("(") || t.is("|") || t.is("function") || t.is("async") {
			t = ahead.scan()
		}
	}
	if t.kind == word {
		e.variables[t.text] = textValue(list.texts...)
	}
}

// index reads what follows the opening bracket of receiver[...].
func (e *evaluator) index(receiver value) value {
	place, err := strconv.Atoi(e.token.text)
	isNumber := err == nil && e.next.is("]")
	key := e.sequence("]").at(0)
	switch receiver.symbol {
	case "os.environ", "process.env", "ENV":
		return key.each(environmentVariable)
	case "process.argv":
		place--
	case "ARGV", "$ARGV":
		place++
	case "sys.argv", "$argv", "os.Args":
	default:
		if isNumber && receiver.isList && place < len(receiver.texts) && place >= 0 {
			return textValue(receiver.texts[place])
		}
		return value{}
	}
	if !isNumber {
		return textValue("$@")
	}
	return textValue("$" + strconv.Itoa(place))
}

func environmentVariable(name string) string { return "$" + name }

func parentOf(name string) string { return name + "/.." }

func nameOf(name string) string {
	if strings.HasSuffix(name, "/..") || strings.HasPrefix(name, "$") && !strings.Contains(name, "/") {
		return Computed
	}
	return name[strings.LastIndexByte(name, '/')+1:]
}
