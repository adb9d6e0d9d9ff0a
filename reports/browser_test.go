package reports_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	. "bro-audit/internal/audittest"
	"bro-audit/metrics/report"
)

// tab is a report in a browser.
type tab struct {
	*testing.T
	ctx     context.Context
	address string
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
	flags = append(flags, chromedp.DefaultExecAllocatorOptions[:]...)
	flags = append(flags,
		chromedp.ExecPath(path), chromedp.WindowSize(1200, 900), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, flags...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	page := tab{t, ctx, "file://" + WriteFile(t, filepath.Join(t.TempDir(), "report.html"), render(t, "html", r))}
	page.do(chromedp.Navigate(page.address))
	return page
}

// try runs a subtest on a fresh load of the page.
func (p tab) try(name string, test func(tab)) {
	p.Run(name, func(t *testing.T) {
		page := tab{t, p.ctx, p.address}
		page.do(chromedp.Navigate("about:blank"))
		page.do(chromedp.Navigate(page.address))
		test(page)
	})
}

func (p tab) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// tap touches the middle of an element with a finger.
func (p tab) tap(selector string) {
	p.Helper()
	const middle = `(e => {
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return (box.x + box.width / 2) + " " + (box.y + box.height / 2);
	})(document.querySelector(%q))`
	place, err := p.evaluate(fmt.Sprintf(middle, selector))
	Check(p, err)
	var finger input.TouchPoint
	_, err = fmt.Sscan(place, &finger.X, &finger.Y)
	Check(p, err)
	for _, event := range []input.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: []*input.TouchPoint{&finger}},
		{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
	} {
		_, err = chromedp.Call(p.ctx, input.DispatchTouchEvent, event)
		Check(p, err)
	}
}

// choose picks an option of a select, as a person would.
func (p tab) choose(selector, value string) {
	p.Helper()
	p.run(fmt.Sprintf(`(select => {
		select.value = %q;
		for (const name of ["input", "change"]) select.dispatchEvent(new Event(name, {bubbles: true}));
	})(document.querySelector(%q))`, value, selector))
}

// sees waits for the visible elements that fit a selector to have some texts, which are joined by a bar.
func (p tab) sees(selector, want string) {
	p.Helper()
	const texts = `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())
		.map(e => e.innerText.replace(/\s+/g, " ").trim()).join("|")`
	p.expect(selector, fmt.Sprintf(texts, selector), want)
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
