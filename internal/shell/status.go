package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Piece is a simple command, and what the exit status of its command line says about it.
type Piece struct {
	Text string // as it was typed, without redirections, and with $_ in the place of each substitution
	// Vouched says that the line can exit with 0 only if this command ran and exited with 0.
	// That is so of both sides of &&. It is not so before a pipe, || or a semicolon.
	Vouched bool
}

// Pieces returns the simple commands of a line. ok is false if the line cannot be parsed.
func Pieces(line string) (pieces []Piece, ok bool) {
	if len(line) > maxLength {
		return nil, false
	}
	file, err := parseShell(line)
	if err != nil {
		return nil, false
	}
	v := voucher{vouched: map[*syntax.CallExpr]bool{}}
	v.list(file.Stmts)
	syntax.Walk(file, func(node syntax.Node) bool {
		if command, isSimple := node.(*syntax.CallExpr); isSimple && len(command.Args) > 0 {
			pieces = append(pieces, Piece{Text: withoutSubstitutions(line, command), Vouched: v.vouched[command]})
		}
		return true
	})
	return pieces, true
}

func withoutSubstitutions(line string, command *syntax.CallExpr) string {
	var text strings.Builder
	from := command.Pos().Offset()
	syntax.Walk(command, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			text.WriteString(line[from:max(from, node.Pos().Offset())] + "$_")
			from = node.End().Offset()
			return false
		}
		return true
	})
	return text.String() + line[from:max(from, command.End().Offset())]
}

// voucher follows an exit status of 0 back to the commands that must have had it too.
type voucher struct {
	vouched  map[*syntax.CallExpr]bool
	errexit  bool // set -e
	pipefail bool // set -o pipefail
}

// list takes statements that ended with the status 0.
func (v *voucher) list(statements []*syntax.Stmt) {
	for i, s := range statements {
		v.noteOptions(s)
		chain, isChain := s.Cmd.(*syntax.BinaryCmd)
		endsOnError := v.errexit && (!isChain || chain.Op != syntax.AndStmt) || isChain && isOrExit(chain)
		if i == len(statements)-1 || endsOnError {
			v.statement(s)
		}
		if exitsWell(s) {
			return // what follows may never have run
		}
	}
}

// statement takes a statement that ended with the status 0.
func (v *voucher) statement(s *syntax.Stmt) {
	if s.Negated || s.Background {
		return
	}
	switch command := s.Cmd.(type) {
	case *syntax.CallExpr:
		v.simple(command)
	case *syntax.BinaryCmd:
		v.pair(command)
	case *syntax.Block:
		v.list(command.Stmts)
	case *syntax.Subshell:
		v.list(command.Stmts)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			v.statement(command.Stmt)
		}
	case *syntax.ForClause:
		if loop, ok := command.Loop.(*syntax.WordIter); ok && len(loop.Items) > 0 && loop.Items[0].Lit() != "" {
			v.list(command.Do)
		}
	}
}

func (v *voucher) simple(command *syntax.CallExpr) {
	v.vouched[command] = true
	if len(command.Args) > 0 || len(command.Assigns) != 1 {
		return
	}
	// An assignment has the status of its last substitution.
	var last []*syntax.Stmt
	syntax.Walk(command, func(node syntax.Node) bool {
		substitution, ok := node.(*syntax.CmdSubst)
		if ok {
			last = substitution.Stmts
		}
		return !ok
	})
	v.list(last)
}

func (v *voucher) pair(pair *syntax.BinaryCmd) {
	isOr := pair.Op == syntax.OrStmt
	isPipe := pair.Op == syntax.Pipe || pair.Op == syntax.PipeAll
	if pair.Op == syntax.AndStmt || isPipe && v.pipefail || isOrExit(pair) {
		v.noteOptions(pair.X)
		v.statement(pair.X)
	}
	if !isOr {
		v.statement(pair.Y)
	}
}

// noteOptions follows the set builtin.
func (v *voucher) noteOptions(s *syntax.Stmt) {
	words := literalWords(s)
	if len(words) < 2 || words[0] != "set" {
		return
	}
	on := false
	for _, word := range words[1:] {
		isFlags := strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+")
		if isFlags {
			on = word[0] == '-'
		}
		if word == "errexit" || isFlags && strings.Contains(word, "e") {
			v.errexit = on
		}
		if word == "pipefail" {
			v.pipefail = on
		}
	}
}

// isOrExit reports whether a pair is like "make || exit 1", which hides no failure.
func isOrExit(pair *syntax.BinaryCmd) bool {
	words := literalWords(pair.Y)
	return pair.Op == syntax.OrStmt && len(words) > 0 && words[0] == "exit" && !exitsWell(pair.Y)
}

// exitsWell reports whether a statement has "exit 0" anywhere in it.
func exitsWell(s *syntax.Stmt) (found bool) {
	syntax.Walk(s, func(node syntax.Node) bool {
		if inner, ok := node.(*syntax.Stmt); ok && slices.Equal(literalWords(inner), []string{"exit", "0"}) {
			found = true
		}
		return !found
	})
	return found
}

// literalWords returns the words of a simple command, with "" for each that is not a plain literal.
func literalWords(s *syntax.Stmt) (words []string) {
	if command, ok := s.Cmd.(*syntax.CallExpr); ok {
		for _, word := range command.Args {
			words = append(words, word.Lit())
		}
	}
	return words
}
