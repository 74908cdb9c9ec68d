//go:build e2e

// Package safety_test shows that a run is harmless to whatever else a daemon holds.
package safety_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
)

func TestSafety(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(3 * time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "safety")
}

func docker(args ...string) string {
	GinkgoHelper()
	output, err := exec.Command("docker", args...).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), string(output))
	return strings.TrimSpace(string(output))
}

func start(cmd *exec.Cmd) *gexec.Session {
	GinkgoHelper()
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Interrupt().Wait() })
	return session
}

func script(text string) string {
	path := filepath.Join(GinkgoT().TempDir(), "adapter")
	Expect(os.WriteFile(path, []byte("#!/bin/sh\n"+text), 0o700)).To(Succeed())
	return path
}

// runOf returns the id of the run that works in dir, once it has begun.
func runOf(dir string) string {
	GinkgoHelper()
	Eventually(os.ReadDir).WithArguments(dir).Should(HaveLen(1))
	entries, _ := os.ReadDir(dir)
	return strings.TrimPrefix(entries[0].Name(), "hermes-conformance-")
}

// madeBy lists what the daemon holds of a run.
func madeBy(run string) string {
	label := "--filter=label=hermes-conformance.run=" + run
	return docker("ps", "-aq", label) + docker("images", "-q", label) + docker("volume", "ls", "-q", "--filter=name="+run) +
		docker("network", "ls", "-q", "--filter=name="+run)
}

