package policy

import (
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/lazy"
)

// Price is what a model costs, in US dollars for a million tokens. A cache price
// that is left out follows from that of input, as it does for most models.
type Price struct {
	Model        string   `toml:"model"`
	Input        *float64 `toml:"input"`
	Output       *float64 `toml:"output"`
	CacheWrite   *float64 `toml:"cache_write"`
	CacheWrite1h *float64 `toml:"cache_write_1h"`
	CacheRead    *float64 `toml:"cache_read"`
}

// What providers put around a model's name: us.anthropic.NAME-20250514-v1:0, NAME@20250514, anthropic/NAME[1m].
var (
	modelPrefix = lazy.Regexp(`^(.*/)?(([a-z-]+\.)?anthropic\.)?`)
	modelSuffix = lazy.Regexp(`([-@]\d{8}|-latest|@default)?(-v\d+(:\d+)?)?(\[\w+\])?$`)
)

// PriceOf returns the price of a model, or nil.
func (p *Policy) PriceOf(model string) *Price {
	for i := range p.Prices {
		if wildcard(p.Prices[i].Model, model) {
			return &p.Prices[i]
		}
	}
	bare := strings.ReplaceAll(modelSuffix().ReplaceAllString(modelPrefix().ReplaceAllString(strings.ToLower(model), ""), ""), ".", "-")
	if bare == model {
		return nil
	}
	return p.PriceOf(bare)
}

// What changes a price is the same for every model.
const (
	fastFactor   = 2
	usFactor     = 1.1
	webSearchUSD = 0.01
)

// USD returns what some tokens and web searches cost.
func (p *Price) USD(u facts.Usage, b facts.Billing) float64 {
	usd := p.listed(u)
	if b.Fast {
		usd *= fastFactor
	}
	if b.Region == "us" {
		usd *= usFactor
	}
	return usd + webSearchUSD*float64(b.WebSearches)
}

func (p *Price) listed(u facts.Usage) float64 {
	input := *p.Input
	return (input*float64(u.Input) + *p.Output*float64(u.Output) + Value(p.CacheRead, input/10)*float64(u.CacheRead) +
		Value(p.CacheWrite, 1.25*input)*float64(u.CacheWrite5m) + Value(p.CacheWrite1h, 2*input)*float64(u.CacheWrite1h)) / 1e6
}
