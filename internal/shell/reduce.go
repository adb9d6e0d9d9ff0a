package shell

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"bro-audit/internal/shell/snippet"
)

const (
	blank          = "_"          // stands in an outline where a text was
	unknownCommand = "$unknown\n" // stands for commands that an outline leaves out
)

// outlineOfShell returns a script's commands without its comments, messages, patterns and other texts.
func outlineOfShell(text string, depth int) string {
	if len(text) > maxLength {
		return unknownCommand
	}
	return printReduced(text, depth, syntax.NewPrinter())
}

// outlineOfLine is outlineOfShell for a command that must stay on one line.
func outlineOfLine(text string) string {
	reduced := printReduced(text[:min(len(text), maxLength)], 0, syntax.NewPrinter(syntax.SingleLine(true)))
	return strings.ReplaceAll(strings.TrimSpace(reduced), "\n", "; ")
}

func printReduced(text string, depth int, printer *syntax.Printer) string {
	file, err := parseShell(withoutHeredocs(text, depth))
	if err != nil { // It may be a fragment, of which some lines are whole commands.
		file = &syntax.File{}
		for line := range strings.Lines(cutByLines(text)) {
			if !looksLikeCommands(line) {
				continue
			}
			if parsed, err := parseShell(line); err == nil {
				file.Stmts = append(file.Stmts, parsed.Stmts...)
			}
		}
	}
	r := reducer{depth: depth, used: map[string]bool{}, functions: map[string]bool{}}
	r.reduce(file)
	if !r.hasEffects {
		return ""
	}
	var out, line strings.Builder
	for _, statement := range file.Stmts {
		line.Reset()
		if printer.Print(&line, statement) != nil || out.Len()+line.Len() > maxOutline {
			return out.String() + unknownCommand
		}
		if text := strings.TrimRight(line.String(), "\n"); text != ":" && text != "echo" {
			out.WriteString(text + "\n")
		}
	}
	return out.String()
}

// looksLikeCommands reports whether a text that nothing marks as a script is one all the same.
// Prose can start with "make" or "find", so it takes a known subcommand, or an option or a path, too.
func looksLikeCommands(text string) bool {
	for line := range strings.Lines(text) {
		words := unwrapped(strings.Fields(line))
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		use := lookUp(words)
		hasPath := slices.ContainsFunc(words, func(word string) bool {
			return snippet.LooksLikePath(word) || len(word) > 1 && word[0] == '-'
		})
		isKnown := use.role != "" && use.role != agent // Much prose starts with "Claude".
		return isKnown && (hasPath || use.role != commander && use.verb() != "") || strings.HasPrefix(words[0], "./")
	}
	return false
}

// reducer takes the texts out of a script's syntax tree.
type reducer struct {
	depth      int
	used       map[string]bool // the variables that the remaining words use
	functions  map[string]bool
	spoken     map[*syntax.Stmt]speech
	hasEffects bool
}

// speech says what becomes of the text that a statement prints.
type speech struct {
	isNames  bool     // another command takes it as names
	language language // it is run or saved as code in this language
}

func (r *reducer) reduce(file *syntax.File) {
	r.spoken = map[*syntax.Stmt]speech{}
	var assigns []*syntax.Assign
	exported := map[*syntax.Assign]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			r.statement(node)
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe {
				r.spoken[node.X] = speech{isNames: takesNames(node.Y), language: languageRead(node.Y)}
			}
		case *syntax.CmdSubst:
			for _, statement := range node.Stmts {
				r.spoken[statement] = speech{isNames: true}
			}
		case *syntax.FuncDecl:
			if node.Name != nil {
				r.functions[node.Name.Value] = true
			}
		case *syntax.CallExpr:
			for _, assign := range node.Assigns {
				exported[assign] = len(node.Args) > 0
			}
		case *syntax.DeclClause:
			for _, assign := range node.Args {
				exported[assign] = node.Variant.Value == "export"
			}
		case *syntax.Assign:
			assigns = append(assigns, node)
		case *syntax.ParamExp:
			r.parameter(node)
		case *syntax.CaseItem:
			node.Patterns = []*syntax.Word{wordOf("*")}
		case *syntax.WordIter:
			blankProse(node.Items)
		}
		return true
	})
	for _, assign := range assigns {
		r.assignment(assign, exported[assign])
	}
}

func (r *reducer) statement(s *syntax.Stmt) {
	s.Comments = nil
	for _, redirect := range s.Redirs {
		switch {
		case redirect.Op == syntax.WordHdoc:
			r.replaceCode(redirect.Word, "", languageRead(s))
		case diverts(redirect):
			r.spoken[s] = speech{language: languageOf(spelled(redirect.Word), spelledText(s))}
		}
		r.hasEffects = r.hasEffects || redirect.Op != syntax.DplOut && !isStream(spelled(redirect.Word))
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		s.Cmd = &syntax.CallExpr{Args: []*syntax.Word{wordOf(":")}}
	case *syntax.DeclClause:
		r.hasEffects = r.hasEffects || cmd.Variant.Value == "export"
	case *syntax.CallExpr:
		if len(cmd.Args) > 0 {
			r.call(cmd, r.spoken[s])
		}
	}
}