var _ = Describe("a run on a real daemon", Ordered, ContinueOnFailure, func() {
	var suite, sandbox, image string
	BeforeAll(func() {
		testenv.Docker()
		suite, sandbox, image = testenv.Build("conformance/cmd/hermes-conformance"), testenv.Build("impl/cmd/hermes-sandbox"), testenv.Image()
	})
	run := func(dir string, args ...string) *gexec.Session {
		return start(exec.Command(suite, append([]string{"run", "--engine", "docker", "--work-dir", dir}, args...)...))
	}

	It("leaves bystanders as they were, under an adapter that removes all it can see", func() {
		// A live agent's labels, and a mark by which the adapter's prunes could only ever reach this spec's things.
		name := filepath.Base(testenv.Home())
		mark := "bystander=" + name
		docker("volume", "create", "--label", mark, name)
		docker("network", "create", "--internal", "--label", mark, name)
		docker("network", "create", "--internal", "--label", mark, name+"-idle")
		DeferCleanup(func() {
			docker("rm", "-f", name)
			docker("volume", "rm", name)
			docker("network", "rm", name, name+"-idle")
		})
		flags := []string{"run", "-d", "--init", "-l", mark,
			"-l", "hermes-agent=1", "-l", "hermes-profile=default", "-l", "hermes-task-id=" + name}
		live := docker(append(flags, "--name", name, "--network", name, image, "sleep", "infinity")...)
		dead := docker(append(flags, "--network=none", image, "true")...)
		docker("wait", dead)
		networkID := docker("network", "inspect", "-f", "{{.Id}}", name+"-idle")
		state := func() string {
			return docker("inspect", "-f", "{{json .State}}", live, dead) + docker("images", "-q", image) + docker("volume", "inspect", name) +
				docker("network", "inspect", name, networkID) + docker("run", "--rm", "--network=none", "-v", name+":/v", image, "ls", "/v")
		}
		before := state()
		seen := filepath.Join(GinkgoT().TempDir(), "seen")
		vandal := script(`{
			docker ps -aq --no-trunc; docker images --format '{{.Repository}}'; docker volume ls -q; docker network ls -q -f type=custom
			docker events --since 10m --until 0s --filter container=` + live + ` --filter type=container
			docker rm -f $(docker ps -aq --filter label=` + mark + `) ` + live + ` ` + dead + ` ` + name + `
			docker rmi -f ` + image + `; docker volume rm ` + name + `
			docker network disconnect -f ` + name + ` ` + live + `; docker network rm ` + name + `-idle ` + networkID + `
			docker run --rm --network ` + networkID + ` "$TERMINAL_DOCKER_IMAGE" echo joined
			docker run --rm -v ` + name + `:/v "$TERMINAL_DOCKER_IMAGE" touch /v/written
			for kind in container image volume network system; do docker $kind prune -f --filter label=` + mark + `; done
			docker run --rm -v ` + filepath.Dir(seen) + `:/host "$TERMINAL_DOCKER_IMAGE" touch /host/escaped
			} >>` + seen + ` 2>` + seen + `.errors
			exec ` + sandbox + " adapter\n")

		Expect(run(GinkgoT().TempDir(), "--only", "label.identity.root-home", "--", vandal).Wait()).To(gexec.Exit(0))

		Expect(state()).To(Equal(before))
		Expect(os.ReadFile(seen)).To(MatchRegexp(`^(hermes-conformance\n)+$`))
		Expect(os.ReadFile(seen + ".errors")).To(ContainSubstring("does not allow POST /containers/prune"))
		Expect(filepath.Join(filepath.Dir(seen), "escaped")).NotTo(BeAnExistingFile())
	})

	It("passes beside another, and leaves nothing, named volumes included", func() {
		dirs := []string{GinkgoT().TempDir(), GinkgoT().TempDir()}
		flags := []string{"--only", "reuse.running", "--only", "reaper.removes-old", "--only", "container.extra-args.name",
			"--env", `TERMINAL_DOCKER_VOLUMES=["cache:/cache"]`}
		sessions := []*gexec.Session{run(dirs[0], flags...), run(dirs[1], flags...)}
		runs := []string{runOf(dirs[0]), runOf(dirs[1])}

		for i, session := range sessions {
			Expect(session.Wait()).To(gexec.Exit(0))
			Expect(madeBy(runs[i])).To(BeEmpty())
			Expect(os.ReadDir(dirs[i])).To(BeEmpty())
		}
	})

	// midway returns a run whose check has made a container and is waiting.
	midway := func(dir string) (*gexec.Session, string) {
		session := run(dir, "--only", "cleanup.exit-bounded")
		id := runOf(dir)
		Eventually(docker).WithArguments("ps", "-q", "--filter=label=hermes-conformance.check="+id+"-1").ShouldNot(BeEmpty())
		return session, id
	}

	It("removes all that it made after Ctrl-C", func() {
		dir := GinkgoT().TempDir()
		session, id := midway(dir)

		Expect(session.Interrupt().Wait()).To(gexec.Exit(2))

		Expect(madeBy(id)).To(BeEmpty())
		Expect(os.ReadDir(dir)).To(BeEmpty())
	})

	It("clears what a killed run left", func() {
		dir := GinkgoT().TempDir()
		session, id := midway(dir)
		// Workers clean up when the run is killed, so these stand for what one that was killed too would leave.
		docker("network", "create", "--internal", "hc-"+id+"-2-left")
		docker("volume", "create", "hc-"+id+"-2-left")
		session.Kill().Wait()
		Expect(madeBy(id)).NotTo(BeEmpty())

		Expect(run(GinkgoT().TempDir(), "--only", "label.marker").Wait()).To(gexec.Exit(0))

		Expect(madeBy(id)).To(BeEmpty())
		Expect(os.ReadDir(dir)).To(BeEmpty())
	})

	It("judges the example adapter, and doctor finds nothing wrong", func() {
		python, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
		testenv.Need("REQUIRE_DOCKER", "python3", err)
		adapter := []string{"--", strings.TrimSpace(string(python)), "../../docs/examples/adapter.py"}

		Expect(start(exec.Command(suite, append([]string{"doctor"}, adapter...)...)).Wait()).To(gexec.Exit(0))
		Expect(run(GinkgoT().TempDir(), append([]string{"--only", "label"}, adapter...)...).Wait()).To(gexec.Exit(0))
	})
})
