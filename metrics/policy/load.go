package policy

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"bro-audit/internal/textfile"
)

// MeasureKeys has the keys that a rule on each measure can have. One that ends in ! is needed.
type MeasureKeys map[Measure][]string

// Load returns the policy of a file, laid over the presets that it extends.
// file may be "". Presets, if any are given, take the place of the file's.
func Load(file string, presets []string, measures MeasureKeys) (*Policy, error) {
	top := &source{}
	if file != "" {
		text, err := textfile.Read(file)
		if err != nil {
			return nil, fmt.Errorf("reading the policy: %w", err)
		}
		top, err = parse(file, text)
		if err != nil {
			return nil, err
		}
	}
	if len(presets) > 0 {
		top.Extends = presets
	} else if top.Extends == nil {
		top.Extends = List{defaultPreset}
	}
	nameCauses(top.Guards)

	p := &Policy{Extends: List{}, File: file}
	if err := cmp.Or(layFile(p, "base"), layFile(p, "prices"), lay(p, top)); err != nil {
		return nil, err
	}
	return p, top.check(p, measures)
}

// nameCauses makes each of a user's own guards the cause of its blocks. A pinned
// policy repeats those of the presets, each of which stands for many causes.
func nameCauses(guards []Guard) {
	for i, g := range guards {
		if !slices.ContainsFunc(PresetNames(), func(preset string) bool {
			text, _ := presetText(preset)
			return bytes.Contains(text, []byte("[[guard]]\nname = \""+g.Name+"\"\n"))
		}) {
			guards[i].Cause = cmp.Or(g.Cause, g.Name)
		}
	}
}

func layFile(p *Policy, name string) error {
	text, err := presetText(name)
	if err != nil {
		return err
	}
	s, err := parse(name, text)
	if err != nil {
		return err
	}
	return lay(p, s)
}

// lay puts s over p, after the presets that s extends.
func lay(p *Policy, s *source) error {
	for _, name := range s.Extends {
		if slices.Contains(p.Presets, name) {
			continue
		}
		if !slices.Contains(PresetNames(), name) {
			return s.mistake("extends", notAmong("preset", name, PresetNames()))
		}
		if err := layFile(p, name); err != nil {
			return err
		}
		p.Presets = append(p.Presets, name)
	}

	p.Window, p.MinBlocks, p.MaxBlocks = cmp.Or(s.Window, p.Window), cmp.Or(s.MinBlocks, p.MinBlocks), cmp.Or(s.MaxBlocks, p.MaxBlocks)
	p.WholeRuns, p.PricesOf = cmp.Or(s.WholeRuns, p.WholeRuns), cmp.Or(s.PricesOf, p.PricesOf)
	for i, r := range s.Rules {
		if r.Level != "" && r.ProtectedLevel == "" && r.Name == "failed-open" {
			s.Rules[i].ProtectedLevel = r.Level // whoever sets only the level means all of the rule
		}
	}
	p.Guards = overlay(p.Guards, s.Guards, func(g Guard) string { return g.Name })
	p.Sets = overlay(p.Sets, s.Sets, func(s Set) string { return s.Name })
	p.Routes = overlay(p.Routes, s.Routes, func(r Route) string { return r.Name })
	p.Protects = overlay(p.Protects, s.Protects, func(p Protect) string { return p.Name })
	p.Rules = overlay(p.Rules, s.Rules, func(r Rule) string { return r.Name })
	p.Equivalents = overlay(p.Equivalents, s.Equivalents, func(e Equivalent) string { return e.Name })
	p.Switches = overlay(p.Switches, s.Switches, func(s Switch) string { return s.Name })
	p.Prices = overlay(p.Prices, s.Prices, func(p Price) string { return p.Model })
	p.Waivers = append(p.Waivers, s.Waivers...)
	p.RequireRules = union(p.RequireRules, s.RequireRules)
	p.Words = p.Words.with(s.Words)
	p.Expect = union(p.Expect, s.Expect)
	p.Signs = union(p.Signs, s.Signs)
	p.Unattended = cmp.Or(s.Unattended, p.Unattended)
	return nil
}

func union(base, more List) List {
	for _, word := range more {
		if !slices.Contains(base, word) {
			base = append(base, word)
		}
	}
	return base
}

// overlay changes the entries of base that top names again, key by key, and puts
// top's new entries first, where they take precedence.
func overlay[T any](base, top []T, name func(T) string) []T {
	var added []T
	for _, entry := range top {
		i := slices.IndexFunc(base, func(b T) bool { return name(b) == name(entry) })
		if i < 0 {
			added = append(added, entry)
			continue
		}
		from, to := reflect.ValueOf(entry), reflect.ValueOf(&base[i]).Elem()
		for f := range from.NumField() {
			if !from.Field(f).IsZero() {
				to.Field(f).Set(from.Field(f))
			}
		}
	}
	return append(added, base...)
}

// TOML returns p as a policy file that extends nothing.
func (p *Policy) TOML() ([]byte, error) {
	var out bytes.Buffer
	err := toml.NewEncoder(&out).Encode(p)
	return out.Bytes(), err
}
