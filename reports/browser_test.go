package reports_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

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

func TestThePageWithTwoThousandBlocks(t *testing.T) {
	ctx, js := browser(t, crowded(t, 2000))
	const shown = `[document.querySelectorAll("details:not([hidden])").length, document.getElementById("count").value]`
	Equal(t, "verdict", js(`document.querySelector("h1").innerText`), "FAIL")
	Equal(t, "at first", js(shown), "50,2,000 of 2,000")
	Equal(t, "fetched", js(`performance.getEntriesByType("resource").length`), "0")
	Equal(t, "scrolls sideways", js(`document.documentElement.scrollWidth > innerWidth`), "false")
	Equal(t, "light", js(`getComputedStyle(document.body).backgroundColor`), "rgb(245, 246, 248)")

	Check(t, chromedp.Do(ctx, chromedp.Click(chromedp.CSS("#more"))))
	Equal(t, "after more", js(shown), "250,2,000 of 2,000")
	Check(t, chromedp.Do(ctx, chromedp.SendKeys(chromedp.CSS("#guard"), "hook")))
	Equal(t, "one guard", js(shown), "50,1,000 of 2,000")
	Check(t, chromedp.Do(ctx, chromedp.SendKeys(chromedp.CSS("#search"), "feedback_1234.")))
	Equal(t, "one file", js(shown), "1,1 of 2,000")
	Check(t, chromedp.Do(ctx, chromedp.Click(chromedp.CSS("details:not([hidden]) summary"))))
	Equal(t, "its window", js(`[...document.querySelectorAll("details[open] .window li")].map(turn => turn.querySelector("em")?.innerText.trim())`),
		"refused,feedback read,,")
}

func TestThePageKeepsTextAsText(t *testing.T) {
	_, js := browser(t, hostileReport(t), chromedp.Flag("blink-settings", "preferredColorScheme=0"))
	Equal(t, "images, scripts, evil", js(`[document.images.length, document.scripts.length, window.evil]`), "0,1,")
	Equal(t, "shown", js(`document.body.textContent.includes("<img src=x onerror=window.evil=1></script>")`), "true")
	Equal(t, "dark", js(`getComputedStyle(document.body).backgroundColor`), "rgb(16, 19, 24)")
}
