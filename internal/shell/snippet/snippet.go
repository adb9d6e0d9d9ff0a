// Package snippet finds what a short program in Python, JavaScript, Ruby or PHP does
// to files. It sees names that are spelled out, in the call or in a variable before
// it, and none that are computed.
package snippet

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"bro-audit/internal/lazy"
)

// Kind is what a program does to a target.
type Kind int

// The kinds of effect. A file that is both read and written is being edited, and is only written.
const (
	Reads Kind = iota
	Writes
	Removes
	Runs // the target is a shell command
)

// Effect is one thing that a program does.
type Effect struct {
	Kind   Kind
	Target string
}

const (
	atom    = `(\$?\w+|[rf]?"[^"\n]+"|[rf]?'[^'\n]+')`
	operand = `^\s*(?:[\w.]*(?:Path|expanduser|expand_path)\(\s*` + atom + `\s*\)|` + atom + `)`
)

var (
	assigned    = lazy.Regexp(operand + `[ \t\r]*(?:[;#\n]|$)`)
	argument    = lazy.Regexp(operand + `\s*[,)\]]`)
	writingMode = lazy.Regexp(`^\s*(?:mode\s*=\s*)?["'](?:[wax][bt+]*|r[bt]?\+)["']`)
	writingSQL  = lazy.Regexp(`(?im)(^|["';` + "`" + `)])\s*((insert|replace)(\s+or\s+\w+)?\s+into\b|update(\s+[^\n;]*\bset\b|\s+\S+\s+set\b|;)|delete\s+from\b|(create|drop|alter)\s+(\w+\s+)?(table|index|view|trigger)\b|\.(read|import)\s)`)
)

// functions has what each function does to its first argument, by its last name or its last two.
var functions = map[string]Kind{
	"readFile": Reads, "createReadStream": Reads, "readTextFile": Reads, "file_get_contents": Reads, "readfile": Reads,
	"File.read": Reads, "File.readlines": Reads, "IO.read": Reads, "Bun.file": Reads, "read_csv": Reads, "fileinput.input": Reads,
	"writeFile": Writes, "appendFile": Writes, "createWriteStream": Writes, "writeTextFile": Writes, "file_put_contents": Writes,
	"File.write": Writes, "IO.write": Writes, "Bun.write": Writes, "to_csv": Writes,
	"os.remove": Removes, "unlink": Removes, "rmtree": Removes, "rmdir": Removes, "rm": Removes, "rm_f": Removes, "rm_rf": Removes,
	"File.delete": Removes, "Deno.remove": Removes,
	"system": Runs, "popen": Runs, "Popen": Runs, "subprocess.run": Runs, "subprocess.call": Runs, "check_call": Runs,
	"check_output": Runs, "getoutput": Runs, "execSync": Runs, "shell_exec": Runs,
}

// IsWritingSQL reports whether text has a statement that changes a database.
func IsWritingSQL(text string) bool { return writingSQL().MatchString(text) }

// Effects returns each thing that code does, once.
func Effects(code string) []Effect {
	code = joinPaths(code)
	s := scan{code: code, variables: map[string]string{}, index: map[Effect]int{}}
	for i := range len(code) {
		switch {
		case code[i] == '=' && !strings.HasPrefix(code[i:], "=="):
			if name := lastName(code[:i]); name != "" {
				s.variables[name], _ = s.value(assigned(), code[i+1:])
			}
		case code[i] == '(':
			s.call(lastName(code[:i]), code[i+1:])
		}
	}
	return s.effects
}

var (
	joinedPath = lazy.Regexp(`(?:os\.path|path|File)\.join\(((?:\s*["'][^"'\n]+["']\s*,?)+)\)|Path\((["'][^"'\n]+["']\)(?:\s*/\s*["'][^"'\n]+["'])+)`)
	quotedPart = lazy.Regexp(`["']([^"'\n]+)["']`)
)

// joinPaths spells out each path that code puts together from texts alone.
func joinPaths(code string) string {
	if !strings.Contains(code, "path.join(") && !strings.Contains(code, "File.join(") && !strings.Contains(code, "Path(") {
		return code
	}
	return joinedPath().ReplaceAllStringFunc(code, func(joined string) string {
		var parts []string
		for _, part := range quotedPart().FindAllStringSubmatch(joined, -1) {
			parts = append(parts, part[1])
		}
		return "Path('" + strings.Join(parts, "/") + "')"
	})
}

// Outline returns a program that has the same effects as code, and holds nothing else of it.
func Outline(code string) string {
	var out strings.Builder
	for _, e := range Effects(code) {
		quote := "'"
		if strings.Contains(e.Target, quote) {
			quote = `"`
		}
		form := [...]string{Reads: "open(%)\n", Writes: "open(%, 'w')\n", Removes: "os.remove(%)\n", Runs: "os.system(%)\n"}[e.Kind]
		out.WriteString(strings.Replace(form, "%", quote+e.Target+quote, 1))
	}
	return out.String()
}

