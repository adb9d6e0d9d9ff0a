package permission

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Outcome is what becomes of a call. The first three also name the lists of a settings file.
type Outcome string

// The outcomes.
const (
	Allow   Outcome = "allow"
	Ask     Outcome = "ask" // a person, the classifier or nobody
	Deny    Outcome = "deny"
	Unknown Outcome = "unknown"
)

// Mode is a permission mode.
type Mode string

// The modes.
const (
	Default     Mode = "default"
	AcceptEdits Mode = "acceptEdits"
	Plan        Mode = "plan"
	DontAsk     Mode = "dontAsk"
	Auto        Mode = "auto"
	Bypass      Mode = "bypassPermissions"
)

// ParseMode checks a mode's name.
func ParseMode(name string) (Mode, error) {
	if name == "manual" { // CLI 2.1.358 has this second name for it.
		return Default, nil
	}
	if !slices.Contains([]Mode{Default, AcceptEdits, Plan, DontAsk, Auto, Bypass}, Mode(name)) {
		return "", fmt.Errorf("%q is no mode; use default, acceptEdits, plan, dontAsk, auto or bypassPermissions", name)
	}
	return Mode(name), nil
}

// Reason says what led to an outcome.
type Reason string

// The reasons. The comments say what a Decision's Subject is.
const (
	ByRule    Reason = "rule"
	ByMode    Reason = "mode"      // the mode
	Harmless  Reason = "harmless"  // it only reads, or its tool needs no rule
	NoRule    Reason = "no_rule"   // the part of the command, the path or the host that lacks one
	Protected Reason = "protected" // the path
	Outside   Reason = "outside"   // the path that is outside the working folders
	Form      Reason = "form"      // what the command has, such as "a subshell"
	Unmodeled Reason = "unmodeled" // why the model cannot tell
)

// Decision is what the CLI would do with a call.
type Decision struct {
	Outcome Outcome
	Reason  Reason
	Subject string   // see Reason; it comes from the call, so it can hold a secret
	Rules   []*Entry // the one that denies or asks, or all that it took to allow
	Lacking []Part   // of a command that is asked about, the parts that no rule allows
	Write   string   // the file that it is asked about for want of an Edit rule
}

// Rule returns the first of the rules that decided, or nil.
func (d Decision) Rule() *Entry {
	if len(d.Rules) == 0 {
		return nil
	}
	return d.Rules[0]
}

func byRule(e *Entry) Decision { return Decision{Outcome: e.List, Reason: ByRule, Rules: []*Entry{e}} }

func because(outcome Outcome, reason Reason, subject string) Decision {
	return Decision{Outcome: outcome, Reason: reason, Subject: subject}
}

// Decide says what the CLI would do with a call. If mode is "", the settings give it.
func (s Settings) Decide(c *Call, mode Mode) Decision {
	known, modeErr := ParseMode(string(cmp.Or(mode, s.DefaultMode, Default)))
	q := question{Settings: s, call: c, mode: known, site: s.siteOf(c)}
	if e := q.toolRule(Deny); e != nil {
		return byRule(e)
	}
	own := q.ownDecision()
	if own.Outcome == Deny {
		return own
	}
	if e := q.toolRule(Ask); e != nil {
		return byRule(e)
	}
	if modeErr != nil {
		return because(Unknown, Unmodeled, fmt.Sprintf("the mode %q is new to it", mode))
	}
	if own.Outcome == Allow || q.isFinal(own) {
		return own
	}
	if q.mode == Bypass {
		return because(Allow, ByMode, string(Bypass))
	}
	if e := q.toolRule(Allow); e != nil {
		return byRule(e)
	}
	return own
}

// question is one call that is being decided.
type question struct {
	Settings
	call *Call
	mode Mode
	site site
}

// isFinal reports whether a tool's own decision stands even against a rule for the whole tool.
func (q question) isFinal(own Decision) bool {
	switch own.Reason {
	case ByRule, ByMode:
		return true
	case Protected:
		return q.mode != Bypass || q.site.isVital(own.Subject)
	case Unmodeled:
		return q.call.typed.Exceeded != "" || q.call.kind() == opaqueShellTool && q.hasContentRule()
	default:
		return false
	}
}

