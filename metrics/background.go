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

// background is what a block's thread can learn only from other sessions.
type background struct {
	frontTypes map[string]string // by path
}

// loadBackground asks for no more of that than some refusal needs. It also gives the index's subagents their types.
func loadBackground(ctx context.Context, store *queries.Store, p *policy.Policy, index scopeIndex) (background, error) {
	b := background{map[string]string{}}
	if slices.ContainsFunc(index.claims, func(c *block.Claim) bool { return c.Guard.Kind == policy.MCPRole }) {
		if err := store.SubagentTypes(ctx, func(t *facts.ThreadCopy) { index.threads[t.ID].AgentType = t.AgentType }); err != nil {
			return b, err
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

// readerFor returns the reader of a session, whose sets have the memory folders that its threads name.
func (b background) readerFor(s session, p *policy.Policy) block.Reader {
	var folders []string
	for _, t := range s.Copies {
		if t.MemoryDir != "" && !slices.Contains(folders, t.MemoryDir) {
			folders = append(folders, t.MemoryDir)
		}
	}
	reader := block.Reader{FrontTypes: b.frontTypes}
	for _, set := range p.Sets {
		reader.Sets = append(reader.Sets, set.WithFolders(folders))
	}
	return reader
}
