package metrics

import (
	"regexp"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
)

var (
	identifierForm = lazy.Regexp(`^[\w.:#/@\[\]-]+( §\w{1,8})?$`)
	pathForm       = lazy.Regexp(`^([\pL\pN_.~$*@+:/\\()\[\]{},-]+|([/~]|[A-Za-z]:)[\pL\pN_.~$*@+/\\()\[\], -]+)$`)
)

// identifier returns s if it looks like a short identifier, and else "".
func identifier(s string) string { return keepIf(identifierForm(), 128, s) }

// filePath returns s if it looks like the path of a file, and else "".
func filePath(s string) string { return keepIf(pathForm(), 400, s) }

func keepIf(form *regexp.Regexp, longest int, s string) string {
	if len(s) > longest || strings.Contains(s, "://") || !form.MatchString(s) {
		return ""
	}
	return s
}

// HideText removes all that quotes a transcript or an audit log, so that r can go into
// a public log. A field stays only if it looks like a short identifier or a file's path.
func (r *Report) HideText() {
	for _, b := range r.Blocks {
		b.Command, b.Refusal, b.Path = "", "", filePath(b.Path)
		b.NextAction, b.Doc, b.Tool, b.Model = identifier(b.NextAction), identifier(b.Doc), identifier(b.Tool), identifier(b.Model)
		for _, reads := range [][]Read{b.Reads, b.Loads, b.Delegated} {
			for i := range reads {
				reads[i].Path = filePath(reads[i].Path)
			}
		}
		for i := range b.Audit {
			b.Audit[i].Summary = ""
		}
		if b.RecoveryCost != nil {
			b.RecoveryCost.Agent = identifier(b.RecoveryCost.Agent)
		}
		hideSteps(b.Steps)
	}
	for _, e := range r.Episodes {
		e.Aim, e.Tool = "", identifier(e.Tool)
		hideSteps(e.Steps)
	}
	for i := range r.Files {
		r.Files[i].Path = filePath(r.Files[i].Path)
	}
	for i, f := range r.Findings {
		r.Findings[i].Hook, r.Findings[i].Paths = "", slices.DeleteFunc(f.Paths, func(path string) bool { return filePath(path) == "" })
	}
	for i := range r.Hooks {
		r.Hooks[i].Command, r.Hooks[i].Message, r.Hooks[i].Event = "", "", identifier(r.Hooks[i].Event)
	}
	for i, a := range r.Advice {
		if r.Advice[i].Change = a.public; a.public == "" && a.hasRule {
			r.Advice[i].Evidence += "; the rule quotes the command, so only --show-text prints it"
		}
	}
	r.Unclaimed = nil
}

func hideSteps(steps []Step) {
	for _, step := range steps {
		for i, c := range step.Calls {
			step.Calls[i].Command, step.Calls[i].Target, step.Calls[i].Tool = "", filePath(c.Target), identifier(c.Tool)
		}
	}
}