// hasContentRule reports whether some rule could stop the call by what it says.
func (q question) hasContentRule() bool {
	about := func(e *Entry) bool { return e.Tool == q.call.Tool }
	return q.find(Deny, about) != nil || q.find(Ask, about) != nil
}

// toolRule returns a rule for the whole tool, or for the value of one of its parameters.
func (q question) toolRule(list Outcome) *Entry {
	return q.find(list, func(e *Entry) bool {
		if e.Content == "" {
			isAbout := e.namesTool(q.call.Tool, list) || list != Allow && e.Tool == "Bash" && q.call.kind() == shellTool
			return isAbout && !q.isSetAside(e)
		}
		name, value, ok := e.parameter()
		if !ok || list == Allow || currentName(e.Tool) != q.call.Tool {
			return false
		}
		got := q.call.input(name)
		return got != "" && wildcardMatch(strings.Split(value, "*"), got)
	})
}

// isSetAside reports whether auto mode ignores a rule, so that the classifier sees the call.
func (q question) isSetAside(e *Entry) bool {
	if q.mode != Auto {
		return false
	}
	start, isOpen := e.openStart()
	return isOpen && isCodeRunner(start)
}

// ownDecision is the decision of the tool's own checks.
func (q question) ownDecision() Decision {
	switch q.call.kind() {
	case shellTool:
		return q.command()
	case readTool:
		return q.read(q.site.resolve(q.site.cwd, q.call.stored.Path))
	case editTool:
		return q.edit(q.site.resolve(q.site.cwd, q.call.stored.Path))
	case fetchTool:
		return q.fetch()
	case agentTool:
		return q.agent()
	case skillTool:
		return q.skill()
	case freeTool:
		return because(Allow, Harmless, "")
	case mcpTool:
		if q.mode == Plan {
			return because(Ask, ByMode, string(Plan))
		}
		return because(Ask, NoRule, "")
	case askTool:
		return because(Ask, NoRule, "")
	case personTool:
		return because(Ask, ByMode, string(q.mode))
	default:
		return because(Unknown, Unmodeled, "it does not know this tool")
	}
}

// strongest returns the strongest rule for the call's tool whose content passes a test, or nil.
func (q question) strongest(test func(content string) bool) *Entry {
	matches := func(e *Entry) bool { return currentName(e.Tool) == q.call.Tool && e.Content != "" && test(e.Content) }
	return cmp.Or(q.find(Deny, matches), q.find(Ask, matches), q.find(Allow, matches))
}

func (q question) fetch() Decision {
	address, err := url.Parse(q.call.input("url"))
	if err != nil || address.Hostname() == "" {
		return because(Unknown, Unmodeled, "it cannot read the URL")
	}
	host := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	if e := q.strongest(func(content string) bool { return matchesHost(content, host) }); e != nil {
		return byRule(e)
	}
	if slices.Contains(cli().ApprovedHosts, host) {
		return because(Allow, Harmless, "")
	}
	return because(Ask, NoRule, host)
}

// matchesHost holds domain:PATTERN against a host. Only a * at the start spans dots.
func matchesHost(content, host string) bool {
	pattern, ok := strings.CutPrefix(strings.TrimSuffix(strings.ToLower(content), "."), "domain:")
	want, got := strings.Split(pattern, "."), strings.Split(host, ".")
	if want[0] == "*" && len(got) > len(want) {
		got = got[len(got)-len(want):]
	}
	fits := func(want, got string) bool { return wildcardMatch(strings.Split(want, "*"), got) }
	return ok && slices.EqualFunc(want, got, fits)
}

func (q question) agent() Decision {
	kind := cmp.Or(q.call.input("subagent_type"), "general-purpose")
	if e := q.strongest(func(content string) bool { return content == kind }); e != nil && e.List == Deny {
		return byRule(e)
	}
	return because(Allow, Harmless, "")
}

func (q question) skill() Decision {
	name := strings.TrimPrefix(q.call.input("skill"), "/")
	e := q.strongest(func(content string) bool {
		prefix, isPrefix := strings.CutSuffix(strings.TrimPrefix(content, "/"), "*")
		return prefix == name || isPrefix && strings.HasPrefix(name, strings.TrimRight(prefix, " :"))
	})
	if e != nil {
		return byRule(e)
	}
	return because(Unknown, Unmodeled, "a skill is asked about only if its own file has allowed-tools")
}
