package sandbox_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// released is the command line with which the first release made the container of the task "a/b".
const released = `create --name hermes-0123456789ab --workdir /root --init --security-opt no-new-privileges --pids-limit 1024
--cap-drop ALL --cap-add DAC_OVERRIDE --cap-add CHOWN --cap-add FOWNER --cap-add SETUID --cap-add SETGID
--label hermes-agent=1 --label hermes-task-id=a_b --label hermes-profile=work
--label hermes-task-digest=c14cddc033f64b9dea80ea675cf280a0 --label hermes-home-digest=%[1]x --cpus 1 --memory 5120m
--volume %[2]s/home:/root --volume %[2]s/workspace:/workspace --tmpfs /tmp:rw,nosuid,size=512m
--tmpfs /var/tmp:rw,noexec,nosuid,size=256m --tmpfs /run:rw,noexec,nosuid,size=64m test:1 sleep infinity`

var _ = DescribeTable("what the first release made is adopted whole", func(edition string, stopped bool) {
	w := newWorld()
	w.edition = edition
	folder := filepath.Join(w.cfg.SandboxDir, "docker", "a_b+c14cddc033f64b9dea80ea675cf280a0")
	for _, name := range []string{"home", "workspace"} {
		Expect(os.MkdirAll(filepath.Join(folder, name), 0o755)).To(Succeed())
	}
	home := sha256.Sum256([]byte(w.cfg.Home))
	old := w.docker(strings.Fields(fmt.Sprintf(released, home[:16], folder))...)
	w.docker("start", old)
	if stopped {
		w.docker("kill", old)
	}

	s := w.open("a/b")

	Expect(s.ContainerID()).To(Equal(old))
	Expect(w.states()).To(Equal(map[string]string{old: "running"}))
	Expect(s.Warnings()).To(ConsistOf(ContainSubstring(": its /dev/shm is not 1g; its /tmp is not mounted exec. Remove")))

	By("following that advice, which keeps the workspace")
	w.docker("rm", "--force", old)
	s = w.open("a/b")
	Expect(w.docker("inspect", "--format", workspaceMount, s.ContainerID())).To(Equal(folder + "/workspace"))
	Expect(s.Warnings()).To(BeEmpty())
}, Entry("running", "", false), Entry("stopped", "", true), Entry("at the newest edition", "latest", false))
