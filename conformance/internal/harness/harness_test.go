package harness

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/dockerapi"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

func TestHarness(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "harness")
}

var _ = Describe("a harness", func() {
	var h *Harness

	BeforeEach(func() {
		sockets, err := os.MkdirTemp("/tmp", "h")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(os.RemoveAll, sockets)
		h, err = New(Config{
			Run: "run", WorkDir: GinkgoT().TempDir(), SocketDir: sockets, BinDir: "/suite/bin", Image: "one", OtherImage: "two",
			Env: map[string]string{"PATH": "/mine", "EXTRA": "1"}, Secrets: []string{`pass"word`},
		}, 1, spec.Needs{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func(ctx context.Context) {
			h.Stop()
			h.Remove(ctx)
			Expect(h.Dir).NotTo(BeADirectory())
		})
	})

	It("gives an adapter nothing inherited, and no way past the tap", func() {
		GinkgoT().Setenv("INHERITED", "1")
		socket := "unix://" + filepath.Join(h.socketDir, engineSocket)

		Expect(h.environment(spec.Launch{Env: map[string]string{"DOCKER_HOST": "unix:///other.sock", "OWN": "1"}})).To(ConsistOf(
			"PATH=/suite/bin:/mine", "DOCKER_HOST="+socket, "CONTAINER_HOST="+socket, "TMPDIR="+h.Dir+"/tmp", "LANG=C.UTF-8", "EXTRA=1", "OWN=1"))
	})

	It("hides docker alone from a PATH", func() {
		dir := GinkgoT().TempDir()
		for _, name := range []string{"docker", "bash"} {
			Expect(os.WriteFile(filepath.Join(dir, name), nil, 0o700)).To(Succeed())
		}

		path, err := h.hideDocker(dir)

		Expect(err).NotTo(HaveOccurred())
		Expect(os.ReadDir(path)).To(ConsistOf(HaveField("Name()", "bash")))
	})

	It("binds an adapter by file modes, or says why it cannot", func(ctx SpecContext) {
		closed := filepath.Join(GinkgoT().TempDir(), "closed")
		Expect(os.WriteFile(closed, nil, 0)).To(Succeed())
		const greet = `read -r _; echo '{"id": 1, "result": {"protocol": 1, "name": "n", "version": "v"}}'`
		launch := func(script string, bound bool) error {
			h.config.Command = []string{"/bin/sh", "-c", script + greet, closed}
			_, err := h.Launch(ctx, spec.Launch{FileModes: bound})
			return err
		}
		h.config.TimeoutScale = 1

		Expect(launch(`true <"$0" && exit; `, true)).To(Succeed())

		if _, err := os.ReadFile(closed); err == nil {
			Expect(launch(`true <"$0" || exit; `, false)).To(Succeed())
			Expect(launch(`true <"$0" || exit; `, true)).To(BeAssignableToTypeOf(Unstaged("")))
		}
	})

	It("plants and changes containers behind the journal", func(ctx SpecContext) {
		id, err := h.Plant(ctx, spec.Plant{Name: "planted", Labels: map[string]string{"a": "b"}})
		Expect(err).NotTo(HaveOccurred())

		Expect(h.Act(ctx, spec.Start, id)).To(Succeed())
		Expect(h.Inspect(ctx, id)).To(And(HaveField("Name", "planted"), HaveField("State", "running"), HaveField("Labels", HaveKeyWithValue("a", "b"))))
		Expect(h.Act(ctx, spec.Remove, id)).To(Succeed())
		Expect(h.Inspect(ctx, id)).To(BeNil())
		Expect(h.Journal()).To(BeEmpty())
	})

	It("aims a fault for sandboxes past a probe container", func(ctx SpecContext) {
		client, err := dockerapi.NewClient(dockerapi.Address{Host: "unix://" + filepath.Join(h.socketDir, engineSocket)})
		Expect(err).NotTo(HaveOccurred())
		start := func(name string, labels map[string]string) error {
			id, err := client.Create(ctx, name, map[string]any{"Image": "one", "Cmd": []string{"sleep", "infinity"}, "Labels": labels})
			Expect(err).NotTo(HaveOccurred())
			return client.Do(ctx, http.MethodPost, "/containers/"+id+"/start", nil, nil)
		}

		trap := h.Inject(spec.Fault{Verb: spec.Start, Sandboxes: true, Fail: "no start"})

		Expect(start("probe", nil)).To(Succeed())
		Expect(start("sandbox", map[string]string{"hermes-agent": "1"})).To(MatchError(ContainSubstring("no start")))
		Expect(trap.Arrivals()).To(Equal(1))
	})

	It("keeps a secret out of the timeline, also in quotes", func() {
		h.note(suite, "%s and %[1]q", `pass"word`)
		Expect(h.Timeline(time.Time{})).To(ConsistOf(HaveField("Text", `[secret] and "[secret]"`)))
	})

	It("ends a timeline at the failure, and keeps the end of a long one", func() {
		for i := range maxEvents + 2 {
			h.events = append(h.events, event{at: h.began.Add(time.Duration(i) * time.Second), text: strings.Repeat("x", i)})
		}

		Expect(h.Timeline(h.began.Add(time.Second))).To(HaveLen(2))
		whole := h.Timeline(time.Time{})
		Expect(whole).To(HaveLen(maxEvents))
		Expect(whole[0].Text).To(Equal("xx"))
	})
})
