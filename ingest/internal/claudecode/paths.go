package claudecode

import (
	"bro-audit/internal/secret"
	"iter"
	"strings"
)

// pathList collects paths in order, each once.
type pathList struct {
	paths []string
	has   map[string]bool
}

// maxListed is more files than the 30,000 characters that the CLI keeps of an output are likely to name.
const maxListed = 1000

func (l *pathList) add(paths ...string) {
	for _, path := range paths {
		if path == "" || len(path) > maxPath || l.has[path] || len(l.paths) == maxListed {
			continue
		}
		if l.has == nil {
			l.has = map[string]bool{}
		}
		l.has[path] = true
		l.paths = append(l.paths, path)
	}
}

// String returns the list as it is stored: masked, and one path a line.
func (l pathList) String() string { return keep(secret.Mask(strings.Join(l.paths, "\n"))) }

// namedInPrompt returns the words of a prompt that look like the name of a file or a folder.
func namedInPrompt(prompt string) (named pathList) {
	for word := range wordsWith(prompt, `./\`) {
		word = word[:wordEnd(word, 0)]
		if strings.Contains(word, "://") {
			continue
		}
		word = strings.TrimRight(strings.TrimPrefix(word, "@"), ".:!?")
		if colon := strings.LastIndexByte(word, ':'); colon > len("C") { // Line numbers follow it.
			word = word[:colon]
		}
		if isFileName(word) && word != "e.g" && word != "i.e" {
			named.add(word)
		}
	}
	return named
}

// wordsWith yields the rest of a text from the start of each word that has one of some characters.
func wordsWith(text, characters string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			at := strings.IndexAny(text, characters)
			if at < 0 {
				return
			}
			start := at
			for start > 0 && !endsWord[text[start-1]] {
				start--
			}
			if !yield(text[start:]) {
				return
			}
			text = text[wordEnd(text, at):]
		}
	}
}

// isFileName reports whether a text is one word that has an extension or a separator, or names a hidden file.
func isFileName(text string) bool {
	if len(text) < 2 || !isWord(text) {
		return false
	}
	return hasExtension(text) || strings.ContainsAny(text, `/\`) || text[0] == '.' && text[1] >= 'a'
}

// isWord reports whether a text could be a path with no spaces. A number or a time is none.
func isWord(text string) bool {
	for i := range len(text) {
		if endsWord[text[i]] && strings.IndexByte("[]()", text[i]) < 0 { // Web frameworks name folders with these.
			return false
		}
	}
	return text != "" && text[0] != '[' && text[0] != '(' && (!isDigit(text[0]) || hasExtension(text))
}

// namedPaths returns the first file paths in a short output. A path has a separator and an extension.
func namedPaths(text string) (named pathList) {
	const enough = 16
	for rest := range wordsWith(text, `/\`) {
		if path := pathAt(rest); !strings.Contains(path, "://") {
			named.add(strings.ReplaceAll(path, `\\`, `\`))
		}
		if len(named.paths) == enough {
			break
		}
	}
	return named
}

// pathAt returns the fewest words at the start of a text that end in an extension, or "".
func pathAt(text string) string {
	const maxSpaces = 6
	end := 0
	for range maxSpaces + 1 {
		end = wordEnd(text, end)
		if path := strings.TrimRight(text[:end], `.:\`); hasExtension(path) {
			return path
		}
		if end == len(text) || text[end] != ' ' {
			break
		}
		end++
	}
	return ""
}

func wordEnd(text string, at int) int {
	for at < len(text) && !endsWord[text[at]] {
		at++
	}
	return at
}

// endsWord marks the bytes that no word of a path has.
var endsWord = func() (ends [256]bool) {
	for c := range ends {
		ends[c] = c <= ' ' || strings.ContainsRune("\"'`()[]{}<>,;=|*", rune(c))
	}
	return ends
}()

// hasExtension reports whether a path ends in a dot, a letter, and up to seven more letters or digits.
func hasExtension(path string) bool {
	const longest = len(".markdown")
	for i := len(path) - 1; i > 0 && i >= len(path)-longest; i-- {
		switch c := path[i]; {
		case c == '.':
			return i < len(path)-1 && !isDigit(path[i+1]) && path[i-1] != '/' && path[i-1] != '\\'
		case !isDigit(c) && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z'):
			return false
		}
	}
	return false
}
