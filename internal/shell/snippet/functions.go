package snippet

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// functions follows the functions that the code defines. A parameter's value is a placeholder. An effect whose
// target has one waits until the function is called, and the argument then takes its place.
type functions struct {
	defined  map[string]*function
	shadowed map[string]value // the variables that the parameters of the current function hide
}

type function struct {
	parameters []string
	waiting    []Effect
	called     bool
}

// placeholderMark starts and ends a placeholder. No path has this byte.
const placeholderMark = "\x00"

func placeholder(function string, place int) string {
	return placeholderMark + function + " " + strconv.Itoa(place) + placeholderMark
}

// define reads a function's name and parameters.
func (e *evaluator) define() {
	name := e.token.text
	e.advance()
	if e.defined == nil {
		e.defined = map[string]*function{}
		e.shadowed = map[string]value{}
	}
	defined := &function{}
	e.defined[name] = defined
	for (e.accept("(") || e.accept(",")) && !e.token.is(")") {
		e.accept("\n")
		if parameter := e.token.text; e.token.kind == word && parameter != "self" {
			if _, hidden := e.shadowed[parameter]; !hidden {
				e.shadowed[parameter] = e.variables[parameter]
			}
			e.variables[parameter] = textValue(placeholder(name, len(defined.parameters)))
			defined.parameters = append(defined.parameters, parameter)
		}
		e.skipParameter()
	}
	e.accept(")")
}

// skipParameter steps over a parameter with its type and its default.
func (e *evaluator) skipParameter() {
	for e.token.kind != end && !e.token.is(",") && !e.token.is(")") {
		if e.token.kind == word {
			e.advance()
		} else {
			e.primary()
		}
	}
}

func (e *evaluator) leaveFunction() {
	maps.Copy(e.variables, e.shadowed)
	clear(e.shadowed)
}

// deferToCall reports whether an effect depends on a parameter, and if so keeps it with that parameter's function.
func (e *evaluator) deferToCall(effect Effect) bool {
	_, rest, found := strings.Cut(effect.Target+effect.Source, placeholderMark)
	if !found {
		return false
	}
	name, _, _ := strings.Cut(rest, " ")
	if owner := e.defined[name]; owner != nil && len(owner.waiting) < maxTexts && !slices.Contains(owner.waiting, effect) {
		owner.waiting = append(owner.waiting, effect)
	}
	return true
}

// callDefined notes the effects that a function of the code has with these arguments.
func (e *evaluator) callDefined(name string, args arguments) {
	called := e.defined[name]
	called.called = called.called || len(called.waiting) > 0
	for _, effect := range called.waiting {
		target, source := textValue(effect.Target), textValue(effect.Source)
		for place, parameter := range called.parameters {
			argument := args.at(place, parameter)
			if effect.Kind == Runs && argument.isList {
				argument = commandLine(argument)
			}
			target = substitute(target, placeholder(name, place), argument)
			source = substitute(source, placeholder(name, place), argument)
		}
		e.addTransfer(effect.Kind, source, target)
	}
}

func substitute(v value, placeholder string, argument value) value {
	if !strings.Contains(v.first(), placeholder) {
		return v
	}
	return combine(v, argument, func(text, given string) string {
		if strings.Count(text, placeholder)*len(given) > maxTextLength {
			return Computed
		}
		return strings.ReplaceAll(text, placeholder, given)
	})
}

// hasUncalledFunction reports whether some effect still waits for a call that was not seen.
func (e *evaluator) hasUncalledFunction() bool {
	for _, defined := range e.defined {
		if len(defined.waiting) > 0 && !defined.called {
			return true
		}
	}
	return false
}
