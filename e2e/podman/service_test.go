//go:build e2e

package podman_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
)

// serve starts the private Podman's Docker API, and points DOCKER_HOST at it.
func (m *machine) serve() {
	GinkgoHelper()
	socket := filepath.Join(filepath.Dir(m.podmanPath), "podman.sock")
	cmd := exec.Command(m.podmanPath, "system", "service", "--time", "0", "unix://"+socket)
	cmd.Env = m.env
	service, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { service.Terminate().Wait(time.Minute) })
	Eventually(socket, time.Minute).Should(BeAnExistingFile())
	m.env = append(m.env, "DOCKER_HOST=unix://"+socket)
}

// Each of these meets something that Podman says in its own terms. "make e2e-engines" runs all the checks.
var sample = []string{
	"--only", "container.hardening", "--only", "container.extra-args-replace.capability",
	"--only", "config.env.docker_image.cli", "--only", "reuse.stopped",
}

var _ = Describe("the suite on Podman's Docker API", Ordered, ContinueOnFailure, func() {
	m := &machine{}
	BeforeAll(func() {
		m.startPodman()
		m.serve()
		m.program = testenv.Build("conformance/cmd/hermes-conformance")
	})
	AfterEach(func() {
		Expect(m.containers()).To(BeEmpty())
		Expect(m.podman("images", "--all", "--format", "{{.Repository}}:{{.Tag}}")).To(Equal(image))
	})

	It("doctor names it, and the reference passes a check of each area", func() {
		out, err := m.run(nil, m.program, "doctor")
		Expect(out, err).To(And(MatchRegexp(`^ok +daemon +Podman \d`), ContainSubstring("(exec.result.output: pass)"), Not(ContainSubstring(": fail)"))))
	})

	It("the reference passes where docker is Podman under another name", func() {
		bin := GinkgoT().TempDir()
		Expect(os.WriteFile(filepath.Join(bin, "docker"), []byte("#!/bin/sh\nexec "+m.podmanPath+` "$@"`), 0o755)).To(Succeed())

		out, err := m.run(nil, "env", slices.Concat(
			[]string{"PATH=" + bin + ":" + os.Getenv("PATH"), m.program, "run", "--engine", "docker", "--jobs", "2", "--only", "exec.result"}, sample)...)
		Expect(err).NotTo(HaveOccurred(), out)
		Expect(out).To(And(MatchRegexp(`\nengine +Podman \d`), ContainSubstring(" 0 skipped")))
	})

	It("an implementation that keeps a capability fails", func() {
		bin := GinkgoT().TempDir()
		cli := filepath.Join(bin, "careless")
		script := `#!/bin/sh
[ "$1" != create ] || { shift; set -- create --cap-add KILL "$@"; }
exec docker "$@"`
		Expect(os.WriteFile(cli, []byte(script), 0o755)).To(Succeed())

		out, err := m.run(nil, m.program, "run", "--engine", "docker", "--only", "container.hardening", "--env", "HERMES_DOCKER_BINARY="+cli)
		Expect(err).To(MatchError(HavePrefix("exit status 1")))
		Expect(out).To(MatchRegexp(`got +"?KILL`))
	})
})
