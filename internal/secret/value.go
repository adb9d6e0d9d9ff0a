package secret

import (
	"slices"
	"strings"
	"sync"
)

// namedValues finds the values of the variables, flags, headers, parameters and members that are named like a secret.
func namedValues(text string) (found []span) {
	var quote byte // the one that is open at passed, as a shell would see it
	passed := 0
	ends := nameEnds()
	for at := len("pw"); at < len(text); at++ {
		if !ends[text[at-2]%32][text[at-1]%32] || isLower(text[at]) || isUpper(text[at]) {
			continue
		}
		name := nameAround(text, at)
		at = name.end
		link := linkAfter(text, name)
		if link.size == 0 {
			continue
		}
		for passed < name.end+link.size {
			quote, passed = pass(text, passed, quote)
		}
		if value, ok := secretAfter(text, name, link, quote); ok {
			found = append(found, value)
			at = value.end
		}
	}
	return found
}

// nameEnds has the last two letters of the words that can end a secret's name, in either case.
// Few words end so, and only those need to be judged.
var nameEnds = sync.OnceValue(func() (ends *[32][32]bool) {
	ends = new([32][32]bool)
	for _, word := range slices.Concat(secretEndings, secretWords, weakWords, neutralWords) {
		ends[word[len(word)-2]%32][word[len(word)-1]%32] = true
	}
	return ends
})

