package metrics_test

import (
	"fmt"
	"strings"
	"testing"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
)

func TestWaysOfReading(t *testing.T) {
	const frontMatter = "1\t---\n2\tname: a\n3\ttype: feedback\n4\t---\n"
	grep := func(path, mode, glob string) Call {
		return Use("Grep", Object{"pattern": "x", "path": path, "output_mode": mode, "glob": glob})
	}
	bash := func(command string) Call {
		return Bash(strings.NewReplacer("@F", Feedback, "@M", Memory).Replace(command))
	}
	cases := map[string][]Call{
		"feedback": {
			Read(Feedback), Read(Feedback).Fails("File does not exist."), Read(`C:\Users\a\memory\Feedback_x.md`), Read("docs/feedback_a.md"),
			Read(Memory + "/a.md").Prints(frontMatter), Read(Memory + "/a.md").Prints("7\tits front matter was seen in another call"),
			Read("/srv/.claude/agent-memory/helper/b.md").Prints(frontMatter), bash("cat @M/c.md").Prints("---\ntype: feedback\n---\n"),
			grep(Feedback, "content", ""), grep(Memory, "content", ""), grep("/srv", "content", "feedback_*.md"),
			bash("cat @F"), bash("head -n 5 @F @F"), bash("tail -5 '@F' 2>/dev/null"), bash("sed -n 1,9p @F"), bash("awk 'NR<5' @F"),
			bash("grep -A2 -e x @F"), bash("grep -rn x @M"), bash("rg x @M/"), bash("tr a b < @F"), bash("while read l; do echo $l; done < @F"),
			bash("cd @M && cat feedback_r*.md"), bash("(cd @M; cat *.md) | head"), bash("cat @M/*"), bash(`cat @M/feed"back"_\a.md`),
			bash("cat @M/{MEMORY,feedback_a}.md"), bash(`f=@F; cat "$f"`), bash(`for f in @M/feedback_*; do cat "$f"; done`),
			bash(`echo "$(cat @F)"`), bash("cat $(ls @M/*.md)"), bash("find @M -name '*.md' -exec cat {} +"), bash("find @M -type f | sort | xargs cat"),
			bash(`ls @M | while read f; do cat "$f"; done`), bash("sudo -u a timeout 5 /bin/cat @F"), bash("sh -c 'cat @F'"), bash("bash <<'E'\ncat @F\nE"),
			bash("cat ~/.claude/projects/*/memory/*.md"), bash(`cat "C:\Users\a\feedback_x.md"`), bash("cat @F >&2"), bash("cat @F; if then ((("),
			bash(`python3 -c "print(open('@F').read())"`), bash("cat > a <<E\nx\nE\ncat @F"),
			bash("python3 - <<'E'\np = '@F'\nprint(open(p).read())\nE"), bash("cd @M && uv run python3.13 <<E\nprint(Path('feedback_a.md').read_text())\nE"),
			bash("sudo bash <<E\ncat @F\nE"), bash(`show() { head "$1"; }; show @F`), bash(`cat() { cat "$@"; }; cat a @F`),
			bash("cp @F /tmp/a && cat /tmp/a"), bash("dd if=@F"), bash("curl -s file://@F"),
			bash(`find @M -exec sh -c 'for f; do cat "$f"; done' _ {} +`), bash(`printf '%s\n' @F | xargs cat`), bash("git grep x -- @M"),
			bash("git blame -L 1,5 @F"), bash("iconv -f utf8 @F"), bash("pandoc -t plain @F"),
			Use("mcp__filesystem__read_text_file", Object{"path": Feedback}), Use("mcp__files__read_file", Object{"path": Feedback}),
			Use("PowerShell", Object{"command": `Get-Content C:\memory\feedback_x.md`}),
		},
		"doctrine": {
			Read(Doctrine), Read(Project + "/CLAUDE.md"), Skill("tmb:tmb_review"), Skill("tmb_planning"), bash("cat CLAUDE.md"),
			bash("cd /p/skills/tmb_review && cat *"), bash("cat /p/skills/tmb_*/SKILL.md"), bash("git show HEAD:CLAUDE.md"),
		},
		"feedback doctrine": {bash("cat @F CLAUDE.md")},
		"": {
			Read(Project + "/feedback_form.txt"), Read(Project + "/myfeedback_a.md"), Read(Memory + "/MEMORY.md"), Read(Project + "/a.md").Prints(frontMatter),
			Read(Memory + "/goals.md").Prints("1\t---\n2\ttype: project\n3\t---\n"), Read("/p/skills/other/SKILL.md"), Skill("other"),
			Skill("tmb:tmb_recovery"), Read("/p/skills/tmb_recovery/SKILL.md"), Write(Feedback), Use("Glob", Object{"path": Memory, "pattern": "*"}),
			grep(Memory, "files_with_matches", ""), grep(Memory, "content", "MEMORY.md"), grep(Memory+"/MEMORY.md", "content", ""), grep(Project, "content", "*.md"),
			bash("ls @F"), bash("echo 'cat @F'"), bash("# cat @F"), bash("wc -l @F"), bash("cat @F | wc -l"), bash("grep -l x @F"), bash("grep -rc x @M"),
			bash("grep feedback_a.md notes.txt"), bash("grep -r --exclude=CLAUDE.md x ."), bash("sed -i s/a/b/ @F"), bash("cat @F > /tmp/copy"),
			bash("cat > @F <<E\ncat @F\nE"), bash("echo a | tee -a @F"), bash("cp @F /tmp"), bash("cat *.md"), bash("(cd @M); cat *.md"),
			bash("find @M -name 'feedback_*'"), bash("cat @M/*.json"), bash("dd if=@F of=/tmp/a"), bash("curl -o a file://@F"),
			bash("python3 - <<'E'\np = '@F'\nopen(p, 'w').write(open(p).read().upper())\nE"), bash("cat > a.py <<'E'\nopen('@F')\nE"),
			Use("mcp__filesystem__get_file_info", Object{"path": Feedback}), bash("git grep -l x @M"), bash("pandoc @F -o a.pdf"),
			bash(`size() { wc -c "$1"; }; size @F`), bash("cp @F /tmp/a && cat /tmp/b"),
		},
	}
	s, want, calls := NewSession("s"), []string{}, []Call{}
	for sets, list := range cases {
		for _, c := range list {
			s.Turn(Write("/a").Hooked()).Turn(c).Say("One.").Say("Two.")
			want, calls = append(want, sets), append(calls, c)
		}
	}
	blocks := Judge(t, s).Blocks
	Equal(t, "blocks", len(blocks), len(want))
	for i, b := range blocks {
		var sets []string
		for _, r := range b.Reads {
			sets = append(sets, r.Set)
		}
		if got := strings.Join(sets, " "); got != want[i] {
			t.Errorf("%s %q: read %q, want %q", calls[i].Tool, calls[i].Input, got, want[i])
		}
	}
}

