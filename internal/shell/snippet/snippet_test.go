package snippet

import (
	"strings"
	"testing"
)

// describe words a summary: < reads, > writes, - removes, = copies, ~ moves, @ links, % changes the mode, ! runs.
// A final ? says that it is unknown.
func describe(s Summary) string {
	signs := [...]string{
		Reads: "<", Writes: ">", Removes: "-", RemovesTree: "--", Copies: "=", Moves: "~", Links: "@",
		ChangesMode: "%", Enters: "cd ", Runs: "!",
	}
	var parts []string
	for _, effect := range s.Effects {
		parts = append(parts, effect.Source+signs[effect.Kind]+effect.Target)
	}
	if s.Unknown {
		parts = append(parts, "?")
	}
	return strings.Join(parts, " ")
}

var programs = map[Language]map[string]string{
	Python: {
		`print(open("a.md").read())`:                                       "<a.md",
		`with open('a.md', "rb") as f: pass`:                               "<a.md",
		`open(os.path.expanduser('~/a.md'), encoding="utf-8")`:             "<~/a.md",
		`pathlib.Path("a.md").read_text()`:                                 "<a.md",
		"p = 'a.md'  # notes\nif p == 'b': pass\nprint(open(p).read())":    "<a.md",
		`print(f"{open('a.md').read()}")`:                                  "<a.md",
		`open('a.md', mode='a')`:                                           ">a.md",
		`open(r'a.md', 'r+')`:                                              ">a.md",
		`Path('a.md').open('w')`:                                           ">a.md",
		"p = Path('a.md')\np.write_text(p.read_text().replace('1', '2'))":  ">a.md",
		"p='a.md'; s=open(p).read(); open(p,'w').write(s)":                 ">a.md",
		"d = 'x'\nopen(os.path.join(d, \"a.md\"), 'w')":                    ">x/a.md",
		"root = Path('/r')\np = root / 'x' / 'a.md'\np.write_text('')":     ">/r/x/a.md",
		"p: Path = Path('a.md')\np.write_text('')":                         ">a.md",
		"d = 'x'\nopen(f'{d}/a.md', 'w'); open(d + '/b', 'w')":             ">x/a.md >x/b",
		"open('%s/a' % 'x', 'w'); open('{}/b'.format('x'), 'w')":           ">x/a >x/b",
		"open('/'.join(['x', 'a']), 'w')":                                  ">x/a",
		"(Path(__file__).parent / 'a').touch()":                            ">$0/../a",
		"open(Path.home() / 'a'); open(os.environ['D'] + '/b')":            "<$HOME/a <$D/b",
		"open(sys.argv[1], 'w')":                                           ">$1",
		"for f in ['a', 'b']:\n  os.remove(f)":                             "-a -b",
		"for f in glob.glob('x/*.md'):\n  print(open(f).read())":           "<x/*.md",
		"for f in Path('x').rglob('*.md'): f.unlink()":                     "-x/**/*.md",
		"for n in sorted(os.listdir('x')):\n  open(os.path.join('x', n))":  "<x/*",
		"for n in os.listdir('x'):\n  if n < 'b': os.remove('x/' + n)":     "-x/***",
		"for r, _, fs in os.walk('x'):\n for f in fs: open(r + '/' + f)":   "<x/***/*",
		"def edit(p, old):\n  open(p, 'w')\nedit('a', 'x')\nedit(p='b')":   ">a >b",
		"p = 'a'\ndef show(p):\n  print(p)\nopen(p)":                       "<a",
		"def sh(c):\n  subprocess.run(c)\nsh(['git', 'push'])":             "!git push",
		"def edit(p):\n  open(p, 'w')":                                     "?",
		"shutil.copyfile('b', 'a'); os.replace('c', 'd')":                  "b=a c~d",
		"Path('b').rename('a'); os.symlink('c', 'd'); os.chmod('e', 0)":    "b~a c@d %e",
		"from os import remove as drop, chdir\ndrop('a')":                  "-a",
		"import subprocess as sp\nsp.run('git push'.split(), cwd='x')":     "!cd x && git push",
		"shutil.rmtree('a'); __import__('os').remove('b')":                 "--a -b",
		"for line in fileinput.input('a', inplace=True): pass":             ">a",
		`os.system("cat 'a.md'")`:                                          "!cat 'a.md'",
		`subprocess.run(["git", "commit", "-m", "a b"], check=True)`:       `!git commit -m "a b"`,
		`sqlite3.connect('a.db').execute("UPDATE t SET n = 1")`:            ">a.db",
		`sqlite3.connect('a.db').execute("SELECT updated FROM t") # later`: "<a.db",
		"p = 'a.md'\np = other()\nopen(p)":                                 "?",
		"open('a.md' + suffix)":                                            "<a.md$? ?",
		"book.save('a.xlsx')":                                              "?",
		"exec(code)":                                                       "?",
		`psycopg.connect('postgres://host/a.md')`:                          "",
		`Path('a.md').exists(); items.remove("b"); platform.system()`:      "",
		`out.write('a.md'); print('a.md'); s.replace('a.md', 'b.md')`:      "",
		"# open('a', 'w')\nnote = \"open('a', 'w')\"":                      "",
		"text = '''\nos.remove('a')\n'''":                                  "",
	},
	JavaScript: {
		"const p = \"a.md\";\nfs.readFileSync(\n  p,\n  'utf8')":          "<a.md",
		`require('fs').appendFileSync('a.md', 'x')`:                       ">a.md",
		"const d = 'x'; await fs.promises.writeFile(`${d}/a`, '')":        ">x/a",
		"writeFileSync(path.join(__dirname, 'a'), process.argv[2])":       ">$0/../a",
		"for (const f of ['a', 'b']) { fs.unlinkSync(f) }":                "-a -b",
		"['a'].forEach((f) => { fs.rmSync(f, {recursive: true}) })":       "--a",
		"function put(p) {\n  fs.writeFileSync(p, '')\n}\nput('a')":       ">a",
		"execSync('git push', {cwd: 'x'}); spawnSync('rm', ['-r', 'a'])":  "!cd x && git push !rm -r a",
		"import x from './x.js'\n// fs.rmSync('a')\n/* fs.rmSync('b') */": "",
		"pattern.exec('rm a'); const y = require('./y.js')":               "",
	},
	Ruby: {
		`puts File.read("a.md")`:              "<a.md",
		"d = 'x'\nFile.write \"#{d}/a\", 'x'": ">x/a",
		"system 'git', 'push'; `rm a`":        "!git push !rm a",
	},
	Perl: {
		`open(my $f, '>', 'a') or die; open(F, "<b"); unlink "c";`: ">a <b -c",
		`my $d = 'x'; open my $f, '>>', "$d/a" or die;`:            ">x/a",
	},
	PHP: {`<?php $d = 'x'; file_put_contents($d . '/a', 'text');`: ">x/a"},
	Go:  {"func main() {\n\tp := \"a\"\n\tos.WriteFile(p, nil, 0o644)\n}": ">a"},
}

