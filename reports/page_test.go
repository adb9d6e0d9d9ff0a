package reports_test

import (
	"slices"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	cdpage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/metrics/report"
)

const (
	shown    = `[...document.querySelectorAll(".row")].filter(row => row.checkVisibility()).length`
	unopened = `document.querySelectorAll(".row noscript").length`
	openAll  = `document.querySelectorAll("details").forEach(d => d.open = true)`
	focused  = `(document.activeElement.closest("[id]").id)`
)

// columns gives what the columns of a chart say to a screen reader.
func columns(chart string) string {
	return `[...document.querySelectorAll("` + chart + ` .columns > :is(a, button)")].map(c => c.ariaLabel).join("|")`
}

func TestThePagesFilters(t *testing.T) {
	page := browser(t, busy())
	page.try("the chart shows the chosen cause, which a day does not clear", func(p tab) {
		p.click(`#causes a[href^="#cause=lint.sh"]`)
		p.expect("columns", columns("#block-chart"), "2026-05-02: 1 block, 3 retries|2026-05-03: 3 blocks, 0 retries")
		p.sees("#block-chart .worst", "The worst day was 2026-05-03: 3 blocks, 0 retries")
		p.choose("#block-chart select", "retries")
		p.sees("#block-chart .worst", "The worst day was 2026-05-02: 1 block, 3 retries")
		p.click("#block-chart .columns a")
		p.sees("#status", "1 of 10 blocks, in 1 episode cause: lint.sh · guard: hook · day: 2026-05-02 Clear")
		p.click("#clear")
		p.sees("#status", "10 of 10 blocks, in 6 episodes")
	})
	page.try("a cause lists its own blocks, and not those of another guard", func(p tab) {
		p.click(`#causes a[href="#cause=Edit&guard=approval"]`)
		p.sees("#count", "2 of 10 blocks, in 2 episodes")
	})
	page.try("a figure agrees with its filter", func(p tab) {
		p.sees("#sidestepped dd", "2")
		p.click("#sidestepped a")
		p.sees("#count", "5 of 10 blocks, in 2 episodes")
	})
	page.try("a column agrees with its filter", func(p tab) {
		p.click(`#block-chart .columns a[title^="2026-05-02: 2 blocks"]`)
		p.sees("#count", "2 of 10 blocks, in 2 episodes")
	})
	page.try("search", func(p tab) {
		for words, want := range map[string]string{"CLASSIFIER": "1", "session-of-b5": "1", "edit approval": "2", "nothing-has-this": "0"} {
			p.choose("[name=q]", words)
			p.expect(words, shown, want)
		}
	})
	page.try("an unknown block or cause", func(p tab) {
		p.run(`location.hash = "block-ffff"`)
		p.sees("#filter-name", "This report has no block ffff. It may be from other sessions or another period.")
		p.run(`location.hash = "cause=gone.sh"`)
		p.sees("#status", "0 of 10 blocks cause: gone.sh Clear")
	})
	page.try("the dearest episode", func(p tab) {
		p.choose("[name=order]", "usd")
		p.sees(".row:first-child .what :is(b, .label)", "hook-05c678|(Write: Secrets stay in the vault)")
	})
}

