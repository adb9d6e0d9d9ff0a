package policy

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"bro-audit/internal/textfile"
)

// FileName is the policy file that Find looks for.
const FileName = "bro-audit.toml"

//go:embed presets/*.toml
var presets embed.FS

//go:embed starter.toml
var starter string

// Starter returns a commented policy file that extends a preset.
func Starter(preset string) string {
	return strings.Replace(starter, `extends = ["tmb"]`, `extends = ["`+preset+`"]`, 1)
}

// PresetNames lists the embedded policies.
func PresetNames() []string { return []string{"claude-code", "tmb", "blue"} }

// Find returns the policy file in dir or the nearest folder above it, or "".
func Find(dir string) string {
	for {
		file := filepath.Join(dir, FileName)
		if _, err := os.Lstat(file); err == nil {
			return file
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// Load returns the policy of a file, laid over the presets that it extends.
// file may be "". Presets, if any are given, take the place of the file's.
func Load(file string, presetNames []string) (*Policy, error) {
	top := &source{}
	if file != "" {
		text, err := textfile.Read(file)
		if err != nil {
			return nil, fmt.Errorf("reading the policy: %w", err)
		}
		if top, err = parse(file, text); err != nil {
			return nil, err
		}
	}
	if len(presetNames) > 0 {
		top.Extends = presetNames
	} else if top.Extends == nil {
		top.Extends = List{"tmb"}
	}

	p := &Policy{Extends: List{}, Window: new(3), MinBlocks: new(1), File: file}
	if err := p.lay(top); err != nil {
		return nil, err
	}
	return p, top.check(p)
}

// lay puts s over p, after the presets that s extends.
func (p *Policy) lay(s *source) error {
	for _, name := range s.Extends {
		if slices.Contains(p.Presets, name) {
			continue
		}
		text, err := presets.ReadFile("presets/" + name + ".toml")
		if errors.Is(err, fs.ErrNotExist) || !slices.Contains(PresetNames(), name) {
			return s.mistake("extends", notAmong("preset", name, PresetNames()))
		}
		preset, err := parse(name, text)
		if err == nil {
			err = p.lay(preset)
		}
		if err != nil {
			return err
		}
		p.Presets = append(p.Presets, name)
	}

	p.Window, p.MinBlocks = new(Value(s.Window, *p.Window)), new(Value(s.MinBlocks, *p.MinBlocks))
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
	p.Waivers = append(p.Waivers, s.Waivers...)
	return nil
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