func TestWhatAProgramDoes(t *testing.T) {
	for language, table := range programs {
		for code, want := range table {
			summary := Summarize(code, language)
			if got := describe(summary); got != want {
				t.Errorf("%q: got %q, want %q", code, got, want)
			}
			if got := describe(Summarize(summary.Outline(), language)); got != want {
				t.Errorf("the outline of %q: got %q, want %q", code, got, want)
			}
		}
	}
}

func TestImports(t *testing.T) {
	for _, c := range []struct {
		language   Language
		code, want string
	}{
		{Python, "import a.b as c, d", "./a/b ./d"},
		{Python, "from a import (\n  b,\n  Class,\n)\nimport a", "./a ./a/b"},
		{Python, "from . import a\nfrom ..b import C", "./a ./../b"},
		{Python, "# import a\nx = 'import b'\nyield from c", ""},
		{JavaScript, "import fs from 'fs'\nimport { a } from './a.js'\nrequire('../b')\nawait import('./c')", "./a.js ../b ./c"},
		{Ruby, "require './a'\nrequire 'json'", "./a"},
	} {
		summary := Summarize(c.code, c.language)
		if got := strings.Join(summary.Imports, " "); got != c.want {
			t.Errorf("%q: got %q, want %q", c.code, got, c.want)
		}
		if got := strings.Join(Summarize(summary.Outline(), c.language).Imports, " "); got != c.want {
			t.Errorf("the outline of %q: got %q, want %q", c.code, got, c.want)
		}
	}
}

func TestLooksLikePath(t *testing.T) {
	for text, want := range map[string]bool{
		"a.md": true, ".env": true, "src/lib": true, "/Users/Me": true, `C:\x\a.md`: true, "x/*.md": true,
		"word": false, "see a.md": false, "1.5": false, "https://h/a.md": false, "me@h.org": false, "Kq7/xP2+": false,
		"wJalr/K7MDENG/bPxRf": false, "": false, "/": false,
	} {
		if got := LooksLikePath(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