type scan struct {
	code      string
	variables map[string]string // the text that each holds, or ""
	effects   []Effect
	index     map[Effect]int // into effects
	sql       *Kind          // what the code does to any database, once that is known
}

// call takes a call of a dotted name, and the code after its opening bracket.
func (s *scan) call(name, args string) {
	dot := strings.LastIndexByte(name, '.')
	receiver, function := name[:max(dot, 0)], name[dot+1:]
	if path := s.variables[receiver]; receiver != "" && path != "" {
		s.method(path, function, args)
		return
	}
	kind, known := functions[name]
	if !known {
		kind, known = functions[function]
	}
	if function = strings.TrimSuffix(function, "Sync"); !known {
		kind, known = functions[function]
	}
	switch {
	case name == ".open": // of a Path(...), which was taken with it
	case known && kind == Runs:
		s.add(Runs, s.command(args))
	case known:
		path, _ := s.value(argument(), args)
		s.add(kind, path)
	case function == "open" || function == "fopen":
		path, rest := s.value(argument(), args)
		s.method(path, "open", rest)
	case function == "Path":
		path, rest := s.value(argument(), args)
		if method, args, ok := strings.Cut(strings.TrimLeft(rest, ")"), "("); ok && strings.HasPrefix(method, ".") {
			s.method(path, method[1:], args)
		}
	case function == "connect" || function == "Database" || strings.HasSuffix(name, "Database.new"):
		s.database(args)
	case receiver == "shutil" || receiver == "FileUtils" || name == "os.replace" || function == "rename" || function == "copyFile":
		_, rest := s.value(argument(), args)
		to, _ := s.value(argument(), rest)
		s.add(Writes, to)
	}
}

// method takes a call on a pathlib.Path.
func (s *scan) method(path, name, args string) {
	switch {
	case name == "write_text", name == "write_bytes", name == "touch", name == "open" && writingMode().MatchString(args):
		s.add(Writes, path)
	case name == "read_text", name == "read_bytes", name == "open":
		s.add(Reads, path)
	case name == "unlink", name == "rmdir":
		s.add(Removes, path)
	}
}

func (s *scan) database(args string) {
	uri, _ := s.value(argument(), args)
	path, _, _ := strings.Cut(strings.TrimPrefix(uri, "file:"), "?")
	if path == "" || strings.Contains(path, "://") || strings.HasPrefix(path, ":") || strings.Contains(path, "=") {
		return // a server, or memory
	}
	if s.sql == nil {
		if s.sql = new(Reads); IsWritingSQL(s.code) {
			s.sql = new(Writes)
		}
	}
	s.add(*s.sql, path)
}

// command returns the command that is given as a text, or as a list of words.
func (s *scan) command(args string) string {
	rest, isList := strings.CutPrefix(strings.TrimSpace(args), "[")
	var words []string
	for word, more := s.value(argument(), rest); word != ""; word, more = s.value(argument(), rest) {
		closed := strings.HasSuffix(strings.TrimSuffix(rest[:min(len(rest), longestOperand)], more), "]")
		if isList && strings.Contains(word, " ") {
			word = `"` + strings.NewReplacer(`"`, "", "'", "").Replace(word) + `"`
		}
		if words, rest = append(words, word), more; !isList || closed {
			break
		}
	}
	return strings.Join(words, " ")
}

const longestOperand = 1024

// value returns the text of the operand at the start of code, or "", and the code after the match.
func (s *scan) value(pattern *regexp.Regexp, code string) (text, rest string) {
	code = code[:min(len(code), longestOperand)]
	m := pattern.FindStringSubmatch(code)
	if m == nil {
		return "", ""
	}
	found, rest := cmp.Or(m[1], m[2]), code[len(m[0]):]
	if quote := strings.IndexAny(found, `"'`); quote >= 0 {
		return found[quote+1 : len(found)-1], rest
	}
	return s.variables[strings.TrimPrefix(found, "$")], rest
}

func (s *scan) add(kind Kind, target string) {
	key := Effect{kind, target}
	if kind == Writes {
		key.Kind = Reads
	}
	if i, seen := s.index[key]; seen {
		s.effects[i].Kind = max(s.effects[i].Kind, kind)
	} else if target != "" {
		s.index[key], s.effects = len(s.effects), append(s.effects, Effect{kind, target})
	}
}

// lastName returns the dotted name that code ends in.
func lastName(code string) string {
	code = strings.TrimRight(code, " ")
	start := len(strings.TrimRightFunc(code, func(r rune) bool {
		return r == '.' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
	}))
	return code[start:]
}
