package shell

import (
	"strconv"
	"strings"
)

// frame is what a statement inherits.
type frame struct {
	cwd    string
	dirs   []string // pushed by pushd
	vars   map[string][]string
	parent *frame // has the variables that this one lacks

	streams
	origin
	guarded bool // see Command
	pending pending
	line    string // the text that is being walked, if it is the command line itself
}

// origin says what runs a statement, and where. Command explains all but caller.
type origin struct {
	caller      int // the index of the command that runs it, or -1
	via, remote string
	inHook      bool
}

// pending is what has been seen of the next command, before its program is reached.
type pending struct {
	typed     string
	settings  []string
	launchers []string
}

// streams says where a statement's input comes from, and where its output goes.
type streams struct {
	shown   bool     // output reaches whoever ran the command
	outputs []string // the files that it goes into
	printed *printed // gathers the output, if it goes into a file or a pipe

	fed   bool
	piped bool
	names []string // file names, or other words, arriving on standard input
	input *printed // the text on standard input, if that is not the terminal
}

// printed is the text of a stream, as far as the command line has it.
type printed struct {
	text     strings.Builder
	partial  bool // some of it cannot be seen
	fromFile bool // some of it is a file's
}

func printedText(text string) *printed {
	stream := &printed{}
	stream.add(text, true)
	return stream
}

// add appends to a stream, which may be nil. If whole is false, some more that cannot be seen goes with the text.
func (p *printed) add(text string, whole bool) {
	if p == nil {
		return
	}
	if p.text.Len()+len(text) > maxLength {
		p.partial = true
		return
	}
	p.text.WriteString(text)
	p.partial = p.partial || !whole
}

// content returns the text of a stream, which may be nil, and whether that is all of it.
// An empty text is not all: the body of a here-document may have been left out.
func (p *printed) content() (text string, whole bool) {
	if p == nil {
		return "", false
	}
	return p.text.String(), !p.partial && strings.TrimSpace(p.text.String()) != ""
}

// withoutInput makes a frame's standard input that of the terminal again.
func (f *frame) withoutInput() *frame {
	f.streams = streams{shown: f.shown, outputs: f.outputs, printed: f.printed}
	return f
}

func (f *frame) subshell() *frame {
	sub := *f
	sub.vars = nil
	if f.vars != nil {
		sub.parent = f
	}
	return &sub
}

// get returns every value that a variable takes.
func (f *frame) get(name string) []string {
	for ; f != nil; f = f.parent {
		if values, ok := f.vars[name]; ok {
			return values
		}
	}
	return nil
}

func (f *frame) set(name string, values ...string) {
	if f.vars == nil {
		f.vars = map[string][]string{}
	}
	f.vars[name] = values
}

// setParameters sets $0 to $9, $@ and $*.
func (f *frame) setParameters(values []string) {
	for i := range 10 {
		f.set(strconv.Itoa(i), values[min(i, len(values)):min(i+1, len(values))]...)
	}
	args := values[min(len(values), 1):]
	f.set("@", args...)
	f.set("*", args...)
}

// inFolders returns the frame of a command whose options name the folders to run in.
func (f *frame) inFolders(dirs []string) *frame {
	if len(dirs) == 0 {
		return f
	}
	inner := f.subshell()
	for _, dir := range dirs {
		inner.enter(dir)
	}
	return inner
}

func (f *frame) enter(dir string) {
	f.set("OLDPWD", f.cwd)
	f.cwd = Resolve(f.cwd, dir)
}
