package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// WasSkipped reports whether a call's error shows that the CLI ran no PreToolUse hook for it: the tool did not
// exist, the input failed its checks, or the call was cancelled. Older CLIs use the same tag for a tool that threw.
func WasSkipped(errorText string) bool {
	message, tagged := strings.CutPrefix(errorText, "<tool_use_error>")
	return tagged && !strings.HasPrefix(message, "Error calling tool")
}

// InputOf returns a recorded input as a hook is given it. The CLI's own file tools have their path made absolute,
// and all else stays byte for byte. home stands for ~ if cwd is in nobody's home folder.
func InputOf(tool string, recorded []byte, cwd, home string) json.RawMessage {
	if len(recorded) == 0 {
		return json.RawMessage("{}")
	}
	kind := call.KindOf(tool)
	if call.IsMCP(tool) || kind != call.Reader && !kind.Writes() {
		return recorded
	}
	name, start, end := pathIn(recorded)
	if strings.TrimSpace(name) == "" {
		return recorded
	}
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(absolute(strings.TrimSpace(name), cwd, home)) // a string always encodes
	return slices.Concat(recorded[:start], bytes.TrimSpace(quoted.Bytes()), recorded[end:])
}

// pathIn returns the path in a file tool's input, or "", and the bytes that its JSON string takes up.
func pathIn(input []byte) (name string, start, end int) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	_, err := decoder.Token() // the opening brace
	for err == nil && decoder.More() {
		var value json.RawMessage
		key, keyErr := decoder.Token()
		err = cmp.Or(keyErr, decoder.Decode(&value))
		if (key == "file_path" || key == "notebook_path") && json.Unmarshal(value, &name) == nil {
			end = int(decoder.InputOffset())
			return name, end - len(value), end
		}
	}
	return "", 0, 0
}

var homeFolder = lazy.Regexp(`^(/root|/home/[^/]+|/Users/[^/]+|[A-Za-z]:[\\/]Users[\\/][^\\/]+)([\\/]|$)`)

// absolute resolves a path as the system on which it was recorded would, which need not be this one.
func absolute(name, cwd, home string) string {
	if match := homeFolder().FindStringSubmatch(cwd); match != nil {
		home = match[1]
	}
	if home != "" && (name == "~" || strings.HasPrefix(name, "~/")) {
		name = home + name[1:]
	}
	switch {
	case strings.HasPrefix(name, `\\`): // a network share
		return name
	case shell.HasDrive(cwd):
		return strings.ReplaceAll(shell.Resolve(cwd, name), "/", `\`)
	case path.IsAbs(name):
		return path.Clean(name)
	}
	return path.Join(cwd, name)
}
