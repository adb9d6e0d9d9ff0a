package metrics

import (
	"fmt"

	"github.com/zeebo/xxh3"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/cache"
	"bro-audit/metrics/internal/policy"
)

// sessionCache recalls what earlier runs made of the sessions that have not changed since. The zero one has nothing.
type sessionCache struct {
	file    *cache.Cache[judgedSession]
	setting xxh3.Uint128 // of all that judgeSession is given beside a session
}

// openSessionCache opens the cache at path, if there is to be one. opts must be all that judgeSession is given.
func openSessionCache(path string, p *policy.Policy, opts Options, b background) (c sessionCache) {
	// Stories are large or asked for once, and --since 7d is another time in each run.
	if path == "" || opts.Stories || opts.StoryOf != "" || !opts.Scope.Since.IsZero() {
		return c
	}
	text, err := p.TOML()
	if err != nil {
		return c
	}
	c.file, _ = cache.Open[judgedSession](path) // without it, all is judged
	c.setting = cache.Hash(struct {
		policy, frontTypes string
		opts               Options
	}{string(text), fmt.Sprintf("%q", b.frontTypes), opts})
	return c
}

// keyOf takes a session that is not loaded yet. The revisions of its files stand for its rows.
func (c sessionCache) keyOf(s session) cache.Key {
	if c.file == nil {
		return cache.Key{}
	}
	copies := make([]facts.Copy, len(s.Copies))
	for i, t := range s.Copies {
		copies[i] = *t
		copies[i].Rank = 0 // which each new session changes, and no stage looks at
	}
	inputs := cache.Hash(struct {
		setting   xxh3.Uint128
		copies    []facts.Copy
		refusals  []*facts.Failure
		handbacks []facts.Event
	}{c.setting, copies, s.Refusals, s.Handbacks})
	return cache.Key{Slot: int64(s.Refusals[0].Thread), Inputs: inputs}
}

func (c sessionCache) recall(key cache.Key) (s judgedSession, ok bool) {
	if c.file == nil {
		return s, false
	}
	s, ok = c.file.Get(key)
	var checks checkLists
	for _, b := range s.blocks {
		b.checked.Checks = checks.shared(b.checked.Checks)
	}
	return s, ok
}

func (c sessionCache) remember(key cache.Key, s judgedSession) {
	if c.file != nil {
		c.file.Put(key, s)
	}
}

func (c sessionCache) close() {
	if c.file != nil {
		c.file.Close()
	}
}