// nameAround returns the name that reaches up to a place, or past it.
func nameAround(text string, at int) span {
	inName := func(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' }
	name := span{at, at}
	for name.start > 0 && inName(text[name.start-1]) && !strings.HasSuffix(text[:name.start], `\n`) {
		name.start--
	}
	for name.end < len(text) && inName(text[name.end]) {
		name.end++
	}
	return name
}

// pass steps over a byte or an escape, and returns the quote that is open after it.
func pass(text string, at int, quote byte) (open byte, next int) {
	switch c := text[at]; {
	case c == '\\' && at+1 < len(text) && strings.IndexByte(`"\n`, text[at+1]) >= 0:
		return quote, at + 2
	case c == quote:
		return 0, at + 1
	case quote == 0 && (c == '"' || c == '\'' && !isApostrophe(text, at)):
		return c, at + 1
	}
	return quote, at + 1
}

func isApostrophe(text string, at int) bool {
	const flag = len("-p")
	return at >= flag && isLower(text[at-1]) && text[at-flag] != '-' && at+1 < len(text) && isLower(text[at+1])
}

// link is how a name is tied to its value.
type link struct {
	size int  // of the text between them
	firm bool // A loose link, as in prose or code, needs a value that is quoted or looks random.
}

// linkAfter reads what follows a name. Its size is 0 if no value follows.
func linkAfter(text string, name span) link {
	before, word, after := text[:name.start], text[name.start:name.end], text[name.end:]
	switch {
	case word == "" || len(after) < len("=x") || strings.HasSuffix(before, "$"):
		return link{}
	case strings.HasSuffix(before, "${"):
		if strings.HasPrefix(after, ":-") || strings.HasPrefix(after, ":=") {
			return link{len(":-"), true}
		}
		return link{}
	case after[0] == '=' && !strings.HasPrefix(after, "=="):
		return link{len("="), true}
	case (after[0] == ' ' || after[0] == '\t') && (isFlag(word) || endsInSetter(before)):
		return link{len(after) - len(strings.TrimLeft(after, " \t\\\n")), true}
	}
	rest := after
	for rest != "" && (rest[0] == ' ' || rest[0] == '"' || rest[0] == '\'' || rest[0] == '\\' || rest[0] == ']') {
		rest = rest[1:]
	}
	if rest == "" || rest[0] != ':' && rest[0] != '=' || strings.HasPrefix(rest, "==") {
		return link{}
	}
	size := len(after) - len(strings.TrimLeft(rest[1:], "=> "))
	if after[0] != ':' {
		return link{size, false}
	}
	// A header or a line of YAML has a value, but "npm run secret:scan" and "unexpected token: else" have none.
	lead := strings.TrimRight(before, " \t")
	startsLine := lead == "" || strings.IndexByte("\n\"'", lead[len(lead)-1]) >= 0
	isHeader := isUpper(word[0]) && (strings.Contains(word, "-") || word == "Authorization")
	return link{size, isHeader || startsLine && size > len(":")}
}

func endsInSetter(text string) bool {
	return slices.ContainsFunc(setters, func(setter string) bool { return strings.HasSuffix(text, setter) })
}

func isFlag(word string) bool { return word[0] == '-' && !strings.HasPrefix(word, "---") }

// secretAfter returns the value that follows a name, if that is a secret. The value starts inside quote, or that is 0.
func secretAfter(text string, name span, link link, quote byte) (span, bool) {
	strength := strengthOf(text[name.start:name.end])
	if strength == harmless {
		return span{}, false
	}
	if strength == weak && name.start > 0 && strings.IndexByte("?&", text[name.start-1]) >= 0 { // a URL's parameter
		strength = strong
	}
	start := name.end + link.size
	value, quoted := valueAt(text, start, quote)
	switch between := text[name.end:start]; {
	case quoted:
	case strings.ContainsAny(between, `"'`): // JSON would not be valid with a bare word for its number.
		return span{}, false
	case strings.HasPrefix(text[start:], "-") && between[0] == ' ': // It is the next flag.
		return span{}, false
	case !link.firm:
		strength = weak
	}
	return value, strength.hides(text[value.start:value.end])
}

// valueAt returns the literal text of the value that starts at a place, without its quotes and its scheme.
func valueAt(text string, start int, enclosing byte) (value span, quoted bool) {
	if enclosing != 0 && start < len(text) && text[start] == enclosing { // as in "TOKEN="abc
		start++
		enclosing = 0
	}
	for _, quote := range []string{`"`, `'`, `\"`, `$'`} {
		if !strings.HasPrefix(text[start:], quote) {
			continue
		}
		start = afterScheme(text, start+len(quote))
		if size, ok := quotedSize(text[start:], strings.TrimPrefix(quote, "$"), enclosing); ok {
			return span{start, start + size}, true
		}
		break
	}
	start = afterScheme(text, start)
	return span{start, start + bareSize(text[start:])}, false
}

func afterScheme(text string, start int) int {
	const longest = len("negotiate ")
	word, _, ok := strings.Cut(text[start:min(len(text), start+longest)], " ")
	if ok && isListed(schemes, word) {
		return start + len(word) + 1
	}
	return start
}

// quotedSize measures a value up to its closing quote, or up to what a shell would expand in it.
// It fails where the quote before the text is more likely the end of something.
func quotedSize(text, quote string, enclosing byte) (size int, ok bool) {
	if text == "" || strings.IndexByte(" ,;|)", text[0]) >= 0 && enclosing != 0 {
		return 0, false
	}
	expands := quote != "'" || enclosing == '"'
	for size < len(text) && text[size] != '\n' {
		switch c := text[size]; {
		case strings.HasPrefix(text[size:], quote), c == enclosing:
			return size, true
		case strings.HasPrefix(text[size:], "$$"): // What follows is no variable's name.
			size++
		case expands && enclosing != '\'' && (c == '`' || startsExpansion(text[size:])):
			return size, true
		case c == '\\' && expands:
			size++
		}
		size++
	}
	return 0, false
}

func startsExpansion(text string) bool {
	if len(text) < 2 || text[0] != '$' {
		return false
	}
	return strings.IndexByte("({_", text[1]) >= 0 || isUpper(text[1]) || isLower(text[1])
}

func endsBareValue(text string) bool {
	return text[0] <= ' ' || strings.IndexByte("\"'`;&|<>()[]}", text[0]) >= 0 || startsExpansion(text)
}

// bareSize measures a value that has no quotes. It is 0 for code, such as a call.
func bareSize(text string) (size int) {
	if strings.IndexAny(text[:min(len(text), 1)], "{[") == 0 {
		return 0
	}
	for size < len(text) && !endsBareValue(text[size:]) {
		if strings.HasPrefix(text[size:], "$$") {
			size++
		} else if text[size] == '\\' {
			if size+1 == len(text) || strings.IndexByte("\"'\\n\n", text[size+1]) >= 0 {
				break
			}
			size++
		}
		size++
	}
	if size < len(text) && (text[size] == '(' || text[size] == '[') {
		return 0
	}
	return len(strings.TrimRight(text[:size], ",.:$/"))
}
