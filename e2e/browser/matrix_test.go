//go:build e2e

package browser_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("the matrix sets releases side by side, each by its own edition", func() {
	const ended, marker, stateless = "cleanup.exit-noop.tmpfs", "label.marker", "reuse.running"
	release := func(version string, checks ...object) object {
		return object{"implementation": object{"name": "<b>port", "version": version}, "edition": version, "checks": checks}
	}
	t := openTab()

	t.visit(rendered(0, "compare",
		release("0.15.1", result(ended, "fail", object{"got": "<img src=x>"}), result(marker, "pass", nil), result(stateless, "pass", nil)),
		release("0.19.0", result(ended, "fail", nil), result(marker, "pass", nil)),
		release("0.20.3", result(marker, "pass", nil), result(stateless, "known-failure", nil)),
	))

	rows := func(selector string) (any, error) {
		return t.eval("[...document.querySelectorAll('" + selector + "')].filter((row) => row.checkVisibility())" +
			".map((row) => [...row.cells].map((cell) => cell.innerText.trim().replace('\\n', ' ')).join('|'))")
	}
	Expect(rows("#areas tr")).To(ContainElements(
		"Area|0.15.1|0.19.0|0.20.3", "label|1/1|1/1|1/1", "cleanup|0/1|0/1|-", "all|2/3|1/2 1 not run|1/2"))
	Expect(rows(".check")).To(HaveExactElements(stateless+"|pass|not run|fail", ended+"|fail|fail|-"))
	t.fitsEveryScreen("matrix")

	Expect(t.eval(`document.querySelector("#area-cleanup summary").click(); document.body.innerText`)).To(ContainSubstring("0.15.1: got <img src=x>"))
	Expect(t.eval(`form.result.value = "differs"; form.dispatchEvent(new Event("input"))`)).To(BeTrue())
	Expect(rows(".check")).To(HaveExactElements(HavePrefix(stateless)))
	Expect(t.eval(`document.querySelector('a[href="#area-label"]').click()`)).Error().NotTo(HaveOccurred())
	Eventually(rows).WithArguments(".check").Should(ContainElement(marker + "|pass|pass|pass"))
})
