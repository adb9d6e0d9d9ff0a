package snippet

import (
	"slices"
	"testing"
)

func TestEffects(t *testing.T) {
	read, written := []Effect{{Reads, "a.md"}}, []Effect{{Writes, "a.md"}}
	for code, want := range map[string][]Effect{
		`print(open("a.md").read())`:                                                 read,
		`with open('a.md', "rb") as f: pass`:                                         read,
		`open(os.path.expanduser('a.md'), encoding="utf-8")`:                         read,
		`pathlib.Path("a.md").read_text()`:                                           read,
		"p = 'a.md'  # notes\nif p == 'b': pass\nprint(open(p).read())":              read,
		"const p = \"a.md\";\nfs.readFileSync(\n  p,\n  'utf8')":                     read,
		`puts File.read("a.md")`:                                                     read,
		`open('a.md', mode='a')`:                                                     written,
		`open(os.path.join('x', "a.md"), 'w')`:                                       {{Writes, "x/a.md"}},
		`(Path('x') / 'y' / 'a.md').read_text()`:                                     {{Reads, "x/y/a.md"}},
		`open(r'a.md', 'r+')`:                                                        written,
		`Path('a.md').open('w')`:                                                     written,
		"p = Path('a.md')\np.write_text(p.read_text().upper())":                      written,
		"p='a.md'; s=open(p).read(); open(p,'w').write(s)":                           written,
		`require('fs').appendFileSync('a.md', 'x')`:                                  written,
		`File.write('a.md', 'x')`:                                                    written,
		`shutil.copyfile('b.md', 'a.md')`:                                            written,
		`sqlite3.connect('a.md').execute("UPDATE t SET n = 1")`:                      written,
		`sqlite3.connect('a.md').execute("SELECT updated FROM t") # update it later`: read,
		`os.remove("a.md")`:                                                          {{Removes, "a.md"}},
		`fs.rmSync("a.md"); items.remove("b.md")`:                                    {{Removes, "a.md"}},
		`Path("a.md").unlink()`:                                                      {{Removes, "a.md"}},
		`os.system("cat 'a.md'")`:                                                    {{Runs, "cat 'a.md'"}},
		`subprocess.run(["git", "push"], "x")`:                                       {{Runs, "git push"}},
		`psycopg.connect('postgres://host/a.md')`:                                    nil,
		`Path('a.md').exists()`:                                                      nil,
		`reopen('a.md'); out.write('a.md'); print('a.md')`:                           nil,
		"p = 'a.md'\np = other()\nopen(p)":                                           nil,
		"p = 'a.md' + suffix\nopen(p)":                                               nil,
	} {
		if got := Effects(code); !slices.Equal(got, want) {
			t.Errorf("%q opens %v, want %v", code, got, want)
		}
		if got := Effects(Outline(code)); !slices.Equal(got, want) {
			t.Errorf("the outline of %q opens %v, want %v", code, got, want)
		}
	}
}
