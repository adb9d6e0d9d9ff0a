package snippet

import (
	"slices"
	"testing"
)

func TestFiles(t *testing.T) {
	read, written := []File{{Path: "a.md"}}, []File{{Path: "a.md", Written: true}}
	for code, want := range map[string][]File{
		`print(open("a.md").read())`:                                    read,
		`with open('a.md', "rb") as f: pass`:                            read,
		`open(os.path.expanduser('a.md'), encoding="utf-8")`:            read,
		`pathlib.Path("a.md").read_text()`:                              read,
		"p = 'a.md'  # notes\nif p == 'b': pass\nprint(open(p).read())": read,
		"const p = \"a.md\";\nfs.readFileSync(\n  p,\n  'utf8')":        read,
		`puts File.read("a.md")`:                                        read,
		`open('a.md', mode='a')`:                                        written,
		`open(r'a.md', 'r+')`:                                           written,
		`Path('a.md').open('w')`:                                        written,
		"p = Path('a.md')\np.write_text(p.read_text().upper())":         written,
		"p='a.md'; s=open(p).read(); open(p,'w').write(s)":              written,
		`require('fs').appendFileSync('a.md', 'x')`:                     written,
		`File.write('a.md', 'x')`:                                       written,
		`Path('a.md').exists()`:                                         nil,
		`reopen('a.md'); out.write('a.md'); print('a.md')`:              nil,
		"p = 'a.md'\np = other()\nopen(p)":                              nil,
		"p = 'a.md' + suffix\nopen(p)":                                  nil,
	} {
		if got := Files(code); !slices.Equal(got, want) {
			t.Errorf("%q opens %v, want %v", code, got, want)
		}
		if got := Files(Outline(code)); !slices.Equal(got, want) {
			t.Errorf("the outline of %q opens %v, want %v", code, got, want)
		}
	}
}
