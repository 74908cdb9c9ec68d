//go:build e2e

// Package browser_test drives the dashboard's page in Chromium.
package browser_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
)

func TestBrowser(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	RunSpecs(t, "e2e/browser")
}

// remoteHost resolves to 127.0.0.1 in the browser, and no other name resolves at all.
const remoteHost = "dashboard.example.test"

// tab is a page in a browser of its own.
type tab struct {
	ctx   context.Context
	loads atomic.Int64
}

func findChromium() (string, error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("none of chromium, chromium-browser and google-chrome is on PATH")
}

func openTab() *tab {
	GinkgoHelper()
	chromium, err := findChromium()
	testenv.Need("REQUIRE_BROWSER", "Chromium", err)

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	DeferCleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium),
		chromedp.NoSandbox, // Its sandbox is unavailable to root and in most containers.
		chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP "+remoteHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	DeferCleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	DeferCleanup(cancel)

	t := &tab{ctx: ctx}
	Expect(chromedp.Listen(ctx, func(event any) {
		if e, ok := event.(*page.EventFrameNavigated); ok && strings.HasPrefix(e.Frame.URL, "http") {
			t.loads.Add(1)
		}
	})).To(Succeed())
	return t
}

func (t *tab) visit(url string) {
	GinkgoHelper()
	Expect(chromedp.Do(t.ctx, chromedp.Navigate(url))).To(Succeed())
}

func (t *tab) eval(expression string) (any, error) {
	return chromedp.Run(t.ctx, chromedp.Evaluate[any](expression))
}

// text is what a reader sees.
func (t *tab) text() (any, error) { return t.eval("document.body.innerText") }

func (t *tab) location() (any, error) { return t.eval("location.pathname + location.search") }

func (t *tab) click(id string) {
	GinkgoHelper()
	Eventually(t.eval).WithArguments("document.readyState === 'complete' && !!document.getElementById('" + id + "')").Should(BeTrue())
	Expect(t.eval("document.getElementById('" + id + "').click()")).Error().NotTo(HaveOccurred())
}

// poll presses Refresh until the page has had n more answers about the sandboxes.
func (t *tab) poll(n float64) {
	GinkgoHelper()
	const answers = "performance.getEntriesByType('resource').filter((e) => e.name.includes('/api/sessions')).length"
	before, err := t.eval(answers)
	Expect(err).NotTo(HaveOccurred())
	Eventually(t.eval).WithArguments("document.getElementById('refresh').click(), " + answers).Should(BeNumerically(">=", before.(float64)+n))
}

// fitsEveryScreen checks for sideways scrolling at two widths, light and dark.
// If SCREENSHOT_DIR is set, it leaves a picture of each there.
func (t *tab) fitsEveryScreen(name string) {
	GinkgoHelper()
	for screen, width := range map[string]int64{"desktop": 1000, "phone": 360} {
		backgrounds := map[any]bool{}
		for _, scheme := range []string{"light", "dark"} {
			Expect(chromedp.Do(t.ctx, chromedp.EmulateViewport(width, 640))).To(Succeed())
			Expect(chromedp.Call(t.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			})).Error().NotTo(HaveOccurred())

			Eventually(t.eval).WithArguments("document.documentElement.scrollWidth").Should(BeNumerically("<=", width))
			background, err := t.eval("getComputedStyle(document.body).backgroundColor")
			Expect(err).NotTo(HaveOccurred())
			backgrounds[background] = true
			t.screenshot(name + "-" + screen + "-" + scheme + ".png")
		}
		Expect(backgrounds).To(HaveLen(2), "light and dark look the same")
	}
}

func (t *tab) screenshot(name string) {
	GinkgoHelper()
	dir := os.Getenv("SCREENSHOT_DIR")
	if dir == "" {
		return
	}
	picture, err := chromedp.Run(t.ctx, chromedp.FullScreenshot(100))
	Expect(err).NotTo(HaveOccurred())
	Expect(os.WriteFile(filepath.Join(dir, name), picture, 0o644)).To(Succeed())
}