func TestWhatThePageShows(t *testing.T) {
	page := browser(t, busy())
	page.try("the opening", func(p tab) {
		p.sees("h1", "Guards such as hooks and permission prompts cost about 3 h 40 min and $21.00 in 12 sessions.")
		p.sees(".lead", "They refused 9 calls, and the agent got around a guard twice; a person said no once. "+
			"The largest cost is waiting for the hook sync.sh.")
		p.sees("#rules th", "✗ no-bypass|! no-loop")
	})
	page.try("hooks in trouble are marked, above the bill", func(p tab) {
		p.sees("#troubled .badge", "Slow|Broken")
		p.sees("#troubled article:last-of-type", "Broken inline-9a01bc on PreToolUse It failed 4 times (exit 127). "+
			"Failing since 2026-05-01, last on 2026-05-04. Runs jq -r .path | vet vet: not found")
		p.expect("the order", `[...document.querySelectorAll("section")].slice(0, 3).map(s => s.id)`, "sidesteps,troubled,bill")
		p.sees("#hooks .inline summary", "What inline-9a01bc runs on PreToolUse")
	})
	page.try("the worst causes of each kind come first, and all can be sorted", func(p tab) {
		p.sees("#causes .harm", "the agent got around it once|the agent got around it once||the agent gave up twice|41,100 tokens re-read|")
		p.click("#causes th:last-child button")
		p.sees("#causes tr:first-child td:last-child", "$19.45")
		p.click("#causes th:nth-child(4) button")
		p.sees("#causes tbody tr:first-child td:first-child", "Edit permission_rule")
	})
	page.try("the bill and its trend", func(p tab) {
		p.expect("columns", columns("#bill-chart"), "2026-05-01: 50 min|2026-05-04: 2 h 40 min, $1.00")
		p.choose("#bill-chart [name=item]", "1")
		p.expect("one item", columns("#bill-chart"), "2026-05-04: 10 min")
		p.click("#bill th:last-child button")
		p.sees("#bill tr:first-child b", "SessionStart")
	})
	page.try("a sidestep shows the part and the role", func(p tab) {
		p.run(`location.hash = "block-b4"`)
		p.sees(".row[open] .attempt pre", "Bash in a subagent as reviewer: cat > .env")
		p.sees(".row[open] .call", "Bash sidestep "+longCommand+" ? tokens")
	})
	page.try("a doubt shows its call and the waiver", func(p tab) {
		p.click("#doubts a")
		p.sees(".row[open] pre", `Bash: ./sync-all|[[waiver]] block = "b9" reason = "Say here why this was fine."`)
	})
	page.try("every colour of a chart is in its legend", func(p tab) {
		p.expect("colours", `[...document.querySelectorAll("figure")].map(figure => {
			const colours = (where) => new Set([...figure.querySelectorAll(where + " i")].map(i => getComputedStyle(i).backgroundColor));
			return [colours(".columns").size, colours(".columns").isSubsetOf(colours(".keys"))];
		})`, "2,true,5,true")
		p.sees("#block-chart .keys span:has(.none)", "no episode: a person's no, or a check of the CLI's own")
	})
	page.try("copied advice stands alone", func(p tab) {
		p.run(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
		p.click("#advice article:first-child .copy")
		p.expect("the rule", `copied`, "Merge this into .claude/settings.json:\n"+`{"permissions":{"allow":["Edit(docs/**)"]}}`)
		p.click("#advice article:nth-child(2) .copy")
		p.sees(".copy", "Copy|Copied|Copy")
		p.expect("prose that names no hook", `copied`, "sync.sh: Make it faster.")
		p.click("#advice article:nth-child(3) .copy")
		p.expect("prose that names a hash", `copied`, "Mend the hook inline-9a01bc (jq -r .path | vet).")
	})
}

func TestThePageWithoutAPointer(t *testing.T) {
	page := browser(t, busy())
	page.try("focus follows a jump", func(p tab) {
		p.do(chromedp.SendKeys(chromedp.CSS("#causes a"), kb.Enter))
		p.expect("after a cause", focused, "episodes")
		p.run(`location.hash = "block-b7"`)
		p.expect("after a later block of an episode", focused, "block-b7")
		p.do(chromedp.SendKeys(chromedp.CSS(`.figures a[href="#troubled"]`), kb.Enter))
		p.expect("after a section", focused, "troubled")
	})
	page.try("the arrow keys read a chart", func(p tab) {
		p.do(chromedp.SendKeys(chromedp.CSS(`#block-chart .columns [tabindex="0"]`), kb.ArrowRight))
		p.sees("#block-chart .readout", "2026-05-02: 2 blocks, 3 retries")
	})
	page.try("print", func(p tab) {
		p.run(`location.hash = "cause=lint.sh"`)
		p.expect("rows", shown, "1")
		p.run(`addEventListener("beforeprint", () => window.printed = document.querySelectorAll(".row[open] .timeline").length)`)
		_, err := chromedp.Call(p.ctx, cdpage.PrintToPDF, cdpage.PrintToPDFParams{})
		Check(p, err)
		p.expect("timelines in print, and open rows after it", `[printed, document.querySelectorAll(".row[open]").length]`, "1,0")

		p.run(openAll)
		p.media("print")
		p.sees("#filter-name", "cause: lint.sh")
		p.expect("refusals, and those that are cut", `(all => [all.length, all.filter(e => e.scrollHeight > e.clientHeight).length])(
			[...document.querySelectorAll(".row:not([hidden]) .block > pre")])`, "4,0")
		p.media("screen")
	})
}

func (p tab) media(kind string) {
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: kind})
	Check(p, err)
}

func TestThePageOnAPhone(t *testing.T) {
	r := busy()
	r.Blocks[0].Time = new(may(1).AddDate(-30, 0, 0)) // as a wrong clock would have it
	r.Blocks[1].Time = nil
	page := browser(t, r)
	page.do(chromedp.EmulateViewport(375, 700, chromedp.EmulateTouch))
	page.run(openAll)
	page.expect("stories not yet opened", unopened, "0")
	page.expect("fits", `document.documentElement.scrollWidth <= innerWidth`, "true")
	page.expect("columns that a finger can hit", `[...document.querySelectorAll(".columns > *")].every(c => c.offsetWidth >= 12)`, "true")
	page.tap("#bill-chart .columns button")
	page.sees("#bill-chart .readout", "2026-05-01: 50 min")
	page.tap("#block-chart .columns a:last-child")
	page.sees("#block-chart .readout", "2026-05-01 to 2026-05-04: 8 blocks, 3 retries")
	page.sees("#status", "8 of 10 blocks, in 4 episodes day: 2026-05-01 to 2026-05-04 Clear")
	page.click(`#block-chart .worst a[href="#day=undated"]`)
	page.sees("#count", "1 of 10 blocks, in 1 episode")
}

