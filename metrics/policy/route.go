package policy

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// Route is the call that should follow a kind of block.
type Route struct {
	Name       string        `toml:"name"`
	After      List          `toml:"after,omitempty"`
	On         []CallPattern `toml:"on,omitempty,inline"`
	NextAction List          `toml:"next_action,omitempty"`
	Thread     string        `toml:"thread,omitempty"`
	To         []CallPattern `toml:"to,omitempty,inline"`

	// The route's row in the recovery table, and words that identify another wording of it.
	Sees      string `toml:"sees,omitempty"`
	Do        string `toml:"do,omitempty"`
	Dont      string `toml:"dont,omitempty"`
	SeesWords List   `toml:"sees_words,omitempty"`
	DoWords   List   `toml:"do_words,omitempty"`
}

// Protect names files that only certain calls may create.
type Protect struct {
	Name       string        `toml:"name"`
	Paths      List          `toml:"paths"`
	Sanctioned []CallPattern `toml:"sanctioned,omitempty,inline"`
	Repair     []CallPattern `toml:"repair,omitempty,inline"`
	Use        string        `toml:"use,omitempty"`
	Makes      []Making      `toml:"makes,omitempty,inline"`
}

// Making says which file a sanctioned command makes, where its output does not name it.
type Making struct {
	Calls []CallPattern `toml:"calls,inline"`
	Path  string        `toml:"path"` // a glob, with {title} for one of its arguments and {slug} for that as a file's name
}

var notInSlug = lazy.Regexp(`[^\p{L}\p{N}]+`)

// MadeBy yields the protected files that a makes without naming them: the title in each one's name, and a glob of it.
func (p *Protect) MadeBy(a *call.Call) iter.Seq2[string, string] {
	literal := strings.NewReplacer("*", "?", "[", "?", "{", "?", `\`, "?")
	return func(yield func(title, glob string) bool) {
		for _, m := range p.Makes {
			for _, c := range a.Commands {
				i := slices.IndexFunc(m.Calls, func(call CallPattern) bool { return len(call.commands) > 0 && call.matchesCommand(c) })
				if i < 0 {
					continue
				}
				for _, title := range c.Words[len(m.Calls[i].commands[0]):] {
					if strings.Contains(m.Path, "{slug}") {
						title = strings.Trim(notInSlug().ReplaceAllString(strings.ToLower(title), "-"), "-")
					}
					if !yield(title, strings.NewReplacer("{slug}", title, "{title}", literal.Replace(title)).Replace(m.Path)) {
						return
					}
				}
			}
		}
	}
}

// Protecting returns the entry that protects a file, or nil. It ignores case, as
// macOS and Windows do.
func (p *Policy) Protecting(file string) *Protect {
	file = strings.ToLower(file)
	for i, protect := range p.Protects {
		if slices.ContainsFunc(protect.Paths, func(glob string) bool { return List{strings.ToLower(glob)}.MatchPath(file) }) {
			return &p.Protects[i]
		}
	}
	return nil
}

// Renames reports whether a write moves a protected file to another name that the same entry protects.
// That makes no new file, so it needs no sanctioned call.
func (p *Policy) Renames(w shell.Write) bool {
	if !w.Moved {
		return false
	}
	protect := p.Protecting(w.From)
	return protect != nil && protect == p.Protecting(w.Path)
}

// Advice names the sanctioned way, in words.
func (p *Protect) Advice() string { return cmp.Or(p.Use, strings.Join(names(p.Sanctioned), " or ")) }

func (p *Protect) route() Route {
	return Route{
		Name: p.Name, To: p.Sanctioned,
		Sees: "A refused write to `" + strings.Join(p.Paths, "`, `") + "`",
		Do:   "Use " + p.Advice(),
		Dont: "Write the file with another tool",

		SeesWords: List{strings.TrimRight(strings.Split(strings.TrimPrefix(p.Paths[0], "**/"), "*")[0], "/")},
		DoWords:   names(p.Sanctioned),
	}
}

// RouteAfter returns the route after g refused a call, or nil. A route that the
// refusal names comes before one that its guard and call select.
func (p *Policy) RouteAfter(g *Guard, refused *call.Call, nextAction string, inSubagent bool) *Route {
	var selected *Route
	for i := range p.Routes {
		switch r := &p.Routes[i]; {
		case r.Thread == "main" && inSubagent, r.Thread == "subagent" && !inSubagent:
		case nextAction != "" && r.NextAction.Has(nextAction):
			return r
		case selected == nil && g.IsAnyOf(r.After) && (len(r.On) == 0 || Matches(r.On, refused)):
			selected = r
		}
	}
	if selected != nil {
		return selected
	}
	if i := slices.IndexFunc(refused.Writes, func(w shell.Write) bool { return p.Protecting(w.Path) != nil }); i >= 0 {
		return new(p.Protecting(refused.Writes[i].Path).route())
	}
	return nil
}

// KnowsAction reports whether some route answers to a next_action.
func (p *Policy) KnowsAction(nextAction string) bool {
	return slices.ContainsFunc(p.Routes, func(r Route) bool { return r.NextAction.Has(nextAction) })
}

// Recoveries returns every route, those of protected files too, each with the
// texts of its row in the recovery table.
func (p *Policy) Recoveries() []Route {
	routes := slices.Clone(p.Routes)
	for i := range p.Protects {
		routes = append(routes, p.Protects[i].route())
	}
	for i := range routes {
		r := &routes[i]
		if len(r.SeesWords) == 0 {
			r.SeesWords = slices.Concat(r.NextAction, r.After)
		}
		if len(r.DoWords) == 0 {
			r.DoWords = names(r.To)
		}
		r.Sees = cmp.Or(r.Sees, "A refusal: `"+strings.Join(slices.Concat(r.NextAction, r.After), "`, `")+"`")
		r.Do = cmp.Or(r.Do, "Call `"+strings.Join(names(r.To), "` or `")+"`")
		r.Dont = cmp.Or(r.Dont, "Retry the call, or re-read memory and skill files")
	}
	return routes
}
