package snippet

import (
	"strconv"
	"strings"
)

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
