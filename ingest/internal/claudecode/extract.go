package claudecode

import (
	"slices"
	"strings"

	"bro-audit/internal/lazy"
)

// frontMatterReach is how far into a file's output its front matter is looked for.
const frontMatterReach = 4 << 10

var (
	// Read, cat -n and grep -n put a line's number before it, and grep a path.
	linePrefix = lazy.Regexp(`^(\S+\.md[:-])?(\s*\d+(\t|→|:))?`)
	typeField  = lazy.Regexp(`^\s*type:\s*["']?([\w-]{1,32})["']?\s*(#.*)?$`)
)

// frontTypes returns the type fields of the front matter in s. The output of a
// command can hold several files, and other text before them.
func frontTypes(s string, oneFile bool) string {
	const maxLines = 40
	if _, rest, ok := strings.Cut(clip(s, 1024), "</system-reminder>"); ok { // 2.1 warns that a memory is old
		s = strings.TrimLeft(s[len(clip(s, 1024))-len(rest):], "\r\n")
	}
	var types []string
	left := 0 // lines that the open front matter may still have
	for line := range strings.Lines(s) {
		if !oneFile && left == 0 && !strings.Contains(line, "---") {
			continue
		}
		line = strings.Trim(line[len(linePrefix().FindString(line)):], "\r\n\uFEFF")
		switch {
		case strings.TrimSpace(line) == "---" && (left == 0 || !oneFile):
			left = maxLines
		case strings.TrimSpace(line) == "---" || left == 0:
			return strings.Join(types, " ")
		default:
			left--
			if m := typeField().FindStringSubmatch(line); m != nil && !slices.Contains(types, m[1]) {
				types = append(types, keep(m[1]))
			}
		}
	}
	return strings.Join(types, " ")
}

// namedPaths returns the file paths in s, one a line. A path has a separator
// and an extension, and may have a few spaces.
func namedPaths(s string) string {
	const maxPaths, maxSpaces = 16, 6
	paths := make([]string, 0, maxPaths)
	hasBackslash := strings.Contains(s, `\`)
	for len(paths) < maxPaths {
		sep := strings.IndexByte(s, '/')
		if hasBackslash {
			sep = strings.IndexAny(s, `/\`)
		}
		if sep < 0 {
			break
		}
		start := sep
		for start > 0 && !endsWord[s[start-1]] {
			start--
		}
		end, firstWord := sep, 0
		for spaces := 0; ; spaces++ {
			for end < len(s) && !endsWord[s[end]] {
				end++
			}
			if spaces == 0 {
				firstWord = end
			}
			if path := strings.TrimRight(s[start:end], `.:\`); hasExtension(path) {
				if path = strings.ReplaceAll(path, `\\`, `\`); !slices.Contains(paths, path) && !strings.Contains(path, "://") {
					paths = append(paths, path)
				}
				break
			}
			if end == len(s) || s[end] != ' ' || spaces == maxSpaces {
				break
			}
			end++
		}
		s = s[firstWord:]
	}
	return strings.Join(paths, "\n")
}

// endsWord marks the bytes that no word of a path has.
var endsWord = func() (ends [256]bool) {
	for c := range ends {
		ends[c] = c <= ' ' || strings.ContainsRune("\"'`()[]{}<>,;=|*", rune(c))
	}
	return ends
}()

func hasExtension(path string) bool {
	for i := len(path) - 1; i > 0 && i >= len(path)-9; i-- {
		switch c := path[i]; {
		case c == '.':
			return i < len(path)-1 && path[i+1] > '9' && path[i-1] != '/' && path[i-1] != '\\'
		case c < '0' || c > '9' && (c|0x20 < 'a' || c|0x20 > 'z'):
			return false
		}
	}
	return false
}
