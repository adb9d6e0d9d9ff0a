package advice

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/policy"
)

// Need is something that a settings rule would have to admit for a refused call to run.
type Need struct {
	Tool     string // as a rule names it
	Text     string // a command, a path, or another tool's specifier
	Family   string // the start of Text that may take a wildcard; "" if none may
	Obstacle string // why no rule can, if so
}

var (
	// A rule cannot quote its own syntax, and the CLI compares a command as it was typed.
	quotable   = lazy.Regexp(`^[\pL\pN_@%+=:,./~"' -]+$`)
	plainPath  = lazy.Regexp(`^[\pL\pN_@%+=,./ -]+$`)
	plainName  = lazy.Regexp(`^[\w.:-]+$`)
	guardedDir = lazy.Regexp(`/\.(claude|git|husky|ssh|aws|gnupg|mcp\.json|env|(bash|zsh)\w*|profile)(/|\.|$)`)
)

func isQuotable(command string) bool { return len(command) <= 300 && quotable().MatchString(command) }

// NeedsOf returns what a refused call needs, in a session that started in project.
func NeedsOf(p *policy.Policy, b *block.Block, project string) (needs []Need) {
	a, tool := b.Call.Does(), b.Call.Tool
	switch {
	case tool == "Bash" && b.Refusal.Redirection != "":
		needs = append(needs, fileNeed("Edit", shell.Resolve(b.Call.Cwd, b.Refusal.Redirection), project))
		fallthrough
	case tool == "Bash" && (b.Refusal.LacksRule || !b.IsUnasked()):
		for _, c := range cause.RefusedParts(p, b) {
			needs = append(needs, commandNeed(p, c))
		}
		if len(needs) == 0 {
			return []Need{{Obstacle: "the CLI minds the folder that it reaches into, not the command; add that to additionalDirectories"}}
		}
		return needs
	case tool == "Bash":
		return []Need{{Obstacle: "the CLI asks about this form of command whatever the rules say; have the agent use a plainer one"}}
	case a.IsShell:
		return []Need{{Obstacle: "the tool runs any command"}}
	case call.Family(tool) == "Write" && len(a.Writes) > 0:
		return []Need{fileNeed("Edit", a.Writes[0].Path, project)}
	case slices.Contains([]string{"Read", "Grep", "Glob"}, tool):
		return []Need{fileNeed("Read", shell.Resolve(b.Call.Cwd, b.Call.Path), project)}
	case tool == "WebFetch":
		address, err := url.Parse(a.Input("url"))
		if err != nil || !plainName().MatchString(address.Hostname()) {
			return []Need{{Obstacle: "its address is not kept"}}
		}
		return []Need{{Tool: tool, Text: "domain:" + address.Hostname()}}
	case tool == "Skill" && plainName().MatchString(a.Skill):
		return []Need{{Tool: tool, Text: a.Skill}}
	case tool == "Skill" || call.PublicName(tool) != tool || strings.HasPrefix(tool, "mcp__") && strings.Count(tool, "__") < 2:
		return []Need{{Obstacle: "its name cannot stand in a rule"}}
	}
	return []Need{{Tool: tool}}
}

func fileNeed(tool, file, project string) Need {
	rest, inside := strings.CutPrefix(file, shell.Resolve("", project)+"/")
	switch {
	case !plainPath().MatchString(file) || !path.IsAbs(file):
		return Need{Obstacle: "its path has characters that mean something in a rule"}
	case strings.Contains(file, "/.") && guardedDir().MatchString(file):
		return Need{Obstacle: "the file holds settings or secrets, which a person should approve"}
	case !inside || project == "":
		return Need{Tool: tool, Text: "/" + file}
	case !strings.Contains(rest, "/"): // a bare name would match at any depth
		return Need{Tool: tool, Text: "./" + rest}
	}
	return Need{Tool: tool, Text: rest, Family: path.Dir(rest)}
}

// ignored matches the settings and wrappers that the CLI looks through when it matches a rule.
var ignored = lazy.Regexp(`^((CI|NODE_ENV|NO_COLOR|FORCE_COLOR|TZ|LANG|LC_ALL|TERM)=[\w.:/-]* +|timeout +\d+[smh]? +|time +|nohup +)*`)

func commandNeed(p *policy.Policy, c shell.Command) Need {
	need := Need{Tool: "Bash", Text: c.Text[len(ignored().FindString(c.Text)):]}
	typed := strings.Fields(need.Text)
	program := slices.IndexFunc(typed, func(word string) bool { return strings.EqualFold(path.Base(word), c.Words[0]) })
	subcommands := cause.Subcommands(p, c.Words)
	end := program + 1 + len(subcommands)
	if program >= 0 && end <= len(typed) && slices.Equal(typed[program+1:end], subcommands) && shell.IsNarrow(typed[:program], c.Words, len(subcommands)) &&
		(len(subcommands) != 1 || !p.Words.Groups.Has(c.Words[0]+" "+subcommands[0])) {
		need.Family = strings.Join(typed[:end], " ")
	}
	if !isQuotable(need.Family) || strings.ContainsAny(need.Family, `"'=`) {
		need.Family = ""
	}
	if need.Family == "" && !isQuotable(need.Text) {
		need.Obstacle = "a rule cannot quote the command, and a wildcard over its program would allow far more"
	}
	return need
}
