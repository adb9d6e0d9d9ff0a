package permission

import (
	"slices"
	"strings"

	"bro-audit/internal/shell"
)

// wrapping is one use of a wrapper, such as "timeout 5", without the command that it runs.
type wrapping struct {
	wrapper
	byPath bool // it is named as /usr/bin/time is, and so could be any program
	args   []shell.TypedWord
}

// isUsual reports whether the CLI understands the wrapper's arguments.
func (w wrapping) isUsual() bool {
	if !w.Arguments.isGiven() {
		return len(w.args) == 0
	}
	return w.Arguments.matches(strings.Join(append(values(w.args), ""), " "))
}

// isSeenThrough reports whether a deny or an ask rule looks past a wrapper.
func isSeenThrough(w wrapping) bool {
	return !w.Strict || w.isUsual() || slices.ContainsFunc(w.args, isSetting)
}

// isHarmless reports whether an allow rule looks past a wrapper.
func isHarmless(w wrapping) bool { return w.Harmless && !w.byPath && w.isUsual() }

func showsFiles(w wrapping) bool { return isHarmless(w) || w.ShowsFiles && !w.byPath }

func keepsReadOnly(w wrapping) bool {
	return w.ReadOnly && isHarmless(w) && !slices.ContainsFunc(w.args, isFlag)
}

// past returns the command that is left after the chosen wrappers.
func past(words []shell.TypedWord, chosen func(wrapping) bool) []shell.TypedWord {
	for inner := words; inner != nil; inner = unwrap(inner, chosen) {
		words = inner
	}
	return words
}

// unwrap returns the command that a wrapper runs, or nil if words are no chosen wrapper's.
func unwrap(words []shell.TypedWord, chosen func(wrapping) bool) []shell.TypedWord {
	name := baseName(words[0].Value)
	w, ok := cli().Wrappers[name]
	if !ok {
		return nil
	}
	operands := w.Operands
	for i := 1; i < len(words); i++ {
		switch word := words[i]; {
		case slices.Contains(w.Inert, word.Value):
			return nil
		case slices.Contains(w.Valued, word.Value):
			i++
		case strings.HasPrefix(word.Value, "-"), isSetting(word):
		case operands > 0:
			operands--
		case chosen(wrapping{w, name != words[0].Value, words[1:i]}):
			return words[i:]
		default:
			return nil
		}
	}
	return nil
}

func isSetting(w shell.TypedWord) bool { return !isFlag(w) && strings.Contains(w.Value, "=") }
