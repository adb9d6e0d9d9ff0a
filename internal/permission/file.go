package permission

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// add joins one file to the settings.
func (s *Settings) add(scope Scope, path string, text []byte) error {
	s.Files = append(s.Files, path)
	root, flaw := parseJSON(path, text)
	if flaw != nil {
		s.Dropped = append(s.Dropped, flaw)
		return flaw
	}
	if at, mistake := fatalMistake(root); mistake != "" {
		s.Dropped = append(s.Dropped, &Flaw{path, at.line, mistake})
		return nil
	}
	permissions := root.member("permissions")
	for _, list := range permissions.children {
		if !slices.Contains([]Outcome{Allow, Ask, Deny}, Outcome(list.key)) {
			continue
		}
		for _, item := range list.children {
			e := newEntry(item.text, Outcome(list.key), scope)
			e.File, e.Line = path, item.line
			if item.kind != jsonString {
				e.Never = "it is not a string"
			}
			s.Rules = append(s.Rules, e)
		}
	}
	for _, folder := range permissions.member("additionalDirectories").children {
		s.Folders = append(s.Folders, folder.text)
	}
	// A repository cannot switch the checks off for whoever clones it.
	mode, _ := ParseMode(permissions.member("defaultMode").text) // A file that gives none has "".
	if mode != Bypass || scope != Project {
		s.DefaultMode = cmp.Or(mode, s.DefaultMode)
	}
	s.Hooks = append(s.Hooks, hooksIn(path, root.member("hooks"))...)
	return nil
}

// fatalMistake returns the first thing that makes the CLI ignore a whole file, or "".
func fatalMistake(root node) (at node, mistake string) {
	if root.kind != jsonObject {
		return root, "the settings are not an object"
	}
	for _, want := range cli().Settings {
		at, mistake = want.mistakeIn(root, strings.Split(want.Key, "."))
		if mistake != "" {
			return at, mistake
		}
	}
	mode := root.member("permissions").member("defaultMode")
	if _, err := ParseMode(mode.text); err != nil && mode.kind != jsonAbsent {
		return mode, "defaultMode: " + err.Error()
	}
	return node{}, ""
}

// setting is what the CLI demands of one key of a settings file.
type setting struct {
	Key      string
	Is       jsonKind
	Required bool
}

// mistakeIn holds a setting against the values that the rest of its key leads to from n.
func (s setting) mistakeIn(n node, rest []string) (at node, mistake string) {
	if len(rest) == 0 {
		if n.kind == s.Is {
			return node{}, ""
		}
		return n, cmp.Or(n.key, "an item of "+strings.TrimSuffix(s.Key, ".*")) + " is not " + string(s.Is)
	}
	if s.Required && len(rest) == 1 && n.member(rest[0]).kind == jsonAbsent {
		return n, strconv.Quote(rest[0]) + " is missing"
	}
	for _, child := range n.children {
		if mistake == "" && (rest[0] == "*" || rest[0] == child.key) {
			at, mistake = s.mistakeIn(child, rest[1:])
		}
	}
	return at, mistake
}

func hooksIn(path string, events node) (hooks []Hook) {
	for _, event := range events.children {
		for _, group := range event.children {
			for _, h := range group.member("hooks").children {
				command := cmp.Or(h.member("command").text, h.member("url").text, h.member("prompt").text, h.member("type").text)
				hooks = append(hooks, Hook{event.key, group.member("matcher").text, command, path, h.line})
			}
		}
	}
	return hooks
}
