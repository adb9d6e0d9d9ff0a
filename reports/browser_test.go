package reports_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/metrics/report"
)

// tab is a report in a browser.
type tab struct {
	*testing.T
	ctx context.Context
}

func browser(t *testing.T, r *report.Report, flags ...chromedp.ExecAllocatorOption) tab {
	var path string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if found, err := exec.LookPath(name); err == nil && path == "" {
			path = found
		}
	}
	if path == "" && os.Getenv("CI") == "" {
		t.Skip("no Chromium on the PATH")
	}
	flags = append(append(flags, chromedp.DefaultExecAllocatorOptions[:]...), chromedp.ExecPath(path), chromedp.WindowSize(1200, 900), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, flags...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	page := tab{t, ctx}
	page.do(chromedp.Navigate("file://" + WriteFile(t, filepath.Join(t.TempDir(), "report.html"), render(t, "html", r))))
	return page
}

func (p tab) do(step chromedp.Action[chromedp.Void]) {
	p.Helper()
	Check(p, chromedp.Do(p.ctx, step))
}

func (p tab) evaluate(expression string) (string, error) {
	return chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
}

func (p tab) run(expression string) {
	p.Helper()
	_, err := p.evaluate(expression)
	Check(p, err)
}

// expect waits for an expression to have a value. A step only queues its events, and
// nothing can be evaluated while the tab navigates.
func (p tab) expect(what, expression, want string) {
	p.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		got, err := p.evaluate(expression)
		if err == nil && got == want {
			return
		}
		if time.Now().After(deadline) {
			p.Fatalf("%s: got %q (%v), want %q", what, got, err, want)
		}
	}
}

const shown = `[[...document.querySelectorAll(".row")].filter(row => row.checkVisibility()).length, document.getElementById("count").value]`

const unopened = `document.querySelectorAll(".row noscript").length`

const openAll = `document.querySelectorAll("details").forEach(d => d.open = true)`

func TestThePageWithManyBlocks(t *testing.T) {
	r := crowded(t, 600)
	page := browser(t, r)
	page.expect("verdict", `document.querySelector("h1").innerText`, "FAIL")
	page.expect("at first", shown, "50,600 of 600 blocks")
	page.expect("fetched", `performance.getEntriesByType("resource").length`, "0")
	page.expect("light", `getComputedStyle(document.body).backgroundColor`, "rgb(245, 246, 248)")

	page.do(chromedp.SendKeys(chromedp.CSS("#more"), "\r"))
	page.expect("after more", shown, "250,600 of 600 blocks")
	page.expect("the row in focus", `[...document.querySelectorAll(".row")].indexOf(document.activeElement.parentElement)`, "50")

	page.do(chromedp.Click(chromedp.CSS(`.cause[href="#cause=check-docs"]`)))
	page.expect("one cause", shown+`+ document.forms[0].cause.value`, "50,300 of 600 blockscheck-docs")
	page.do(chromedp.SendKeys(chromedp.CSS("[name=q]"), "feedback_234."))
	page.expect("one file", shown, "1,1 of 600 blocks")
	page.do(chromedp.Click(chromedp.CSS(".row:not([hidden]) summary")))
	page.expect("its timeline", `[...document.querySelectorAll(".row[open] .timeline li")].map(turn => turn.querySelector("em")?.innerText.trim())`, "refused,feedback read,,")

	page.do(chromedp.Navigate("about:blank"))
	_, _ = page.evaluate(`history.back()`) // the answer may be lost with the page that was to give it
	page.expect("after Back", shown+`+ document.forms[0].q.value`, "1,1 of 600 blocksfeedback_234.")

	page.run(`location.hash = "block-` + r.Blocks[0].ID + `"`)
	page.expect("a linked block: open, in view", `(row => [row.open, Math.abs(row.getBoundingClientRect().top - innerHeight / 2) <= innerHeight / 2 + 1])(document.querySelector(":target"))`, "true,true")

	_, err := chromedp.Call(page.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	Check(t, err)
	page.expect("in print", shown, "600,600 of 600 blocks")
	page.expect("bars in print", `getComputedStyle(document.querySelector(".bar i")).printColorAdjust`, "exact")
}

func TestThePageOfTheDemo(t *testing.T) {
	r := demo(t, NewSession("late").Raw(`{"type":"assistant","sessionId":"late","message":{"id":"m","content":[{"type":"tool_use","id":"t","name":"Write"}]}}`+"\n"+
		`{"type":"user","sessionId":"late","message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"Blocked by hook"}]}}`+"\n"), weekLater())
	page := browser(t, r)
	page.expect("retried most", `document.querySelector("#retried dd").innerText.replace(/\s+/g, " ")`, "3 retries protect-menu.sh")
	page.expect("days, labels", `[document.querySelector(".columns").children.length, document.querySelector(".y").innerText.split(/\s+/), document.querySelector(".x").children.length]`, "8,4,2,0,4")
	page.expect("undated", `document.querySelector(".trend > p").innerText.endsWith("1 block with no date")`, "true")

	page.do(chromedp.SendKeys(chromedp.CSS("[name=q]"), "no-bypass"))
	page.expect("a rule's name", shown, "1,3 of 8 blocks")
	page.do(chromedp.Click(chromedp.CSS(`.columns a[href="#day=2026-05-18"]`)))
	page.expect("a day", shown, "1,1 of 8 blocks")
	page.run(`location.hash = "block-` + r.Episodes[3].Blocks[2] + `"`)
	page.expect("a later block of an episode", `document.getElementById(location.hash.slice(1)).checkVisibility()`, "true")

	page.run(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
	page.do(chromedp.Click(chromedp.CSS(".copy")))
	page.expect("copied", `copied`, r.Advice[0].Change)

	page.run(openAll)
	page.expect("stories not yet opened", unopened, "0")
	page.do(chromedp.EmulateViewport(375, 700))
	page.expect("narrow: width, time and ending", `[document.documentElement.scrollWidth <= innerWidth, ...["time", ".ending"].map(part => document.querySelector(".row " + part).checkVisibility())]`, "true,true,true")
}

func TestThePageOfOneBlock(t *testing.T) {
	page := browser(t, JudgeDir(t, Save(t, weekLater()), nil, metrics.Options{Detail: metrics.Detail{Stories: true}}))
	page.expect("charts, count", `[document.querySelectorAll(".trend, #files").length, document.getElementById("count").value]`, "1,1 of 1 block")
	page.expect("plurals", `/\b1 (blocks|turns|episodes|days)/.test(document.body.textContent)`, "false")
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
		page := browser(t, demo(t), chromedp.Flag("blink-settings", "preferredColorScheme="+scheme))
		page.run(openAll)
		page.expect("stories not yet opened", unopened, "0")
		page.expect("the least contrast in scheme "+scheme, "Math.min(4.5, "+least+")", "4.5")
	}
}

func weekLater() *Session {
	s := NewSession("week")
	s.Clock = s.Clock.AddDate(0, 0, 7)
	return s.Turn(Forbidden()).Turn(Reviewer()).Say("Done.")
}

func TestThePageKeepsTextAsText(t *testing.T) {
	page := browser(t, hostileReport(t), chromedp.Flag("blink-settings", "preferredColorScheme=0"))
	page.run(openAll)
	page.expect("stories not yet opened", unopened, "0")
	page.expect("images, scripts, evil", `[document.images.length, document.scripts.length, window.evil]`, "0,1,")
	page.expect("shown", `document.body.textContent.includes("<img src=x onerror=window.evil=1></script>")`, "true")
	page.expect("dark", `getComputedStyle(document.body).backgroundColor`, "rgb(16, 19, 24)")
}
