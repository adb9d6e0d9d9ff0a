package policy

import (
	"embed"
	"os"
	"path/filepath"
	"strings"
)

// FileName is the policy file that Find looks for.
const FileName = "bro-audit.toml"

// defaultPreset is what a policy extends unless it says otherwise.
const defaultPreset = "tmb"

//go:embed presets/*.toml
var presetFiles embed.FS

//go:embed starter.toml
var starter string

// PresetNames lists the embedded policies.
func PresetNames() []string { return []string{"claude-code", "tmb", "blue", "unattended"} }

// presetText returns a preset's file, or base.toml or prices.toml, which lie under every policy.
func presetText(name string) ([]byte, error) {
	return presetFiles.ReadFile("presets/" + name + ".toml")
}

// Starter returns a commented policy file that extends a preset.
func Starter(preset string) string {
	return strings.Replace(starter, `extends = ["tmb"]`, `extends = ["`+preset+`"]`, 1)
}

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
