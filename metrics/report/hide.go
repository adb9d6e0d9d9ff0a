package report

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
)

var (
	passwordForm   = lazy.Regexp(`[^/\\]:[^/\\]*@`)
	identifierForm = lazy.Regexp(`^[\w.:#/@\[\]-]+( §\w{1,8})?$`)
	pathForm       = lazy.Regexp(`^([\pL\pN_.~$*@+:/\\()\[\]{},-]+|([/~]|[A-Za-z]:)[\pL\pN_.~$*@+/\\()\[\], -]+)$`)
)

// Identifier returns s if it looks like a short identifier, and else "".
func Identifier(s string) string {
	if !hasForm(s, identifierForm(), 128) {
		return ""
	}
	return s
}

// IsFilePath reports whether s looks like the path of a file. An address with a password or a query does not.
func IsFilePath(s string) bool { return hasForm(s, pathForm(), 400) }

func hasForm(s string, form *regexp.Regexp, longest int) bool {
	isAddress := strings.Contains(s, "://") || passwordForm().MatchString(s)
	return len(s) <= longest && !isAddress && form.MatchString(s)
}

// Shown returns what a public log may have of a text field's value. The field's `show` tag says:
//
//	public  all of it, since it quotes no transcript
//	name    all of it if it looks like a short identifier
//	path    all of it if it looks like the path of a file
//
// A field without the tag shows nothing.
func Shown(tag reflect.StructTag, value string) string {
	switch tag.Get("show") {
	case "public":
		return value
	case "name":
		return Identifier(value)
	case "path":
		if IsFilePath(value) {
			return value
		}
	}
	return ""
}

// hiddenFields returns the JSON names of the fields of T that a public log shows nothing of.
func hiddenFields[T any]() (names []string) {
	row := reflect.TypeFor[T]()
	if row.Kind() == reflect.Pointer {
		row = row.Elem()
	}
	for _, field := range reflect.VisibleFields(row) {
		inner := field.Type
		for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if inner == reflect.TypeFor[string]() && field.Tag.Get("show") == "" {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return names
}

// HideText removes all that quotes a transcript or an audit log, so that r can go into a public log.
func (r *Report) HideText() {
	for i, a := range r.Advice {
		if a.Public == "" && a.Change != "" {
			r.Advice[i].Evidence += "; the rule quotes the command, so only --show-text prints it"
		}
	}
	rewrite(reflect.ValueOf(r), "", Shown)
	for i, a := range r.Advice {
		r.Advice[i].Change = a.Public
	}
}

// rewrite replaces each text in v, and drops the items of a list that come out empty. A text is a value
// of the type string; a named type, such as Verdict, holds one of our own words.
func rewrite(v reflect.Value, tag reflect.StructTag, change func(reflect.StructTag, string) string) {
	switch {
	case v.Type() == reflect.TypeFor[string]():
		v.SetString(change(tag, v.String()))
	case v.Type() == reflect.TypeFor[[]string]():
		if v.Len() > 0 {
			v.Set(reflect.ValueOf(rewriteList(v.Interface().([]string), tag, change)))
		}
	case v.Kind() == reflect.Pointer && !v.IsNil():
		rewrite(v.Elem(), tag, change)
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			rewrite(v.Index(i), tag, change)
		}
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				rewrite(value, field.Tag, change)
			}
		}
	}
}

// rewriteList returns a new list if any item changes, since blocks share their lists.
func rewriteList(list []string, tag reflect.StructTag, change func(reflect.StructTag, string) string) []string {
	if !slices.ContainsFunc(list, func(item string) bool { return change(tag, item) != item }) {
		return list
	}
	changed := []string{}
	for _, item := range list {
		if item := change(tag, item); item != "" {
			changed = append(changed, item)
		}
	}
	return changed
}
