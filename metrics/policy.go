package metrics

import (
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/policy"
)

// LoadPolicy returns the policy of a file, or of the presets alone if file is "". Its rules
// are checked against the measures that Judge has.
func LoadPolicy(file string, presets []string) (*policy.Policy, error) {
	return policy.Load(file, presets, measure.Keys())
}
