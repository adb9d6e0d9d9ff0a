// Package lazy puts work off until it is needed. The hook runs before every tool call, and
// to compile all of the program's regular expressions would take a fifth of its time.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp returns a function that compiles expr once. In a test a bad one panics at once, used or not.
func Regexp(expr string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}
