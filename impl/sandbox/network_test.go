package sandbox_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("docker_network: false", func() {
	var (
		w         *world
		networked string
	)
	BeforeEach(func() {
		w = newWorld()
		networked = w.open("t").ContainerID()
		w.edition, w.cfg.NoNetwork = "0.18.1", true
	})
	mode := func(id string) string { return w.docker("inspect", "--format", "{{.HostConfig.NetworkMode}}", id) }

	It("replaces every container that has a network, and the replacement serves either setting", func() {
		w.plant("t", "exited")
		s := w.open("t")
		Expect(s.Warnings()).To(ConsistOf(ContainSubstring(networked[:12]), ContainSubstring("was removed")))
		Expect(w.states()).To(Equal(map[string]string{s.ContainerID(): "running"}))
		Expect(mode(s.ContainerID())).To(Equal("none"))

		Expect(w.open("t").ContainerID()).To(Equal(s.ContainerID()))
		w.cfg.NoNetwork = false
		Expect(w.open("t").ContainerID()).To(Equal(s.ContainerID()))
	})

	DescribeTable("uses no container that it cannot", func(verb, fate string) {
		w.setHook(failing("busy", verb))
		s := w.open("t")
		Expect(mode(s.ContainerID())).To(Equal("none"))
		Expect(s.Warnings()).To(ContainElement(ContainSubstring(fate)))
	}, Entry("inspect", "inspect", "was removed"), Entry("remove", "rm", "is not used"))

	It("sees a network that was connected later", func() {
		isolated := w.open("t").ContainerID()
		w.setHook(w.rewriting(`"none": {`, `"bridge": {`))
		w.edition = ""
		Expect(w.open("t").Warnings()).To(ConsistOf(ContainSubstring("its network is bridge, not none")))
		w.edition = "0.18.1"
		Expect(w.open("t").ContainerID()).NotTo(Equal(isolated))
	})

	It("only warns before 0.18.1", func() {
		w.edition = ""
		s := w.open("t")
		Expect(s.ContainerID()).To(Equal(networked))
		Expect(s.Warnings()).To(ConsistOf(ContainSubstring("its network is default, not none")))
	})
})

var _ = DescribeTable("docker_shm_size", func(size string, extra []string, want string) {
	w := newWorld()
	w.cfg.ShmSize, w.cfg.ExtraArgs = size, extra
	Expect(w.docker("inspect", "--format", "{{.HostConfig.ShmSize}}", w.open("t").ContainerID())).To(Equal(want))
},
	Entry("applies", "2m", nil, "2097152"),
	Entry("is not sent if empty", "", nil, "0"),
	Entry("yields to the extra arguments", "2m", []string{"--shm-size=1m"}, "1048576"),
)
