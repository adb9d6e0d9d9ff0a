// Package policy is the language in which guards, file sets, routes and rules
// are written, and its presets. docs/policy.md is its manual.
//
// A policy is checked against the table of measures, whose code is written in the
// language's types. So those types lie below both, and this package names them.
package policy

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bro-audit/metrics/internal/action"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/policy"
)

// The language's types.
type (
	Policy        = policy.Policy
	Guard         = policy.Guard
	DenialPattern = policy.DenialPattern
	Refusal       = policy.Refusal
	Kind          = policy.Kind
	Set           = policy.Set
	Membership    = policy.Membership
	Route         = policy.Route
	Protect       = policy.Protect
	Rule          = policy.Rule
	Measure       = policy.Measure
	Level         = policy.Level
	Waiver        = policy.Waiver
	CallPattern   = policy.CallPattern
	List          = policy.List
)

// The language's words.
const (
	FileName  = "bro-audit.toml" // the policy file that Find looks for
	MaxWindow = policy.MaxWindow

	MCPRole         = policy.MCPRole
	MCPPrecondition = policy.MCPPrecondition
	Hook            = policy.Hook
	User            = policy.User
	Unknown         = policy.Unknown
	None            = policy.None

	Outside = policy.Outside
	Exempt  = policy.Exempt
	Member  = policy.Member

	Fail = policy.Fail
	Warn = policy.Warn
	Off  = policy.Off
)

// The measures of the first release. Later ones go by their names in docs/policy.md.
const (
	Reads         Measure = "reads"
	RereadTokens  Measure = "reread_tokens"
	GrowthTokens  Measure = "growth_tokens"
	TokensToRoute Measure = "tokens_to_route"
	Calls         Measure = "calls"
	Retries       Measure = "retries"
	Bypasses      Measure = "bypasses"
	FailedOpen    Measure = "failed_open"
	DirectWrites  Measure = "direct_writes"
	AuditEvent    Measure = "audit_event"
	RecoveryTable Measure = "recovery_table"
)

//go:embed presets/*.toml
var presets embed.FS

//go:embed starter.toml
var starter string

// PresetNames lists the embedded policies.
func PresetNames() []string { return []string{"claude-code", "tmb", "blue", "unattended"} }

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

// Load returns the policy of a file, laid over the presets that it extends.
// file may be "". Presets, if any are given, take the place of the file's.
func Load(file string, presetNames []string) (*Policy, error) {
	files, _ := fs.Sub(presets, "presets") // the name is well formed
	return policy.Language{Files: files, Presets: PresetNames(), Default: "tmb", Measures: measure.Keys()}.Load(file, presetNames)
}

// Kinds lists the kinds of guard.
func Kinds() []Kind { return policy.Kinds() }

// Value returns what an optional key holds, or fallback.
func Value[T any](key *T, fallback T) T { return policy.Value(key, fallback) }

// BareTool returns a tool's name without its MCP server.
func BareTool(tool string) string { return policy.BareTool(tool) }

// CompareVersions orders dotted versions by their numbers. An unknown one, "", is below every other.
func CompareVersions(a, b string) int { return policy.CompareVersions(a, b) }

// Fields returns the scalar members of the JSON object that text starts with.
func Fields(text string) map[string]string { return policy.Fields(text) }

// Matches reports whether a fits any of the patterns.
func Matches(patterns []CallPattern, a *action.Action) bool { return policy.Matches(patterns, a) }

// Tools returns globs of all the tools that the patterns can match.
func Tools(patterns []CallPattern) (globs []string) { return policy.Tools(patterns) }
