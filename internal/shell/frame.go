package shell

import "strconv"

// frame is what a statement inherits.
type frame struct {
	cwd    string
	dirs   []string // pushed by pushd
	vars   map[string][]string
	parent *frame // has the variables that this one lacks
	// $_ and $OLDPWD change with nearly every command, and few commands need vars for any other.
	last   []string
	oldDir []string

	streams
	guarded  bool     // see Command
	settings []string // for the next command
	typed    string   // the next command, as it was typed
	script   string   // the text that is being walked, if it is the command line itself
}

// streams says where a statement's input comes from, and where its output goes.
type streams struct {
	shown   bool     // output reaches whoever ran the command
	outputs []string // the files that it goes into
	fed     bool
	piped   bool
	names   []string // file names, or other words, arriving on standard input
	text    string   // a here-document on standard input
}

func (f *frame) subshell() *frame {
	sub := *f
	if sub.vars = nil; f.vars != nil {
		sub.parent = f
	}
	return &sub
}

// get returns every value that a variable takes.
func (f *frame) get(name string) []string {
	switch name {
	case "_":
		return f.last
	case "OLDPWD":
		return f.oldDir
	}
	for ; f != nil; f = f.parent {
		if values, ok := f.vars[name]; ok {
			return values
		}
	}
	return nil
}

func (f *frame) set(name string, values ...string) {
	switch {
	case name == "_":
		f.last = values
	case name == "OLDPWD":
		f.oldDir = values
	case f.vars == nil:
		f.vars = map[string][]string{name: values}
	default:
		f.vars[name] = values
	}
}

// setParameters sets $0 to $9, $@ and $*.
func (f *frame) setParameters(values []string) {
	for i, value := range values[:min(len(values), 10)] {
		f.set(strconv.Itoa(i), value)
	}
	args := values[min(len(values), 1):]
	f.set("@", args...)
	f.set("*", args...)
}

func (f *frame) enter(dir string) {
	f.oldDir, f.cwd = []string{f.cwd}, Resolve(f.cwd, dir)
}
