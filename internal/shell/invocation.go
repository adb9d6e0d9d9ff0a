package shell

import (
	"slices"
	"strings"
)

// Invocation is a command's words, sorted by what they mean.
type Invocation struct {
	Program     string
	Subcommands []string // empty unless the program is known to have them
	Flags       []Flag   // in the order given, with those before the subcommand
	Operands    []string
}

// Flag is one option. Bundled options are split, and options that mean the same have one name.
type Flag struct {
	Name  string // without dashes: the long name where one is known, such as "force" for rm -f
	Value string
}

// Parse sorts the command's words by what they mean.
func (c Command) Parse() Invocation {
	use := lookUp(c.Words)
	args := use.parse()
	names := strings.Split(use.name, " ")
	parsed := Invocation{Program: use.name, Operands: args.operands}
	if root := programs()[names[0]]; root != nil {
		parsed.Program = names[0]
		parsed.Subcommands = names[1:]
		parsed.Flags = root.flags(use.globals)
		parsed.Operands = root.spellOutKind(parsed.Operands)
	}
	parsed.Flags = append(parsed.Flags, use.flags(args.options)...)
	if use.name == "git push" {
		parsed.spellOutRefspecs()
	}
	return parsed
}

// spellOutKind returns operands that start with a kind of object, with that kind as a word of its own and in one spelling.
func (p *program) spellOutKind(operands []string) []string {
	if p.Kinds == "" || len(operands) == 0 || strings.HasPrefix(operands[0], "-") || strings.Contains(operands[0], ".") {
		return operands
	}
	object := strings.SplitN(operands[0], "/", 2)
	for pair := range strings.FieldsSeq(p.Kinds) {
		if short, kind, _ := strings.Cut(pair, ":"); short == object[0] {
			object[0] = kind
		}
	}
	object[0] = strings.TrimSuffix(object[0], "s")
	return slices.Concat(object, operands[1:])
}

// flags gives each option its one name.
func (p *program) flags(options []option) (flags []Flag) {
	for _, o := range options {
		for name := range strings.SplitSeq(p.meaning(o.name), "+") {
			flags = append(flags, Flag{name, o.value})
		}
	}
	return flags
}

// meaning returns the name that an option has another name for. A long name may be cut short, as in --no-verif.
func (p *program) meaning(name string) string {
	const shortestCut = 4
	meaning := name
	for pair := range strings.FieldsSeq(p.Same) {
		other, long, _ := strings.Cut(pair, ":")
		if other == name || long == name {
			return long
		}
		if len(name) >= shortestCut && strings.HasPrefix(long, name) && !listed(p.Valued, name) {
			meaning = long
		}
	}
	return meaning
}

// spellOutRefspecs turns the marks of git push's operands into the flags that mean the same.
func (i *Invocation) spellOutRefspecs() {
	i.Operands = slices.Clone(i.Operands)
	for at, operand := range i.Operands {
		for _, mark := range []struct{ prefix, flag string }{{"+", "force"}, {":", "delete"}} {
			if rest, found := strings.CutPrefix(operand, mark.prefix); found {
				i.Operands[at] = rest
				i.Flags = append(i.Flags, Flag{Name: mark.flag})
			}
		}
	}
}

// OnlyLooks reports whether the command's program or verb is known to change nothing. So it is with a shell whose
// commands are all in the Script, where they answer for themselves.
// A redirection of its output is not considered: that is among the Script's writes.
func (c Command) OnlyLooks() bool {
	use := lookUp(c.Words)
	args := use.parse()
	if c.harmless || c.DryRun || use.asksForHelp(args) || use.asksForVersion(args) {
		return true
	}
	switch {
	case use.Method != "":
		return use.onlyFetches(args)
	case use.Works != "":
		return !args.has(use.Works)
	case use.Lists != "" && use.role == tool:
		isQuery := use.name == "git config" && len(args.operands) == 1 && !args.has("unset unset-all remove-section")
		isBare := len(args.operands) == 0 && (!use.Verbs || programs()[use.name] != nil)
		return isQuery || isBare || args.has(use.Lists)
	case use.Groups == "*" && use.role == commander: // Some of a cloud's groups have groups of their own.
		return len(args.operands) > 0 && listed(use.Looks, args.operands[0])
	}
	switch use.role {
	case viewer, sink, talker:
		return true
	case printer:
		return !args.has(use.InPlace) && !args.has(use.Output) && !use.hasBusyScript(args)
	case formatter:
		return use.Needs != "" && !args.has(use.Needs)
	default:
		return false
	}
}

// onlyFetches reports whether a client of HTTP changes nothing, here or on its server.
func (u usage) onlyFetches(args arguments) bool {
	if slices.ContainsFunc(args.values(u.Output), func(file string) bool { return !isStream(file) }) {
		return false
	}
	if methods := args.values(u.Method); len(methods) > 0 {
		return listed("GET HEAD", strings.ToUpper(methods[len(methods)-1]))
	}
	if slices.Contains(args.operands, "graphql") {
		isQuery := func(field string) bool {
			text, found := strings.CutPrefix(field, "query=")
			text = strings.TrimSpace(text)
			return found && (strings.HasPrefix(text, "query") || strings.HasPrefix(text, "{"))
		}
		return slices.ContainsFunc(args.values(u.Works), isQuery)
	}
	return !slices.ContainsFunc(args.options, func(o option) bool {
		return listed(u.Works, o.name) && !listed(u.Output, o.name)
	})
}
