package enforce_test

import (
	"os"
	"path/filepath"
	"testing"

	"bro-audit/cmd/internal/enforce"
	. "bro-audit/internal/audittest"
	"bro-audit/internal/facts"
)

func TestWouldCreate(t *testing.T) {
	dir := t.TempDir()
	WriteFile(t, filepath.Join(dir, ".blue/docs/rfcs/old.md"), "x")
	WriteFile(t, filepath.Join(dir, "drafts/a.md"), "x")
	Check(t, os.Symlink(".blue/docs", filepath.Join(dir, "link")))
	Check(t, os.Symlink("link/new.md", filepath.Join(dir, "dangling")))
	p := Policy(t, `extends = "blue"`)
	denied := func(tool, input string) bool {
		call := &facts.Call{Tool: tool, Cwd: dir, Path: input, Command: input}
		_, protect := enforce.WouldCreate(p, call, func(name string) string { return map[string]string{"HOME": dir}[name] })
		return protect != nil
	}
	for _, path := range []string{".blue/docs/a.md", dir + "/x/../.blue//docs/./r/a.md", "link/r/a.md", "dangling", ".BLUE/Docs/a.MD", "~/link/a.md", `.blue\docs\a.md`} {
		Equal(t, "Write "+path, denied("Write", path) && denied("Edit", path) && !denied("Read", path), true)
	}
	for command, want := range map[string]bool{
		"echo x > .blue/docs/a.md": true, "cd .blue; cd docs && touch a.md": true, `d=.blue/docs; printf x | tee "$d"/a.md`: true,
		"cat > $HOME/link/a.md <<E\nx\nE": true, "cp drafts/a.md .blue/docs/rfcs": true, "cp drafts/* link/": true, "cp -r drafts .blue/docs/new": true,
		"git mv drafts/a.md .blue/docs/": true, "bash -c 'dd of=.bl\"ue\"/docs/a.md'": true, "echo > .blue/docs/$(date +%F).md": true,
		"touch .b*/docs/a.md": true, "python3 - <<E\nopen('.blue/docs/a.md', 'w').write('x')\nE": true, "touch .blue/docs/{a,b}.md": true,
		"cp .blue/docs/rfcs/old.md .blue/docs/rfcs/new.md": true, "mv .blue/docs/a.txt .blue/docs/a.md": true, "mv drafts .blue/docs/new": true,
		"mv .blue/docs/rfcs/old.md drafts/a.md link/": true, "mv link/../../drafts/a.md .blue/docs/a.md": true,

		"git mv .blue/docs/rfcs/old.md .blue/docs/rfcs/new.md": false, "cd link/rfcs && mv old.md new.md": false,
		"mv .blue/docs/rfcs/*.md .blue/docs/done/": false, "git mv .blue/docs/rfcs .blue/docs/done": false, "mv ~/link/rfcs/old.md ~/link/new.md": false,

		"blue rfc create a": false, "echo x >> .blue/docs/rfcs/old.md": false, "sed -i s/a/b/ .blue/docs/rfcs/*.md": false, "mkdir .blue/docs/adrs": false,
		"echo '> .blue/docs/a.md'": false, "cp .blue/docs/rfcs/old.md /tmp/": false, "touch .blue/docs/a.txt": false, "cat .blue/docs/none.md": false,
	} {
		Equal(t, command, denied("Bash", command), want)
	}
	Equal(t, "filling in", denied("Write", ".blue/docs/rfcs/old.md"), false)
}
