//go:build e2e

package browser_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
)

type object = map[string]any

func result(id, outcome string, more object) object {
	area, _, _ := strings.Cut(id, ".")
	check := object{"id": id, "contract": id, "area": area, "level": "core", "statement": "It holds.", "outcome": outcome}
	maps.Copy(check, more)
	return check
}

// rendered gives reports to a command, expects a status, and returns the URL of its --html.
func rendered(status int, command string, reports ...object) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	cmd := exec.Command(testenv.Build("conformance/cmd/hermes-conformance"), command, "--html", filepath.Join(dir, "index.html"))
	for i, r := range reports {
		r["format"], r["selection"] = 1, object{"planned": len(r["checks"].([]object))}
		data, err := json.Marshal(r)
		Expect(err).NotTo(HaveOccurred())
		path := filepath.Join(dir, strconv.Itoa(i))
		Expect(os.WriteFile(path, data, 0o644)).To(Succeed())
		cmd.Args = append(cmd.Args, path)
	}
	output, _ := cmd.CombinedOutput()
	Expect(cmd.ProcessState.ExitCode()).To(Equal(status), "%s", output)
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	DeferCleanup(server.Close)
	return server.URL
}

var _ = It("the HTML report leads with the causes, which lead to their checks", func() {
	failure := func(id, stage, blockedBy, got string) object {
		return result(id, "fail", object{"stage": stage, "blocked_by": blockedBy, "expected": "it is removed", "got": got})
	}
	t := openTab()

	t.visit(rendered(1, "merge", object{"checks": []object{
		failure("cleanup.safe", "setup", "", "<img src=x>"),
		failure("cleanup.exit-noop", "control", "cleanup.opt-out", "the control stays"),
		failure("cleanup.persist-noop", "control", "cleanup.opt-out", "the control stays"),
		failure("cleanup.opt-out", "promise", "", "it is running"),
	}}))

	Expect(t.eval("document.querySelector('h2').innerText")).To(Equal("Fix this first"))
	Expect(t.eval("[...document.querySelectorAll('.cause > summary')].map((s) => s.textContent)")).To(HaveExactElements(
		"3 checks, 2 not judged cleanup.opt-out is broken It promises: It holds.", HaveSuffix("got <img src=x>")))
	Expect(t.text()).To(And(ContainSubstring("it is running"), Not(ContainSubstring("the control stays"))))
	Expect(t.eval("document.querySelector('details.members').textContent")).To(Equal("2 more with this cause" + "cleanup.exit-noop cleanup.persist-noop "))
	t.fitsEveryScreen("report")

	const shown = "[...document.querySelectorAll('.check:not([hidden])')].map((row) => row.id)"
	Expect(t.eval(`form.words.value = "running"; form.dispatchEvent(new Event("input")); ` + shown)).To(ConsistOf("check-cleanup.opt-out"))
	Expect(t.eval(`document.querySelector('a[href="#check-cleanup.exit-noop"]').click()`)).Error().NotTo(HaveOccurred())
	Eventually(t.text).Should(ContainSubstring("the promise was not judged; what is broken is cleanup.opt-out"))
})
