package snippet

import (
	"slices"
	"strings"
)

const (
	maxTexts      = 32
	maxTextLength = 4096
)

// value is what is known of an expression. The zero value is an expression of which nothing is known.
type value struct {
	texts  []string // each text or path that it can be; of a list, its items
	isList bool
	symbol string // the dotted name of a module or a function, such as os.path
}

func textValue(texts ...string) value { return value{texts: texts} }

// orComputed returns at least one text.
func (v value) orComputed() []string {
	if len(v.texts) == 0 {
		return []string{Computed}
	}
	return v.texts
}

// first returns the first text, or "".
func (v value) first() string {
	if len(v.texts) == 0 {
		return ""
	}
	return v.texts[0]
}

// each applies a function to each text.
func (v value) each(change func(string) string) value {
	changed := make([]string, len(v.texts))
	for i, text := range v.texts {
		changed[i] = change(text)
	}
	return textValue(changed...)
}

// combine returns each text of left put together with each text of right.
func combine(left, right value, together func(left, right string) string) value {
	if len(left.texts)+len(right.texts) == 0 {
		return value{}
	}
	var texts []string
	for _, head := range left.orComputed() {
		for _, tail := range right.orComputed() {
			if len(texts) < maxTexts && len(head)+len(tail) < maxTextLength {
				texts = append(texts, together(head, tail))
			}
		}
	}
	return textValue(texts...)
}

func concatenate(left, right value) value {
	if left.isList || right.isList {
		items := slices.Concat(left.orComputed(), right.orComputed())
		return value{texts: items[:min(len(items), maxTexts)], isList: true}
	}
	return combine(left, right, func(left, right string) string { return left + right })
}

// joinPaths leaves the path uncleaned, since $0/.. means something only once $0 is known.
func joinPaths(left, right value) value {
	return combine(left, right, func(folder, name string) string {
		return strings.TrimSuffix(folder, "/") + "/" + strings.TrimPrefix(name, "/")
	})
}

// fill puts values in the places that a format marks, one after another.
func fill(format value, place string, values []value) value {
	for _, v := range values {
		format = combine(format, v, func(format, text string) string { return strings.Replace(format, place, text, 1) })
	}
	return format
}
