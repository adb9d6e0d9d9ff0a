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
)

// browser shows a report, and returns a function that evaluates JavaScript to a string.
func browser(t *testing.T, r *metrics.Report, flags ...chromedp.ExecAllocatorOption) (context.Context, func(string) string) {
	var path string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if found, err := exec.LookPath(name); err == nil && path == "" {
			path = found
		}
	}
	if path == "" && os.Getenv("CI") == "" {
		t.Skip("no Chromium on the PATH")
	}
	flags = append(append(flags, chromedp.DefaultExecAllocatorOptions[:]...), chromedp.ExecPath(path), chromedp.WindowSize(1200, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, flags...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	Check(t, chromedp.Do(ctx, chromedp.Navigate("file://"+WriteFile(t, filepath.Join(t.TempDir(), "report.html"), render(t, "html", r)))))
	return ctx, func(expression string) string {
		value, err := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+expression+")"))
		Check(t, err)
		return value
	}
}

const shown = `[[...document.querySelectorAll(".row")].filter(row => row.checkVisibility()).length, document.getElementById("count").value]`

const openAll = `document.querySelectorAll("details").forEach(d => d.open = true)`

// settle waits for the events that a step has queued, such as hashchange.
func settle(t *testing.T, ctx context.Context, steps ...chromedp.Action[chromedp.Void]) { //nolint:revive // t comes first in a test
	Check(t, chromedp.Do(ctx, append(steps, chromedp.Sleep(150*time.Millisecond))...))
}

func TestThePageWithManyBlocks(t *testing.T) {
	r := crowded(t, 600)
	ctx, js := browser(t, r)
	Equal(t, "verdict", js(`document.querySelector("h1").innerText`), "FAIL")
	Equal(t, "at first", js(shown), "50,600 of 600 blocks")
	Equal(t, "fetched", js(`performance.getEntriesByType("resource").length`), "0")
	Equal(t, "light", js(`getComputedStyle(document.body).backgroundColor`), "rgb(245, 246, 248)")

	settle(t, ctx, chromedp.SendKeys(chromedp.CSS("#more"), "\r"))
	Equal(t, "after more", js(shown), "250,600 of 600 blocks")
	Equal(t, "the row in focus", js(`[...document.querySelectorAll(".row")].indexOf(document.activeElement.parentElement)`), "50")

	settle(t, ctx, chromedp.Click(chromedp.CSS(`.cause[href="#cause=check-docs"]`)))
	Equal(t, "one cause", js(shown+`+ document.forms[0].cause.value`), "50,300 of 600 blockscheck-docs")
	settle(t, ctx, chromedp.SendKeys(chromedp.CSS("[name=q]"), "feedback_234."))
	Equal(t, "one file", js(shown), "1,1 of 600 blocks")
	settle(t, ctx, chromedp.Click(chromedp.CSS(".row:not([hidden]) summary")))
	Equal(t, "its timeline", js(`[...document.querySelectorAll(".row[open] .timeline li")].map(turn => turn.querySelector("em")?.innerText.trim())`), "refused,feedback read,,")

	settle(t, ctx, chromedp.Navigate("about:blank"))
	js(`history.back()`)
	settle(t, ctx, chromedp.WaitVisible(chromedp.CSS("#filters")))
	Equal(t, "after Back", js(shown+`+ document.forms[0].q.value`), "1,1 of 600 blocksfeedback_234.")

	js(`location.hash = "block-` + r.Blocks[0].ID + `"`)
	settle(t, ctx)
	Equal(t, "a linked block: open, in view", js(`(row => [row.open, Math.abs(row.getBoundingClientRect().top - innerHeight / 2) <= innerHeight / 2 + 1])(document.querySelector(":target"))`), "true,true")

	_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	Check(t, err)
	Equal(t, "in print", js(shown), "600,600 of 600 blocks")
	Equal(t, "bars in print", js(`getComputedStyle(document.querySelector(".bar i")).printColorAdjust`), "exact")
}

func TestThePageOfTheDemo(t *testing.T) {
	r := demo(t, NewSession("late").Raw(`{"type":"assistant","sessionId":"late","message":{"id":"m","content":[{"type":"tool_use","id":"t","name":"Write"}]}}`+"\n"+
		`{"type":"user","sessionId":"late","message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"Blocked by hook"}]}}`+"\n"), weekLater())
	ctx, js := browser(t, r)
	Equal(t, "retried most", js(`document.querySelector("#retried dd").innerText.replace(/\s+/g, " ")`), "3 retries protect-menu.sh")
	Equal(t, "days, labels", js(`[document.querySelector(".columns").children.length, document.querySelector(".y").innerText.split(/\s+/), document.querySelector(".x").children.length]`), "8,4,2,0,4")
	Equal(t, "undated", js(`document.querySelector(".trend > p").innerText.endsWith("1 block with no date")`), "true")

	settle(t, ctx, chromedp.SendKeys(chromedp.CSS("[name=q]"), "no-bypass"))
	Equal(t, "a rule's name", js(shown), "1,3 of 8 blocks")
	settle(t, ctx, chromedp.Click(chromedp.CSS(`.columns a[href="#day=2026-05-18"]`)))
	Equal(t, "a day", js(shown), "1,1 of 8 blocks")
	js(`location.hash = "block-` + r.Episodes[3].Blocks[2] + `"`)
	settle(t, ctx)
	Equal(t, "a later block of an episode", js(`document.getElementById(location.hash.slice(1)).checkVisibility()`), "true")

	js(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
	settle(t, ctx, chromedp.Click(chromedp.CSS(".copy")))
	Equal(t, "copied", js(`copied`), r.Advice[0].Change)

	js(openAll)
	settle(t, ctx, chromedp.EmulateViewport(375, 700))
	Equal(t, "narrow: width, time and ending", js(`[document.documentElement.scrollWidth <= innerWidth, ...["time", ".ending"].map(part => document.querySelector(".row " + part).checkVisibility())]`), "true,true,true")
}

func TestThePageOfOneBlock(t *testing.T) {
	_, js := browser(t, JudgeDir(t, Save(t, weekLater()), nil, metrics.Options{Stories: true}))
	Equal(t, "charts, count", js(`[document.querySelectorAll(".trend, #files").length, document.getElementById("count").value]`), "1,1 of 1 block")
	Equal(t, "plurals", js(`/\b1 (blocks|turns|episodes|days)/.test(document.body.textContent)`), "false")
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
		ctx, js := browser(t, demo(t), chromedp.Flag("blink-settings", "preferredColorScheme="+scheme))
		js(openAll)
		settle(t, ctx)
		Equal(t, "at least 4.5 in scheme "+scheme+": "+js(least), js(least+" >= 4.5"), "true")
	}
}

func weekLater() *Session {
	s := NewSession("week")
	s.Clock = s.Clock.AddDate(0, 0, 7)
	return s.Turn(Forbidden()).Turn(Reviewer()).Say("Done.")
}

func TestThePageKeepsTextAsText(t *testing.T) {
	ctx, js := browser(t, hostileReport(t), chromedp.Flag("blink-settings", "preferredColorScheme=0"))
	js(openAll)
	settle(t, ctx)
	Equal(t, "stories not yet opened", js(`document.querySelectorAll(".row noscript").length`), "0")
	Equal(t, "images, scripts, evil", js(`[document.images.length, document.scripts.length, window.evil]`), "0,1,")
	Equal(t, "shown", js(`document.body.textContent.includes("<img src=x onerror=window.evil=1></script>")`), "true")
	Equal(t, "dark", js(`getComputedStyle(document.body).backgroundColor`), "rgb(16, 19, 24)")
}
