// Package snippet finds the files that a short program in Python, JavaScript or
// Ruby opens. It sees names that are spelled out, in the call or in a variable
// before it, and none that are computed.
package snippet

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

// File is a file that a program opens. One that it both reads and writes is being edited, and is Written.
type File struct {
	Path    string
	Written bool
}

const (
	atom    = `(\w+|[rf]?["'][^"'\n]+["'])`
	operand = `^\s*(?:[\w.]*(?:Path|expanduser)\(\s*` + atom + `\s*\)|` + atom + `)`
)

var (
	assigned    = regexp.MustCompile(operand + `[ \t\r]*(?:[;#\n]|$)`)
	argument    = regexp.MustCompile(operand + `\s*[,)]`)
	writingMode = regexp.MustCompile(`^\s*(?:mode\s*=\s*)?["'](?:[wax][bt+]*|r[bt]?\+)["']`)
)

// IsInterpreter reports whether a program, by its base name, runs such code.
func IsInterpreter(program string) bool {
	name := strings.TrimRight(program, "0123456789.")
	return name == "python" || name == "node" || name == "ruby"
}

// IsShell reports whether a program, by its base name, runs shell commands instead.
func IsShell(program string) bool {
	return program == "sh" || program == "bash" || program == "zsh" || program == "dash"
}

// Files returns each file that code opens, once.
func Files(code string) []File {
	s := scan{variables: map[string]string{}, index: map[string]int{}}
	for i := range len(code) {
		switch {
		case code[i] == '=' && !strings.HasPrefix(code[i:], "=="):
			path, _ := s.value(assigned, code[i+1:])
			s.variables[lastName(code[:i])] = path
		case code[i] == '(':
			s.call(lastName(code[:i]), code[i+1:])
		}
	}
	return s.files
}

// Outline returns a program that opens the same files as code, and holds nothing else of it.
func Outline(code string) string {
	var out strings.Builder
	for _, f := range Files(code) {
		if out.WriteString("open('" + f.Path + "'"); f.Written {
			out.WriteString(", 'w'")
		}
		out.WriteString(")\n")
	}
	return out.String()
}

type scan struct {
	variables map[string]string // the text that each holds, or ""
	files     []File
	index     map[string]int // into files
}

// call takes a call of a dotted name, and the code after its opening bracket.
func (s *scan) call(name, args string) {
	dot := strings.LastIndexByte(name, '.')
	receiver, function := name[:max(dot, 0)], name[dot+1:]
	if path := s.variables[receiver]; receiver != "" && path != "" {
		s.method(path, function, args)
		return
	}
	switch name {
	case ".open": // of a Path(...), which was taken with it
		return
	case "File.read", "File.write": // Ruby's
		function += "File"
	}
	switch strings.TrimSuffix(function, "Sync") {
	case "open":
		path, rest := s.value(argument, args)
		s.add(path, writingMode.MatchString(rest))
	case "readFile":
		path, _ := s.value(argument, args)
		s.add(path, false)
	case "writeFile", "appendFile":
		path, _ := s.value(argument, args)
		s.add(path, true)
	case "Path":
		path, rest := s.value(argument, args)
		if method, args, ok := strings.Cut(rest, "("); ok && strings.HasPrefix(method, ".") {
			s.method(path, method[1:], args)
		}
	}
}

// method takes a call on a pathlib.Path.
func (s *scan) method(path, name, args string) {
	switch name {
	case "read_text", "read_bytes":
		s.add(path, false)
	case "write_text", "write_bytes", "touch":
		s.add(path, true)
	case "open":
		s.add(path, writingMode.MatchString(args))
	}
}

// value returns the text of the operand at the start of code, or "", and the code after the match.
func (s *scan) value(pattern *regexp.Regexp, code string) (text, rest string) {
	const longest = 1024
	code = code[:min(len(code), longest)]
	m := pattern.FindStringSubmatch(code)
	if m == nil {
		return "", ""
	}
	found, rest := cmp.Or(m[1], m[2]), code[len(m[0]):]
	if quote := strings.IndexAny(found, `"'`); quote >= 0 {
		return found[quote+1 : len(found)-1], rest
	}
	return s.variables[found], rest
}

func (s *scan) add(path string, written bool) {
	if i, seen := s.index[path]; seen {
		s.files[i].Written = s.files[i].Written || written
	} else if path != "" {
		s.index[path] = len(s.files)
		s.files = append(s.files, File{path, written})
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