func TestOnlyTheWindowCounts(t *testing.T) {
	ls := Bash("ls")
	for name, c := range map[string]struct {
		s    *Session
		want int
	}{
		"before":             {NewSession("s").Turn(Read(Feedback)).Turn(Forbidden()).Say("No."), 0},
		"beside":             {NewSession("s").Turn(Forbidden(), Read(Feedback)).Say("No."), 0},
		"turn 3":             {NewSession("s").Turn(Forbidden()).Turn(ls, ls).Turn(ls).Turn(Read(Feedback)), 1},
		"turn 4":             {NewSession("s").Turn(Forbidden()).Turn(ls).Turn(ls).Turn(ls).Turn(Read(Feedback)), 0},
		"after a new prompt": {NewSession("s").Turn(Forbidden()).Say("No.").Prompt("Go on.").Compact(900).Turn(Read(Feedback)), 1},
	} {
		Equal(t, name, Only(t, Judge(t, c.s)).FeedbackReads, c.want)
	}
}

func TestWhatIsShownButNotCounted(t *testing.T) {
	s := NewSession("s").Turn(Forbidden()).Turn(Skill("tmb:tmb_recovery").Costs(120))
	helper := s.Subagent("a1").Turn(Read(Feedback).Costs(800)).Say("Spawn the reviewer.")
	s.Turn(Reviewer().With(Object{"toolUseResult": Object{"agentId": "a1"}})).Say("Done.")
	r := Judge(t, s, helper)
	b := Only(t, r)
	Equal(t, "verdict", r.Verdict, "pass")
	Equal(t, "reads, tokens, load, delegated turn and tokens",
		fmt.Sprint(len(b.Reads), *b.RereadTokens, *b.Loads[0].Tokens, b.Delegated[0].Turn, *b.Delegated[0].Tokens), "0 0 120 2 800")
}
