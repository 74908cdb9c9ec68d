package tap_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/dockerapi"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/tap"
	"github.com/hermes-conformance/hermes-conformance/fakes/cli"
	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

func TestTap(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "tap")
}

// endpoint is the address of an engine or a tap.
type endpoint string

func listen(h http.Handler) endpoint {
	server := httptest.NewServer(h)
	DeferCleanup(server.Close)
	return endpoint("tcp://" + server.Listener.Addr().String())
}

func (e endpoint) try(ctx context.Context, args ...string) (string, int) {
	var output strings.Builder
	status := cli.Run(ctx, args, cli.Options{Env: []string{"DOCKER_HOST=" + string(e)}, Stdout: &output, Stderr: &output})
	return strings.TrimSpace(output.String()), status
}

func (e endpoint) docker(args ...string) string {
	GinkgoHelper()
	output, status := e.try(context.Background(), args...)
	Expect(status).To(BeZero(), output)
	return output
}

func (e endpoint) refusal(args ...string) string {
	GinkgoHelper()
	output, status := e.try(context.Background(), args...)
	Expect(status).NotTo(BeZero(), output)
	return output
}

func (e endpoint) client() *dockerapi.Client {
	client, err := dockerapi.NewClient(dockerapi.Address{Host: string(e)})
	Expect(err).NotTo(HaveOccurred())
	return client
}

func (e endpoint) run(flags ...string) string {
	GinkgoHelper()
	return e.docker(append(append([]string{"run", "-d"}, flags...), "test", "sleep", "infinity")...)
}

func (e endpoint) state(id string) string { return e.docker("inspect", "-f", "{{.State.Status}}", id) }

