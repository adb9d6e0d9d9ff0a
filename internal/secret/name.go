package secret

import (
	"path"
	"slices"
	"strings"
)

// strength is how much a name sounds like that of a secret.
type strength int

const (
	harmless strength = iota
	weak              // Its value is a secret if it looks random.
	strong
)

// longestName is how much of a name's end is judged.
const longestName = 64

func strengthOf(name string) strength {
	name = name[max(0, len(name)-longestName):]
	rest, last := cutLastWord(name)
	if isListed(neutralWords, last) {
		rest, last = cutLastWord(rest)
	}
	_, qualifier := cutLastWord(rest)
	switch {
	case last == "", isListed(harmlessQualifiers, qualifier), isListed(describingWords, last):
		return harmless
	case hasSecretEnding(last), last == "PASS", last == "pass", isListed(secretWords, last) && qualifier != "":
		return strong
	case isListed(secretWords, last), isListed(weakWords, last):
		return weak
	}
	return min(weak, strengthOf(rest)) // The last word may only say which secret it is, as in TOKEN_GITHUB.
}

func hasSecretEnding(word string) bool {
	return slices.ContainsFunc(secretEndings, func(ending string) bool {
		return len(word) >= len(ending) && strings.EqualFold(word[len(word)-len(ending):], ending)
	})
}

// cutLastWord splits a name in snake, kebab or camel case. A number at its end is no word.
func cutLastWord(name string) (rest, last string) {
	end := len(name)
	for end > 0 && !isLower(name[end-1]) && !isUpper(name[end-1]) {
		end--
	}
	start := end
	for start > 0 && isLower(name[start-1]) {
		start--
	}
	if start == end {
		for start > 0 && isUpper(name[start-1]) {
			start--
		}
	} else if start > 0 && isUpper(name[start-1]) {
		start--
	}
	return name[:start], name[start:end]
}

func isListed(words []string, word string) bool {
	return slices.ContainsFunc(words, func(listed string) bool {
		return len(listed) == len(word) && strings.EqualFold(listed, word)
	})
}

// hides reports whether a value is a secret under a name of this strength.
func (s strength) hides(value string) bool {
	isCount := len(value) <= 3 && strings.Trim(value, "0123456789") == ""
	switch {
	case s == harmless, isCount, isListed(harmlessValues, value), isReference(value), isPath(value), isPattern(value):
		return false
	case s == weak:
		return looksRandom(value)
	}
	return strings.ContainsFunc(value, func(r rune) bool { return !strings.ContainsRune(`.*+-?^[] `, r) })
}

// isReference reports whether a value only says where the secret is, as $TOKEN and <your key> do.
func isReference(value string) bool {
	if variable, ok := strings.CutPrefix(value, "$"); ok {
		return strings.IndexAny(variable, "{(") == 0 || strings.ToUpper(variable) == variable
	}
	return strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") && !strings.Contains(value, `"`) ||
		strings.HasPrefix(value, "<") && strings.HasSuffix(value, ">")
}

// isPattern reports whether a value is the rest of an expression for grep or sed, as in s/^TOKEN=//p.
func isPattern(value string) bool {
	starts := []string{"//", ".*", ".+", `\(`, `\|`}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(value, start) })
}

// isPath reports whether a value names a file. Masking that would hide which file a command reads.
func isPath(value string) bool {
	first, _, hasSlash := strings.Cut(strings.TrimPrefix(value, "/"), "/")
	switch {
	case strings.HasPrefix(value, ".env"):
		return true
	case !hasSlash || strings.ContainsAny(value, ":+="):
		return false
	case first == "." || first == ".." || first == "~" || hasExtension(value):
		return true
	}
	return value[0] == '/' && (first == "Users" || first == strings.ToLower(first))
}

func hasExtension(value string) bool {
	extension := path.Ext(value)
	isLetters := strings.Trim(extension, ".abcdefghijklmnopqrstuvwxyz") == ""
	return isLetters && len(extension) > 1 && len(extension) <= len(".jsonl")
}

// looksRandom reports whether a value is long, has a digit, and is neither a phrase nor a file's name.
func looksRandom(value string) bool {
	hasDigit := strings.ContainsAny(value, "0123456789")
	return len(value) >= 10 && hasDigit && !strings.Contains(value, " ") && !hasExtension(value)
}
