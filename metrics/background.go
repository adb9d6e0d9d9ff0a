package metrics

import (
	"context"
	"slices"

	"bro-audit/internal/facts"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// background is what a block's thread can learn only from other threads.
type background struct {
	agentTypes map[facts.ThreadID]string
	handbacks  map[facts.ThreadID][]facts.Event
	frontTypes map[string]string // by path
}

// loadBackground asks for no more of that than some refusal needs.
func loadBackground(ctx context.Context, store *queries.Store, p *policy.Policy, index scopeIndex) (background, error) {
	b := background{map[facts.ThreadID]string{}, map[facts.ThreadID][]facts.Event{}, map[string]string{}}
	if slices.Contains(index.inSubagents, policy.MCPRole) {
		if err := store.SubagentTypes(ctx, func(t *facts.ThreadCopy) { b.agentTypes[t.ID] = t.AgentType }); err != nil {
			return b, err
		}
	}
	if len(index.inSubagents) > 0 {
		events, err := store.Events(ctx, facts.Handback)
		if err != nil {
			return b, err
		}
		for _, e := range events {
			b.handbacks[e.Thread] = append(b.handbacks[e.Thread], e)
		}
	}
	if len(index.refused) == 0 || !slices.ContainsFunc(p.Sets, func(s policy.Set) bool { return s.FrontMatter != "" }) {
		return b, nil
	}
	types, err := store.FrontTypes(ctx)
	for path, found := range types {
		b.frontTypes[shell.Resolve("", path)] += " " + found
	}
	return b, err
}

// addTo returns s with its part of b, and with the memory folders that its threads name added to the policy's sets.
func (b background) addTo(s session, p *policy.Policy) session {
	var folders []string
	for _, t := range s.Copies {
		t.AgentType, s.Handbacks = b.agentTypes[t.ID], append(s.Handbacks, b.handbacks[t.ID]...)
		if t.MemoryDir != "" && !slices.Contains(folders, t.MemoryDir) {
			folders = append(folders, t.MemoryDir)
		}
	}
	s.reader = block.Reader{FrontTypes: b.frontTypes}
	for _, set := range p.Sets {
		s.reader.Sets = append(s.reader.Sets, set.WithFolders(folders))
	}
	return s
}