var _ = Describe("the tap", func() {
	var (
		t               *tap.Tap
		direct, through endpoint
		dir             string
	)
	BeforeEach(func() {
		var err error
		dir, err = filepath.EvalSymlinks(GinkgoT().TempDir())
		Expect(err).NotTo(HaveOccurred())
		fake := engine.New(engine.Options{Images: []string{"test", "private"}})
		direct = listen(fake)
		t = tap.New(tap.Options{
			Engine: direct.client(), Run: "run", Check: "run-1", Dir: dir, Images: map[string]string{"test": "test", "alias": "test"},
		})
		through = listen(t)
		DeferCleanup(fake.Close)
		DeferCleanup(t.Close)
	})

	Describe("scope", func() {
		It("hides another's container from every kind of reference", func() {
			foreign := direct.run("--name", "web", "--label", "hermes-agent=1")
			own := through.run()

			Expect(through.docker("ps", "-aq", "--no-trunc")).To(Equal(own))
			for _, reference := range []string{foreign, foreign[:12], "web"} {
				Expect(through.refusal("stop", reference)).To(ContainSubstring("No such container"))
			}
			Expect(direct.state(foreign)).To(Equal("running"))
		})

		It("gives the check names of its own, and shows neither those nor its labels", func() {
			direct.run("--name", "web")
			own := through.run("--name", "web", "--label", "a=b")

			Expect(through.docker("inspect", "-f", "{{.Id}} {{.Name}} {{json .Config.Labels}}", "web")).To(Equal(own + ` /web {"a":"b"}`))
			Expect(through.docker("ps", "--filter", "name=^web$", "--format", "{{.Names}} {{.Labels}}")).To(Equal("web a=b"))
			Expect(through.docker("ps", "-q", "--filter", "name=other")).To(BeEmpty())
			Expect(through.refusal("create", "--name", "web", "test", "true")).To(ContainSubstring(`"/web" is already in use`))
		})

		It("mounts the check's folders, and gives volumes names of its own", func() {
			id := through.run("-v", dir+"/new/deep:/a", "-v", "cache:/b")
			Expect(direct.docker("inspect", "-f", "{{json .HostConfig.Binds}}", id)).To(ContainSubstring(`"hc-run-1-cache:/b"`))
		})

		It("takes a container off the default network, and shows the one it asked for", func() {
			network := func(e endpoint, id string) string {
				return e.docker("inspect", "-f", "{{.HostConfig.NetworkMode}}", id)
			}
			usual, chosen := through.run(), through.run("--network", "bridge")

			Expect([]string{network(direct, usual), network(through, usual)}).To(Equal([]string{"none", "default"}))
			Expect(network(direct, chosen)).To(Equal("bridge"))
		})

		It("spares the daemon its network hook, unless the container asks for names", func() {
			usual, named, withHost := through.run(), through.run("--hostname", "box"), through.run("--add-host", "db:10.0.0.1")

			Expect(direct.docker("inspect", usual)).To(ContainSubstring("NetworkDisabled"))
			Expect(through.docker("inspect", usual)).NotTo(ContainSubstring("NetworkDisabled"))
			Expect(direct.docker("inspect", named, withHost)).NotTo(ContainSubstring("NetworkDisabled"))
		})

		It("refuses whatever else of the host or the engine", func() {
			outside := GinkgoT().TempDir()
			Expect(os.Symlink(outside, filepath.Join(dir, "link"))).To(Succeed())
			foreign := direct.run()
			for _, flags := range [][]string{
				{"-v", outside + ":/a"}, {"-v", dir + "/../x:/a"}, {"-v", dir + "x:/a"}, {"-v", dir + "/link/new:/a"},
				{"--mount", "type=bind,src=" + outside + ",dst=/a"}, {"--network", "container:" + foreign},
			} {
				Expect(through.refusal(append(append([]string{"create"}, flags...), "test", "true")...)).To(ContainSubstring("outside this check"))
			}
			Expect(direct.docker("ps", "-aq", "--no-trunc")).To(Equal(foreign))
		})

		It("offers the test images alone", func() {
			through.docker("pull", "test")
			Expect(direct.docker("inspect", "-f", "{{.Config.Image}}", through.docker("create", "alias", "true"))).To(Equal("test"))
			Expect(through.docker("images", "--format", "{{.Repository}}")).To(Equal("test"))
			Expect(through.refusal("create", "private", "true")).To(ContainSubstring("does not allow fetching"))
		})

		DescribeTable("refuses", func(ctx SpecContext, method, path string) {
			Expect(through.client().Do(ctx, method, path, nil, nil)).To(MatchError(ContainSubstring("does not allow")))
		},
			Entry(nil, "POST", "/v1.41/containers/prune"), Entry(nil, "POST", "/images/prune"), Entry(nil, "POST", "/volumes/prune"),
			Entry(nil, "POST", "/build"), Entry(nil, "DELETE", "/images/test"), Entry(nil, "POST", "/networks/prune"),
			Entry(nil, "DELETE", "/networks/bridge"), Entry(nil, "PUT", "/volumes/cache"),
			Entry(nil, "POST", "/containers/x/../prune"),
		)
	})

	It("journals calls by full id, with the grace that a stop really has", func() {
		id := through.run("--stop-timeout", "3", "--label", "a=b")
		through.docker("stop", id[:12])
		through.docker("stop", "-t", "7", id)

		Expect(t.Journal()).To(ContainElements(
			And(HaveField("Verb", spec.Create), HaveField("Container", id), HaveField("Labels", HaveKeyWithValue("a", "b"))),
			And(HaveField("Container", id), HaveField("Grace", 3*time.Second), HaveField("Status", http.StatusNoContent)),
			And(HaveField("Container", id), HaveField("Grace", 7*time.Second), HaveField("Status", http.StatusNotModified)),
		))
	})

	It("names a call that the fake does not model", func(ctx SpecContext) {
		Expect(through.client().Do(ctx, "GET", "/containers/"+through.run()+"/top", nil, nil)).NotTo(Succeed())
		Expect(t.Unmodelled()).To(ConsistOf(ContainSubstring("top")))
	})

	Describe("faults", func() {
		It("fails the calls on one container until released", func() {
			broken, sound := through.run(), through.run()
			trap := t.Inject(spec.Fault{Verb: spec.Stop, Container: broken, Fail: "on purpose"})

			Expect(through.refusal("stop", broken)).To(ContainSubstring("on purpose"))
			through.docker("stop", sound)
			Expect(trap.Arrivals()).To(Equal(1))
			trap.Release()
			through.docker("stop", broken)
		})

		It("completes a held call whose caller has given up", func(ctx SpecContext) {
			id := through.run()
			trap := t.Inject(spec.Fault{Verb: spec.Stop, Hold: true})
			calling, giveUp := context.WithCancel(ctx)
			go through.try(calling, "stop", id)
			Eventually(trap.Arrivals, time.Minute).Should(Equal(1))

			giveUp()
			Expect(direct.state(id)).To(Equal("running"))
			trap.Release()

			Eventually(direct.state, time.Minute).WithArguments(id).Should(Equal("exited"))
		})
	})

	It("reports chosen times, alike in inspect and list, until the next exit", func(ctx SpecContext) {
		id := through.run()
		through.docker("kill", id)
		made, finished := time.Now().Add(-72*time.Hour), time.Now().Add(-3*time.Hour).Format(time.RFC3339)
		Expect(t.SetTimes(ctx, id, spec.Times{Created: made, Started: made, Finished: finished})).To(Succeed())
		finishedAt := func() string { return through.docker("inspect", "-f", "{{.State.FinishedAt}}", id) }

		Expect(finishedAt()).To(Equal(finished))
		Expect(through.docker("ps", "-a", "--format", "{{.RunningFor}}, {{.Status}}")).To(Equal("3 days ago, Exited (137) 3 hours ago"))
		through.docker("start", id)
		Expect(finishedAt()).To(Equal(finished))

		through.docker("kill", id)
		Expect(finishedAt()).NotTo(Equal(finished))
		Expect(through.docker("ps", "-a", "--format", "{{.Status}}")).NotTo(ContainSubstring("hours"))
	})
})
