package shell

import (
	"slices"
	"strings"
)

// arguments is a command line, split the way getopt would.
type arguments struct {
	options  []option
	operands []string
}

// option has its name as it was typed, without dashes.
type option struct{ name, value string }

// parseLeading splits the options that stand before the first operand. All the other words are operands.
func (p *program) parseLeading(words []string) arguments { return p.split(words, true) }

func (p *program) split(words []string, onlyLeading bool) (args arguments) {
	for len(words) > 0 {
		word := words[0]
		switch {
		case word == "--":
			args.operands = append(args.operands, words[1:]...)
			return args
		case len(word) > 1 && word[0] == '-':
			words = words[1:]
			if lacksValue := args.addOptions(word, p); lacksValue && len(words) > 0 {
				args.options[len(args.options)-1].value = words[0]
				words = words[1:]
			}
		case onlyLeading:
			args.operands = slices.Clip(words)
			return args
		default:
			args.operands = append(args.operands, word)
			words = words[1:]
		}
	}
	return args
}

// addOptions adds the options of one word. It reports whether the last of them takes the next word as its value.
func (a *arguments) addOptions(word string, p *program) (lacksValue bool) {
	if isNumber := strings.Trim(word[1:], "0123456789") == ""; word[1] == '-' || p.Long || isNumber {
		name, value, joined := strings.Cut(strings.TrimLeft(word, "-"), "=")
		a.options = append(a.options, option{name, value})
		return !joined && listed(p.Valued, name)
	}
	for i := 1; i < len(word); i++ {
		name, rest := word[i:i+1], word[i+1:]
		if listed(p.Valued, name) || strings.HasPrefix(rest, ".") { // The dot starts a suffix, as in sed -i.bak.
			a.options = append(a.options, option{name, rest})
			return rest == ""
		}
		a.options = append(a.options, option{name: name})
	}
	return false
}

// has reports whether any of the named options was given. The name "always" counts as given.
func (a arguments) has(names string) bool {
	return names == "always" || slices.ContainsFunc(a.options, func(o option) bool { return listed(names, o.name) })
}

// values returns the values of the named options.
func (a arguments) values(names string) (values []string) {
	for _, o := range a.options {
		if listed(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// from returns the operands after the first few.
func (a arguments) from(skip int) []string { return a.operands[min(skip, len(a.operands)):] }

// listed reports whether a word is one of those in a list, which spaces separate.
func listed(list, word string) bool {
	for list != "" {
		var item string
		item, list, _ = strings.Cut(list, " ")
		if item == word {
			return true
		}
	}
	return false
}

// orElse returns a list, or if that is empty, one with only the fallback.
func orElse(list []string, fallback string) []string {
	if len(list) == 0 {
		return []string{fallback}
	}
	return list
}
