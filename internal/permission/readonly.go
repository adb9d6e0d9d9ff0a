package permission

import (
	"slices"
	"strings"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// isReadOnly reports whether the CLI runs a command without any rule.
func isReadOnly(words []shell.TypedWord) bool {
	if slices.Contains(cli().ReadOnlyCommands, strings.Join(values(words), " ")) {
		return true
	}
	program, length := programOf(words)
	args := words[length:]
	switch {
	case slices.ContainsFunc(args, program.mayExpand), slices.ContainsFunc(args, program.isUnusual):
		return false
	case words[0].Value == "sed":
		return !editsInPlace(words) && printsLines(words)
	case words[0].Value == "xargs":
		return xargsOnlyReads(words)
	case !program.ReadOnly, hasFlag(args, program.Unsafe), program.needsExactRule(words):
		return false
	case !program.Operands.isGiven() || hasFlag(args, program.Lists):
		return true
	}
	doesMore := func(w shell.TypedWord) bool { return !program.Operands.matches(w.Value) }
	return !slices.ContainsFunc(operandsOf(words)[length-1:], doesMore)
}

func (p program) isUnusual(w shell.TypedWord) bool { return p.Unusual.matches(w.Value) }

// mayExpand reports whether the CLI fears that an argument of a read-only program could become a flag.
func (p program) mayExpand(w shell.TypedWord) bool {
	if w.Glob && !p.Globs {
		return true
	}
	return strings.Contains(w.Value, "$") && (w.Variable || !p.Prints)
}

// xargsOnlyReads reports whether xargs needs no rule. The CLI does not read a flag such as -n1, which holds its value.
func xargsOnlyReads(xargs []shell.TypedWord) bool {
	holdsValue := func(w shell.TypedWord) bool { return isFlag(w) && len(w.Value) > len("-n") }
	inner := unwrap(xargs, func(w wrapping) bool { return !slices.ContainsFunc(w.args, holdsValue) })
	return inner != nil && slices.Contains(cli().XargsTargets, inner[0].Value)
}

// isAccepted reports whether acceptEdits mode runs a command, if its files are in the working folders.
func isAccepted(words []shell.TypedWord) bool {
	program := cli().Programs[words[0].Value]
	if !program.Accepted || slices.ContainsFunc(words, program.isUnusual) {
		return false
	}
	return words[0].Value != "sed" || isSimpleSed(words)
}

// changesFiles reports whether the CLI takes a command to write the files that it names.
func changesFiles(words []shell.TypedWord) bool {
	if words[0].Value == "sed" {
		return editsInPlace(words) || !printsLines(words)
	}
	return cli().Programs[words[0].Value].Files == writesFiles
}

// hasFlag reports whether one of some flags is among words: alone, with a value, or in a cluster such as -ni.
func hasFlag(words []shell.TypedWord, flags []string) bool {
	for _, w := range words {
		name, _, _ := strings.Cut(w.Value, "=")
		isCluster := isFlag(w) && name[1:] != "" && name[1] != '-'
		for _, flag := range flags {
			if name == flag || isCluster && len(flag) == 2 && strings.Contains(name, flag[1:]) {
				return true
			}
		}
	}
	return false
}

func editsInPlace(sed []shell.TypedWord) bool { return hasFlag(sed, []string{"-i", "--in-place"}) }

var (
	linePrinter  = lazy.Regexp(`^(\d+(,\d+)?)?p(\s*;\s*(\d+(,\d+)?)?p)*$`)
	substitution = lazy.Regexp(`^s/(\\.|[^/\\])*/(\\.|[^/\\])*/[gpiImM1-9]*$`)
)

// printsLines reports whether sed only prints lines by their numbers, or substitutes in what it is fed.
func printsLines(sed []shell.TypedWord) bool {
	operands := operandsOf(sed)
	if len(operands) == 0 {
		return false
	}
	script := operands[0].Value
	byNumber := hasFlag(sed, []string{"-n"}) && linePrinter().MatchString(script)
	return byNumber || len(operands) == 1 && substitution().MatchString(script)
}

// isSimpleSed reports whether sed does one plain substitution.
func isSimpleSed(sed []shell.TypedWord) bool {
	operands := slices.DeleteFunc(operandsOf(sed), func(w shell.TypedWord) bool { return w.Value == "" }) // macOS has -i ''
	return len(operands) > 0 && substitution().MatchString(operands[0].Value)
}
