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

type option struct{ name, value string }

// parse splits args. valued lists the options that take a value, without dashes
// and separated by spaces. With inOrder, options end at the first operand.
func parse(args []string, valued string, inOrder bool) (a arguments) {
	for i := 0; i < len(args); i++ {
		next := func() string {
			if i++; i < len(args) {
				return args[i]
			}
			return ""
		}
		switch arg := args[i]; {
		case arg == "--":
			a.operands = append(a.operands, args[i+1:]...)
			return a
		case strings.HasPrefix(arg, "--"):
			name, value, joined := strings.Cut(arg[2:], "=")
			if !joined && listed(valued, name) {
				value = next()
			}
			a.options = append(a.options, option{name, value})
		case len(arg) > 1 && arg[0] == '-':
			for j := 1; j < len(arg); j++ {
				o := option{name: arg[j : j+1]}
				if listed(valued, o.name) {
					if o.value, j = arg[j+1:], len(arg); o.value == "" {
						o.value = next()
					}
				}
				a.options = append(a.options, o)
			}
		case inOrder:
			a.operands = args[i:]
			return a
		default:
			a.operands = append(a.operands, arg)
		}
	}
	return a
}

// has reports whether any of the named options was given.
func (a arguments) has(names string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return listed(names, o.name) })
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

// listed reports whether a word is one of those in a list, which spaces separate.
func listed(list, word string) bool {
	for start := 0; word != "" && start+len(word) <= len(list); start++ {
		if end := start + len(word); list[start] == word[0] && (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') && list[start:end] == word {
			return !strings.Contains(word, " ")
		}
	}
	return false
}
