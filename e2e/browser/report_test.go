//go:build e2e

package browser_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
)

var _ = It("the HTML report leads with the causes, which lead to their checks", func() {
	t, dir := openTab(), GinkgoT().TempDir()
	type object = map[string]any
	failure := func(id, stage, blockedBy, got string) object {
		return object{"id": id, "contract": id, "area": "cleanup", "level": "core", "statement": "It holds.",
			"outcome": "fail", "stage": stage, "blocked_by": blockedBy, "expected": "it is removed", "got": got}
	}
	data, err := json.Marshal(object{"format": 1, "selection": object{"planned": 4}, "checks": []object{
		failure("cleanup.safe", "setup", "", "<img src=x>"),
		failure("cleanup.exit-noop", "control", "cleanup.opt-out", "the control stays"),
		failure("cleanup.persist-noop", "control", "cleanup.opt-out", "the control stays"),
		failure("cleanup.opt-out", "promise", "", "it is running"),
	}})
	Expect(err).NotTo(HaveOccurred())
	Expect(os.WriteFile(filepath.Join(dir, "report.json"), data, 0o644)).To(Succeed())
	merge := exec.Command(testenv.Build("conformance/cmd/hermes-conformance"), "merge", "report.json", "--html", "report.html")
	merge.Dir = dir
	Expect(merge.Run()).To(MatchError("exit status 1"))
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	DeferCleanup(server.Close)

	t.visit(server.URL + "/report.html")

	Expect(t.eval("document.querySelector('h2').innerText")).To(Equal("Fix this first"))
	Expect(t.eval("[...document.querySelectorAll('.cause summary')].map((s) => s.textContent)")).To(HaveExactElements(
		"3 checks, 2 not judged cleanup.opt-out is broken: It holds.", HaveSuffix("got <img src=x>")))
	Expect(t.text()).To(And(ContainSubstring("it is running"), Not(ContainSubstring("the control stays"))))
	t.fitsEveryScreen("report")

	const shown = "[...document.querySelectorAll('.check:not([hidden])')].map((row) => row.id)"
	Expect(t.eval(`form.words.value = "running"; form.dispatchEvent(new Event("input")); ` + shown)).To(ConsistOf("check-cleanup.opt-out"))
	Expect(t.eval(`document.querySelector('a[href="#check-cleanup.exit-noop"]').click()`)).Error().NotTo(HaveOccurred())
	Eventually(t.text).Should(ContainSubstring("the promise was not judged; what is broken is cleanup.opt-out"))
})