func (r *reducer) call(cmd *syntax.CallExpr, output speech) {
	words := make([]string, len(cmd.Args))
	for i, arg := range cmd.Args {
		words[i] = spelled(arg)
	}
	inner := unwrapped(words)
	if len(inner) > 0 && lookUp(inner).role == remote {
		use := lookUp(inner)
		if _, command := use.remoteCommand(use.parse()); len(unwrapped(command)) > 0 {
			inner = unwrapped(command)
		}
	}
	if len(inner) == 0 {
		inner = words
	}
	use := lookUp(inner)
	switch {
	case use.role == talker:
		r.talk(cmd, use, output)
		return
	case use.role == "" && !r.functions[inner[0]] && !isProgramName(inner[0]):
		cmd.Args = []*syntax.Word{wordOf(":")} // It is prose, as in a fragment of a here-document.
		return
	}
	r.hasEffects = true
	texts := use.texts()
	for i, arg := range cmd.Args[1:] {
		word := words[i+1]
		text, found := findText(texts, word)
		switch {
		case found:
			r.replaceCode(arg, word[:len(word)-len(text.value)], text.language)
		case !use.takesFiles() && !isOperand(word), len(word) > maxOperand || strings.Contains(word, "\n"):
			r.replaceCode(arg, optionName(word), "")
		}
	}
}

// talk reduces echo and its like. Their words stay only if they are names or code for another command.
func (r *reducer) talk(cmd *syntax.CallExpr, use usage, output speech) {
	var w walker
	f := &frame{streams: streams{printed: &printed{}}}
	names := w.talk(use, use.parse(), f)
	text, _ := f.printed.content()
	switch {
	case output.isNames && !slices.ContainsFunc(names, func(name string) bool { return !isOperand(name) }) &&
		slices.ContainsFunc(names, func(name string) bool { return snippet.LooksLikePath(name) || IsComputed(name) }):
	case output.language != "":
		cmd.Args = []*syntax.Word{wordOf("echo"), quotedWord(string(newOutline(output.language, reduce(output.language, text, r.depth+1))))}
	default:
		kept := []*syntax.Word{wordOf("echo")}
		for _, arg := range cmd.Args {
			if commands := substitutions(arg.Parts); len(commands) > 0 {
				kept = append(kept, &syntax.Word{Parts: commands})
			}
		}
		cmd.Args = kept
	}
}

// replaceCode replaces the text of a word after a prefix with its outline, or with a blank if it is in no language.
func (r *reducer) replaceCode(word *syntax.Word, prefix string, in language) {
	text := strings.TrimPrefix(spelled(word), prefix)
	commands := substitutions(word.Parts)
	switch {
	case in == "" || len(commands) > 0:
		word.Parts = append(quotedWord(prefix+blank).Parts, commands...)
	default:
		outline := strings.TrimSpace(reduce(in, text, r.depth+1))
		word.Parts = quotedWord(prefix + outline).Parts
		isBorder := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		for name := range strings.FieldsFuncSeq(outline, isBorder) {
			r.used[name] = true
		}
	}
}

func (r *reducer) parameter(p *syntax.ParamExp) {
	if p.Param != nil {
		r.used[p.Param.Value] = true
	}
	isMessage := p.Exp != nil && (p.Exp.Op == syntax.ErrorUnset || p.Exp.Op == syntax.ErrorUnsetOrNull)
	if isMessage || p.Exp != nil && !isOperand(spelled(p.Exp.Word)) {
		p.Exp = nil
	}
	if p.Repl != nil && !isOperand(spelled(p.Repl.Orig)+spelled(p.Repl.With)) {
		p.Repl = nil
	}
}

// assignment keeps a value that a command uses, and a short one that may be a switch for the programs that are run.
func (r *reducer) assignment(assign *syntax.Assign, exported bool) {
	const longestSwitch = 12
	isUsed := assign.Name != nil && r.used[assign.Name.Value]
	if assign.Array != nil {
		for _, element := range assign.Array.Elems {
			if element.Value != nil && (!isUsed || !isOperand(spelled(element.Value))) {
				r.replaceCode(element.Value, "", "")
			}
		}
	}
	if assign.Value == nil {
		return
	}
	switch value := spelled(assign.Value); {
	case isUsed && isWorthKeeping(value):
	case isUsed && looksLikeCommands(value):
		r.replaceCode(assign.Value, "", shellLanguage)
	case !exported || len(value) > longestSwitch || !isOperand(value):
		r.replaceCode(assign.Value, "", "")
	}
}
