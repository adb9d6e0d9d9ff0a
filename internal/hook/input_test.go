package hook_test

import (
	"path/filepath"
	"testing"

	"bro-audit/internal/hook"
)

func TestAFileToolsPathIsMadeAbsolute(t *testing.T) {
	for _, c := range []struct{ tool, cwd, recorded, want string }{
		{"Write", "/srv/a&b", `{"z":"\u00e9","file_path": "./x","a":1.0}`, `{"z":"\u00e9","file_path": "/srv/a&b/x","a":1.0}`},
		{"Read", "/srv", `{"file_path":"/srv/a/../x"}`, `{"file_path":"/srv/x"}`},
		{"Read", "/srv", `{"file_path":" a\\b "}`, `{"file_path":"/srv/a\\b"}`},
		{"Edit", "/home/baker/shop", `{"file_path":"~/x"}`, `{"file_path":"/home/baker/x"}`},
		{"Edit", "/rooted", `{"file_path":"~/x"}`, `{"file_path":"/home/me/x"}`},
		{"Edit", "/srv", `{"file_path":"~x"}`, `{"file_path":"/srv/~x"}`},
		{"NotebookEdit", "/srv", `{"notebook_path":"x"}`, `{"notebook_path":"/srv/x"}`},
		{"Read", `C:\shop`, `{"file_path":"a/../b\\x"}`, `{"file_path":"C:\\shop\\b\\x"}`},
		{"Read", `C:\Users\baker\shop`, `{"file_path":"~/x"}`, `{"file_path":"C:\\Users\\baker\\x"}`},
		{"Read", `C:\shop`, `{"file_path":"\\\\host\\x"}`, `{"file_path":"\\\\host\\x"}`},
		{"Read", "/srv", `{"a":{"file_path":"x"},"file_path":3}`, `{"a":{"file_path":"x"},"file_path":3}`},
		{"mcp__files__read_file", "/srv", `{"file_path":"x"}`, `{"file_path":"x"}`},
		{"Read", "/srv", `["file_path"`, `["file_path"`},
		{"Read", "/srv", ``, `{}`},
	} {
		if got := hook.InputOf(c.tool, []byte(c.recorded), c.cwd, "/home/me"); string(got) != c.want {
			t.Errorf("%s of %s in %s: got %s, want %s", c.tool, c.recorded, c.cwd, got, c.want)
		}
	}
}

func TestThePolicyIsSoughtInTheProject(t *testing.T) {
	project := filepath.FromSlash("/srv/shop")
	for cwd, want := range map[string]string{
		"/srv/shop": "/srv/shop", "/srv/shop/menu": "/srv/shop/menu", "/srv/shopping": "/srv/shop", "/srv": "/srv/shop",
	} {
		if got := (hook.Event{Cwd: filepath.FromSlash(cwd)}).PolicyDir(project); filepath.ToSlash(got) != want {
			t.Errorf("in %s: got %s, want %s", cwd, got, want)
		}
	}
}
