//go:build e2e

package browser_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
)

var _ = It("the upgrade report leads with regressions, folds old failures away, and shows what no contract covers", func() {
	t, repo, site := openTab(), GinkgoT().TempDir(), GinkgoT().TempDir()
	run := func(status int, name string, args ...string) {
		GinkgoHelper()
		cmd := exec.Command(name, args...)
		cmd.Dir, cmd.Env = repo, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		output, _ := cmd.CombinedOutput()
		Expect(cmd.ProcessState.ExitCode()).To(Equal(status), "%s", output)
	}
	release := func(edition, variables string) {
		GinkgoHelper()
		script := "#!/bin/sh\nHERMES_HOME=$HERMES_HOME-x " + variables + " exec " +
			shellescape.Quote(testenv.Build("impl/cmd/hermes-sandbox")) + " adapter --edition " + edition + "\n"
		Expect(os.WriteFile(filepath.Join(repo, "adapter"), []byte(script), 0o755)).To(Succeed())
	}
	run(0, "git", "init", "--quiet")
	release("0.17.0", "TERMINAL_CONTAINER_MEMORY=100")
	run(0, "git", "add", "adapter")
	run(0, "git", "-c", "user.name=t", "-c", "user.email=t@example.test", "commit", "--quiet", "--message", "Old")
	release("0.18.0", `TERMINAL_CONTAINER_CPU=2 TERMINAL_DOCKER_EXTRA_ARGS='["--label","note=<img src=x>"]'`)
	run(1, testenv.Build("conformance/cmd/hermes-conformance"), "diff", "--repo", ".", "--base", "HEAD", "--all", "--html", site+"/index.html",
		"--only", "config.defaults.container_cpu.cli", "--only", "config.defaults.container_memory.cli",
		"--only", "label.identity.profile", "--only", "dashboard.insecure.one", "--", "./adapter")
	server := httptest.NewServer(http.FileServer(http.Dir(site)))
	DeferCleanup(server.Close)

	t.visit(server.URL)

	Expect(t.eval("[...document.querySelectorAll('h2')].map((h) => h.textContent)")).To(HaveExactElements(
		"Regressed (1)", "Changed on purpose (1)", "Fixed (1)",
		"The default container", "Settings and their defaults", "Routes open without a login", "Old failures (1)"))
	Expect(t.text()).To(And(
		MatchRegexp(`(?s)FAIL with 1 regression.*config.defaults.container_cpu.cli.*expected.*ended in 0.18.0.*config.defaults.container_memory.cli`),
		MatchRegexp(`label note\s+absent\s+<img src=x>\s+limit on CPUs\s+1\s+2`)))
	const oldFailure = "document.querySelector('[data-kind=failing] code').checkVisibility()"
	Expect(t.eval(oldFailure)).To(BeFalse())
	t.fitsEveryScreen("upgrade")

	Expect(t.eval("document.querySelector('#failing > summary').click(); " + oldFailure)).To(BeTrue())
	Expect(t.eval(`form.kind.value = "container"; form.words.value = "memory"; form.dispatchEvent(new Event("input"));
		[...document.querySelectorAll('.check:not([hidden])')].map((row) => row.innerText)`)).To(ConsistOf(MatchRegexp(`limit on memory\s+100MiB\s+5GiB`)))
})
