package advice

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/lazy"
	"bro-audit/internal/permission"
	"bro-audit/internal/secret"
	"bro-audit/internal/shell"
)

// need is one thing that an allow rule must admit for a call to run.
type need struct {
	obstacle obstacle // why no rule is safe, if so

	exact  permission.Rule // admits only this; zero if such a rule cannot be written, or would never match again
	public bool            // exact holds no operand and no address
	varies bool            // it names something that the next run is unlikely to, such as a number

	family family // of a command, if a wildcard may follow it
	action action // of a command
	file   string // of a file rule, as a full path
	top    string // the folder at the top of the project that holds file, if a wildcard may cover files in it
	root   string // of the project
	marks  []mark // if one of these was refused, so was the need
}

// maxParts is how many parts of one command are worth a rule each.
const maxParts = 10

// needs returns what the prompt's call lacks, and rules that stand for the parts of it that were allowed already.
func (p prompt) needs(asked *permission.Call) (needs []need, granted []permission.Rule) {
	does := call.Of(&p.call, nil)
	switch {
	case call.IsMCP(p.call.Tool):
		return []need{mcpNeed(does)}, nil
	case does.Kind == call.Shell:
		return p.commandNeeds(asked, does)
	case does.Kind.Writes():
		return []need{p.fileNeed("Edit", shell.Resolve(p.call.Cwd, p.call.Path))}, nil
	case does.Kind == call.Reader, does.Kind == call.Searcher, does.Kind == call.Lister:
		return []need{p.fileNeed("Read", shell.Resolve(p.call.Cwd, p.call.Path))}, nil
	case does.Kind == call.Fetcher:
		return []need{hostNeed(p.call.Tool, does.Input("url"))}, nil
	case does.Kind == call.Loader:
		return []need{skillNeed(does.Skill)}, nil
	case does.IsShell:
		return []need{{obstacle: runsAnything}}, nil
	}
	return []need{toolNeed(p.call.Tool)}, nil
}

func (p prompt) commandNeeds(asked *permission.Call, does *call.Call) (needs []need, granted []permission.Rule) {
	decision := permission.Settings{}.Decide(asked, p.mode())
	if len(decision.Lacking) > maxParts {
		return []need{{obstacle: tooVaried}}, nil
	}
	namesSome := slices.ContainsFunc(decision.Lacking, p.names)
	for _, part := range decision.Lacking {
		if namesSome && !p.names(part) {
			granted = append(granted, permission.Rule{Tool: "Bash", Content: part.Text})
			continue
		}
		needs = append(needs, p.commandNeed(part, commandFor(part, does)))
	}
	if decision.Write == "" {
		return needs, granted
	}
	for _, w := range does.Writes {
		if w.Redirected && does.Command(w.By).Text != "" {
			needs = append(needs, p.fileNeed("Edit", w.Path))
		}
	}
	return needs, granted
}

// namesGuarded reports whether a command names credentials, settings or a home folder.
func (p prompt) namesGuarded() bool {
	does := call.Of(&p.call, nil)
	var files []string
	for _, c := range does.Commands {
		files = append(files, filesIn(c.Words[1:], c.Dir)...)
		files = append(files, c.Dir)
	}
	for _, r := range does.Reads {
		files = append(files, r.Path)
	}
	for _, w := range does.Writes {
		files = append(files, w.Path)
	}
	return slices.ContainsFunc(files, func(file string) bool { return file != "/tmp" && file != p.root() && p.isGuarded(file) })
}

// names reports whether the refusal lists a part. The CLI respells and cuts what it quotes, so two words must do.
func (p prompt) names(part permission.Part) bool {
	return strings.Contains(p.named, strings.Join(part.Words[:min(len(part.Words), 2)], " "))
}

// mode returns the permission mode under which the rules must work.
func (p prompt) mode() permission.Mode {
	mode := permission.Mode(p.call.Mode)
	if mode == permission.Plan || mode == permission.AcceptEdits {
		return mode
	}
	return permission.Default
}

// commandFor returns the shell's account of a part. If the part occurs twice, its input may come from a pipe only once.
func commandFor(part permission.Part, does *call.Call) shell.Command {
	var found shell.Command
	for _, c := range does.Commands {
		if c.Text != "" && strings.HasSuffix(c.Text, part.Text) && !found.Fed {
			found = c
		}
	}
	if found.Words == nil { // The part was respelled, so the worst is assumed of its input.
		return shell.Command{Words: part.Words, Dir: does.Dir, Fed: true}
	}
	return found
}

var (
	plainName = lazy.Regexp(`^[\w.:-]+$`)
	wordBreak = lazy.Regexp(`[^a-z0-9]+`)
	camelHump = lazy.Regexp(`([a-z])([A-Z])`)
	// Such a host serves the machine itself or its network, and may hand out credentials.
	innerHost = lazy.Regexp(`^[^.]*$|\.(localhost|local|internal)$|^(0x[0-9a-f]+|\d+)(\.(0x[0-9a-f]+|\d+))*$`)
)

func toolNeed(tool string) need {
	if call.PublicName(tool) != tool {
		return need{obstacle: unnameable}
	}
	return need{exact: permission.Rule{Tool: tool}, public: true, marks: []mark{{toolMark, tool}}}
}

// mcpNeed is wary, since a rule for an MCP tool admits every input.
func mcpNeed(does *call.Call) need {
	name := camelHump().ReplaceAllString(call.BareTool(does.Tool), "${1}_$2")
	words := wordBreak().Split(strings.ToLower(name), -1)
	switch {
	case strings.Count(does.Tool, "__") < 2: // The rule would be for a whole server.
		return need{obstacle: unnameable}
	case does.IsShell, does.Kind != call.Other, known().Running.hits(words):
		return need{obstacle: runsAnything}
	case known().Credentials.hits(words):
		return need{obstacle: opensCredentials}
	}
	return toolNeed(does.Tool)
}

func skillNeed(skill string) need {
	if !plainName().MatchString(skill) {
		return need{obstacle: unnameable}
	}
	return need{exact: permission.Rule{Tool: "Skill", Content: skill}, public: true, marks: []mark{{skillMark, skill}}}
}

func hostNeed(tool, address string) need {
	host := hostOf(address)
	switch {
	case net.ParseIP(host) != nil, host != "" && innerHost().MatchString(host):
		return need{obstacle: opensCredentials}
	case !plainName().MatchString(host):
		return need{obstacle: unnameable}
	case mayBeSecret(host):
		return need{obstacle: holdsSecret}
	}
	return need{exact: permission.Rule{Tool: tool, Content: "domain:" + host}, marks: []mark{{hostMark, host}}}
}

// hostOf returns the host of a URL in lower case, or "".
func hostOf(address string) string {
	parsed, _ := url.Parse(address)
	return strings.TrimSuffix(strings.ToLower(cmp.Or(parsed, &url.URL{}).Hostname()), ".")
}

var (
	// opaque matches a long run of letters and digits, such as the token at the end of a webhook's address.
	opaque = lazy.Regexp(`[A-Za-z0-9]{20,}`)
	// A token can stand in a web address in the place of a user's name.
	webUser = lazy.Regexp(`https?://[^/\s]+@`)
)

// mayBeSecret reports whether a text has a secret, the mask of one, or what could be one.
func mayBeSecret(text string) bool {
	hasDigit := func(run string) bool { return strings.ContainsAny(run, "0123456789") }
	isKnown := strings.Contains(secret.Mask(text), secret.Masked) || webUser().MatchString(text)
	return isKnown || slices.ContainsFunc(opaque().FindAllString(text, -1), hasDigit)
}