func TestThePageWithManyBlocks(t *testing.T) {
	r := crowded(t, 600)
	page := browser(t, r)
	page.sees("h1", "FAIL")
	page.expect("at first", shown, "50")
	page.expect("fetched", `performance.getEntriesByType("resource").length`, "0")
	page.expect("light", `getComputedStyle(document.body).backgroundColor`, "rgb(245, 246, 248)")

	page.do(chromedp.SendKeys(chromedp.CSS("#more"), kb.Enter))
	page.expect("after more", shown, "250")
	page.expect("the row in focus", `[...document.querySelectorAll(".row")].indexOf(document.activeElement.parentElement)`, "50")

	page.click(`#causes a[href^="#cause=check-docs"]`)
	page.sees("#count", "300 of 600 blocks, in 300 episodes")
	page.do(chromedp.SendKeys(chromedp.CSS("[name=q]"), "feedback_234."))
	page.expect("one file", shown, "1")
	page.click(".row:not([hidden]) summary")
	page.sees(".row[open] .timeline em", "refused|feedback read")

	page.do(chromedp.Navigate("about:blank"))
	_, _ = page.evaluate(`history.back()`) // The answer may be lost with the page that was to give it.
	page.expect("after Back", "["+shown+`, document.forms[0].q.value]`, "1,feedback_234.")

	page.run(`location.hash = "block-` + r.Blocks[0].ID + `"`)
	page.expect("a linked block: open, in view", `(row => [row.open, Math.abs(row.getBoundingClientRect().top - innerHeight / 2) <= innerHeight / 2 + 1])(
		document.querySelector(":target"))`, "true,true")

	page.media("print")
	page.expect("in print", shown, "600")
	page.expect("bars in print", `getComputedStyle(document.querySelector(".bar i")).printColorAdjust`, "exact")
}

func TestWhatThePageFolds(t *testing.T) {
	r := busy()
	markSidestep(r.Episodes[0], r.Blocks[0], report.Attempt{})
	r.Hooks = append(slices.Repeat(r.Hooks[:1], 12), r.Hooks[1])
	page := browser(t, r)
	page.sees("#troubled .badge", "Slow|Broken|Broken|Broken|Broken")
	page.sees("#troubled .more", "Show all 13")

	page.sees("#sidesteps .mark", "✗|✗")
	page.click("#sidesteps .more")
	page.sees("#sidesteps .mark", "✗|✗|✗")
}

func TestThePageOfOneBlock(t *testing.T) {
	s := NewSession("s").Turn(Forbidden()).Turn(Reviewer()).Say("Done.")
	page := browser(t, JudgeDir(t, Save(t, s), nil, metrics.Options{Detail: metrics.Detail{Stories: true}}))
	page.sees("#count", "1 of 1 block, in 1 episode")
	page.expect("plurals", `/\b1 (blocks|turns|episodes|days|retries)/.test(document.querySelector("main").textContent)`, "false")
}

func TestEveryTextHasContrast(t *testing.T) {
	const least = `(() => {
		const light = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map(c => (c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
			.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
		const behind = (e) => (colour => colour === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : colour)(getComputedStyle(e).backgroundColor);
		return Math.min(...[...document.querySelectorAll("main *")].filter(e => e.textContent.trim())
			.map(e => light(getComputedStyle(e).color) / light(behind(e))).map(ratio => Math.max(ratio, 1 / ratio)));
	})()`
	for _, scheme := range []string{"0", "1"} {
		page := browser(t, busy(), chromedp.Flag("blink-settings", "preferredColorScheme="+scheme))
		page.run(openAll)
		page.expect("stories not yet opened", unopened, "0")
		page.expect("the least contrast in scheme "+scheme, "Math.min(4.5, "+least+")", "4.5")
	}
}

func TestThePageKeepsTextAsText(t *testing.T) {
	page := browser(t, hostileReport(t), chromedp.Flag("blink-settings", "preferredColorScheme=0"))
	page.run(openAll)
	page.expect("stories not yet opened", unopened, "0")
	page.expect("images, scripts, evil", `[document.images.length, document.scripts.length, window.evil]`, "0,1,")
	page.expect("shown", `document.body.textContent.includes("<img src=x onerror=window.evil=1></script>")`, "true")
	page.expect("dark", `getComputedStyle(document.body).backgroundColor`, "rgb(16, 19, 24)")
}
