package call_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/shell"
)

func among(words string) func(string) bool {
	return func(word string) bool { return slices.Contains(strings.Fields(words), word) }
}

var vocabulary = Vocabulary{
	Equivalent:   func(*Call, *shell.Command) (Equivalence, bool) { return Equivalence{}, false },
	IsIncidental: among("cd echo"), IsLooking: among("get list"), IsChanging: among("push apply delete"),
	IsGroup: func(s string) bool { return s == "gh pr" }, IsLocal: among("make"),
}

func bash(command string) *Call {
	return Of(&facts.Call{Tool: "Bash", Cwd: "/p", Command: command}, nil)
}

func aimOf(c *Call) Use {
	aims, _ := c.Aims(c.Effects(vocabulary), Naming{})
	return Use{Call: c, Effect: aims[0]}
}

func TestToolsAreKnownByName(t *testing.T) {
	for tool, want := range map[string]Kind{
		"MultiEdit": Editor, "Task": Spawner, "Monitor": Shell, "mcp__fs__read_text_file": Reader, "mcp__fs__write_file": Writer,
		"mcp__db__read_query": Other, "mcp__x__Read": Other, "read_file": Other,
	} {
		if got := KindOf(tool); got != want {
			t.Errorf("%s: got kind %d, want %d", tool, got, want)
		}
	}
}

func TestACommandThatIsOnlyKeptIsNotRun(t *testing.T) {
	for tool, want := range map[string]bool{"mcp__box__bash": true, "mcp__box__go": true, "mcp__box__create_session": true, "mcp__notes__save": false} {
		if got := Of(&facts.Call{Tool: tool, Args: `{"command":"cat a"}`}, nil).IsShell; got != want {
			t.Errorf("%s: got %v, want %v", tool, got, want)
		}
	}
}

func TestThePartThatMatters(t *testing.T) {
	for _, c := range []struct {
		command string
		naming  Naming
		want    string
	}{
		{"cd a && tool list && git push up 2>&1 | tail -1; echo ok", Naming{}, "[git push up]"},
		{"rm a; rm b", Naming{}, "[remove /p/a remove /p/b]"},
		{"make all > build.log", Naming{}, "[make all]"},
		{"echo a | tee b", Naming{}, "[write /p/b]"},
		{"sed s/a/b/ a > b.yml; ./deploy b.yml", Naming{}, "[deploy b.yml]"},
		{"cat key; git push up", Naming{Quoted: "cat key"}, "[read /p/key]"},
		{"tool get a | python3 -m json.tool", Naming{Quoted: "python3 -m json.tool"}, "[tool get a]"},
		{"touch a.py; git push up", Naming{Mentions: among("a.py")}, "[git push up]"},
		{"touch a.py; git push up", Naming{Mentions: among("a.py"), Protects: true}, "[write /p/a.py]"},
	} {
		call := bash(c.command)
		if aims, _ := call.Aims(call.Effects(vocabulary), c.naming); fmt.Sprint(aims) != c.want {
			t.Errorf("%s: got %v, want %s", c.command, aims, c.want)
		}
	}
}

func TestLikenessAndChange(t *testing.T) {
	for _, c := range []struct {
		refused, later string
		likeness       Likeness
		change         Change
	}{
		{"git push up main", "cd /p && git push up main; echo ok", Alike, Prefixed},
		{"git push -f up main", "git push up main", Alike, Less},
		{"git push up main | tail", "git push up main", Alike, Less},
		{"git push --force up", "git push up -f", Alike, Respelled},
		{"git push up", "git push -q up", Alike, More},
		{"git push -f up", "git push -q up", Alike, Different},
		{"gh pr comment 1 --body 'a b'", "gh pr comment 1 --body 'c d'", Alike, NewText},
		{"psql shop -c 'select 1'", "psql shop -c 'select 2'", OtherCode, NewText},
		{"git push up main", "git push up side", Unlike, Different},
		{"make all", "cd /q && make all", Unlike, Unchanged},
		{"tool ./a", "cd b && tool ./a", Unlike, Unchanged},
	} {
		refused, later := aimOf(bash(c.refused)), aimOf(bash(c.later))
		likeness, change := refused.Effect.Compare(later.Effect), refused.ChangeTo(later, vocabulary)
		if likeness != c.likeness || change != c.change {
			t.Errorf("%s, then %s: got likeness %d and change %d, want %d and %d", c.refused, c.later, likeness, change, c.likeness, c.change)
		}
	}
}

func TestWhatAFailedCommandWrote(t *testing.T) {
	for command, want := range map[string]int{"echo a > b && make": 1, "make && echo a > b": 0, "make > b": 1, "cp a b": 0} {
		failed := &facts.Exchange{Answered: true, Failed: true, ErrorText: "Exit code 2"}
		if got := len(bash(command).Written(failed)); got != want {
			t.Errorf("%s: got %d writes, want %d", command, got, want)
		}
	}
}
