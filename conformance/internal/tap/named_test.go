package tap_test

import (
	"bufio"
	"context"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/tap"
	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
)

// say splits a command at spaces, and the output at any white space.
func (e endpoint) say(command string) []string {
	GinkgoHelper()
	return strings.Fields(e.docker(strings.Fields(command)...))
}

func (e endpoint) refuses(command string) string {
	GinkgoHelper()
	return e.refusal(strings.Fields(command)...)
}

func (e endpoint) post(ctx context.Context, path, body string) error {
	return e.client().Do(ctx, http.MethodPost, path, strings.NewReader(body), nil)
}

var _ = Describe("the tap's volumes, networks and events", func() {
	var (
		t                          *tap.Tap
		direct, through, neighbour endpoint
		routes                     *http.ServeMux
		fake                       *engine.Engine
		dir                        string
	)
	BeforeEach(func() {
		var err error
		dir, err = filepath.EvalSymlinks(GinkgoT().TempDir())
		Expect(err).NotTo(HaveOccurred())
		fake, routes = engine.New(engine.Options{Images: []string{"test"}}), http.NewServeMux()
		routes.Handle("/", fake)
		direct = listen(routes)
		options := tap.Options{Engine: direct.client(), Run: "run", Check: "run-1", Dir: dir, Images: map[string]string{"test": "test"}}
		t = tap.New(options)
		options.Check = "run-10"
		through, neighbour = listen(t), listen(tap.New(options))
		DeferCleanup(fake.Close)
		DeferCleanup(t.Close)
	})

	DescribeTable("gives each check its own, under one name", func(ctx SpecContext, kind string, always []string) {
		names := func(e endpoint, filter string) []string { return e.say(kind + " ls --format {{.Name}} " + filter) }
		direct.say(kind + " create data")
		direct.say(kind + " create other")
		neighbour.say(kind + " create data")
		Expect(through.refuses(kind + " inspect data")).NotTo(ContainSubstring("hc-"))
		through.refuses(kind + " rm data")

		through.say(kind + " create --label a=b data")
		through.say(kind + " create more")
		Expect(names(through, "")).To(ConsistOf(append(always, "data", "more")))
		Expect(names(through, "-f name=^data$")).To(ConsistOf("data"))
		Expect(names(through, "-f name=run")).To(BeEmpty())
		Expect(names(through, "-f label=a")).To(ConsistOf("data"))
		Expect(through.say("inspect -f {{.Name}},{{.Labels}} data")).To(ConsistOf("data,map[a:b]"))
		through.say(kind + " rm data")
		Expect(names(direct, "")).To(ConsistOf(append(always, "data", "other", "hc-run-10-data", "hc-run-1-more")))

		Expect(direct.client().RemoveVolumes(ctx, "run-1")).To(Succeed())
		Expect(direct.client().RemoveNetworks(ctx, "run-1")).To(Succeed())
		Expect(names(direct, "")).To(ConsistOf(append(always, "data", "other", "hc-run-10-data")))
	},
		Entry("volume", "volume", nil),
		Entry("network", "network", []string{"bridge", "host", "none"}),
	)

	It("knows whether there is anything to remove", func() {
		made := func() []bool { volumes, networks := t.Made(); return []bool{volumes, networks} }
		through.run("-v", dir+":/a", "-v", "/anonymous", "--network", "bridge")
		through.say("volume ls")
		Expect(made()).To(Equal([]bool{false, false}))
		through.run("-v", "cache:/a")
		Expect(made()).To(Equal([]bool{true, false}))
		through.say("network create net")
		Expect(made()).To(Equal([]bool{true, true}))
	})

	It("owns a volume that a container brings about, or that has no name", func() {
		id := through.run("-v", "cache:/a", "--mount", "src=mounted,dst=/b")
		unnamed := through.docker("volume", "create")

		Expect(through.say("volume ls -q")).To(ConsistOf("cache", "mounted", unnamed))
		Expect(direct.say("volume ls -q")).To(HaveEach(HavePrefix("hc-run-1-")))
		Expect(through.say("ps -q --no-trunc -f volume=cache")).To(ConsistOf(id))
		Expect(through.refuses("volume rm cache")).To(ContainSubstring("remove cache: volume is in use"))
	})

	It("removes an anonymous volume with its container", func() {
		id := through.run("-v", "/anonymous")
		Expect(direct.say("volume ls -q")).To(HaveLen(1))
		through.docker("rm", "-f", id)
		Expect(direct.say("volume ls -q")).To(BeEmpty())
	})

	It("scopes a create whose keys are in lower case", func(ctx SpecContext) {
		Expect(through.post(ctx, "/containers/create?name=box", `{"image":"test","hostconfig":{"binds":["a1:/a"],"networkmode":"net",
			"mounts":[{"type":"volume","source":"b1","target":"/b"}]}}`)).To(Succeed())
		Expect(direct.say("volume ls -q")).To(ConsistOf("hc-run-1-a1", "hc-run-1-b1"))
		Expect(direct.say("inspect -f {{.HostConfig.NetworkMode}} hc-run-1-box")).To(ConsistOf("hc-run-1-net"))
	})

	It("allows a tmpfs, a bind inside the check, and a private bridge's options", func() {
		through.say("volume create -o type=tmpfs -o device=tmpfs -o o=size=1m")
		through.say("volume create -o type=none -o o=bind -o device=" + dir)
		through.run("--mount", "dst=/a,volume-opt=type=none,volume-opt=o=bind,volume-opt=device="+dir)
		through.say("network create --internal -o com.docker.network.bridge.enable_icc=false net")
	})

	DescribeTable("refuses", func(command, reason string) {
		command = strings.ReplaceAll(command, "OUTSIDE", GinkgoT().TempDir())
		Expect(through.refuses(command)).To(And(ContainSubstring("does not allow"), ContainSubstring(reason)))
		Expect(direct.say("volume ls -q")).To(BeEmpty())
		Expect(direct.say("network ls -q -f type=custom")).To(BeEmpty())
	},
		func(command, _ string) string { return command },
		Entry(nil, "volume create -o type=none -o o=ro,bind -o device=OUTSIDE", "a volume that binds /"),
		Entry(nil, "volume create -o type=tmpfs -o o=rbind -o device=OUTSIDE", "a volume that binds /"),
		Entry(nil, "volume create -o type=ext4 -o device=OUTSIDE/disk", "a volume that mounts ext4"),
		Entry(nil, "volume create -d plugin", "the driver plugin"),
		Entry(nil, "create --mount dst=/a,volume-driver=plugin test", "the driver plugin"),
		Entry(nil, "create --mount dst=/a,volume-opt=o=bind,volume-opt=device=OUTSIDE test", "a volume that binds /"),
		Entry(nil, "network create -d macvlan net", "the driver macvlan"),
		Entry(nil, "network create --subnet 192.0.2.0/24 net", "subnet 192.0.2.0/24"),
		Entry(nil, "network create -o com.docker.network.bridge.name=br0 net", "bridge.name"),
		Entry(nil, "network create host", `the name "host"`),
	)

	It("keeps a container off another's network, by name or by id", func(ctx SpecContext) {
		foreign := direct.docker("network", "create", "theirs")
		through.say("network create mine")
		own := through.run()
		for _, reference := range []string{"theirs", foreign, foreign[:12]} {
			Expect(through.refuses("run -d --network " + reference + " test")).To(ContainSubstring("network " + reference + " not found"))
			Expect(through.refuses("network connect " + reference + " " + own)).To(ContainSubstring("not found"))
			through.refuses("network rm " + reference)
		}
		Expect(through.post(ctx, "/containers/create?name=box", `{"Image":"test","NetworkingConfig":{"EndpointsConfig":{"theirs":{}}}}`)).To(Succeed())
		through.refuses("start box")
		Expect(direct.say("network inspect -f {{.Containers}} theirs")).To(ConsistOf("map[]"))
	})

	It("neither shows nor moves another's container", func() {
		foreign := direct.run()
		through.say("network create mine")
		own := through.run()

		Expect(through.docker("network", "inspect", "bridge")).To(And(ContainSubstring(own), Not(ContainSubstring(foreign))))
		Expect(through.refuses("network connect mine " + foreign)).To(ContainSubstring("No such container"))
		Expect(through.refuses("network disconnect -f bridge " + foreign)).To(ContainSubstring("No such container"))
	})

	It("joins its own networks by name or id, where peers find a container by the name they know", func() {
		first := through.docker("network", "create", "first")
		through.say("network create second")
		through.run("--name", "db", "--network", first[:12])
		through.say("network connect --alias store second db")
		const format = "{{.HostConfig.NetworkMode}}{{range $name, $n := .NetworkSettings.Networks}} {{$name}}{{$n.Aliases}}{{end}}"

		Expect(through.docker("inspect", "-f", format, "db")).To(Equal(first[:12] + " first[db] second[store db]"))
		Expect(through.say("ps -f network=second --format {{.Names}}")).To(ConsistOf("db"))
		through.say("network disconnect first db")
		through.say("network rm " + first)
		through.say("network create first")
		Expect(through.refuses("network rm " + first)).To(ContainSubstring("not found"))
	})

	It("leaves a container that it has unplugged as it is", func() {
		id := through.run()
		through.say("network create late")
		through.say("network connect late " + id)
		through.say("network disconnect bridge " + id)

		Expect(through.refuses("network connect absent " + id)).To(ContainSubstring("network absent not found"))
		Expect(direct.say("network inspect -f {{.Containers}} hc-run-1-late")).To(ConsistOf("map[]"))
	})

	It("waits for a create in flight when it closes", func(ctx SpecContext) {
		arrived, release := make(chan struct{}), make(chan struct{})
		var closed atomic.Bool
		routes.HandleFunc("POST /networks/create", func(w http.ResponseWriter, r *http.Request) {
			close(arrived)
			<-release
			fake.ServeHTTP(w, r)
		})
		go through.try(ctx, "network", "create", "net")
		<-arrived
		go func() { t.Close(); closed.Store(true) }()

		Consistently(closed.Load).Should(BeFalse())
		close(release)
		Eventually(closed.Load, time.Minute).Should(BeTrue())
		Expect(direct.say("network ls -q -f type=custom")).To(HaveLen(1))
	})

	It("replays the check's events alone, under its names", func() {
		for _, e := range []endpoint{direct, neighbour, through} {
			e.say("network create net")
			e.run("--name", "box", "-l", "a=b", "-v", "cache:/a", "--network", "net")
		}
		events := func(flags string) []string {
			return through.say("events --since 1 --until " + time.Now().Format(time.RFC3339Nano) + " " + flags)
		}

		Expect(events("--format {{.Type}}:{{.Action}}")).To(Equal(strings.Fields(
			"network:create volume:create container:create network:connect volume:mount container:start")))
		Expect(events("-f container=box -f event=start")).To(HaveExactElements(
			Not(BeEmpty()), "container", "start", HaveLen(64), "(a=b,", "image=test,", "name=box)"))
		Expect(events("-f volume=cache --format {{.Actor.ID}}")).To(ConsistOf("cache", "cache"))
	})

	It("streams an event as it happens", func(ctx SpecContext) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://docker/events?filters="+url.QueryEscape(`{"event":["start"]}`), nil)
		Expect(err).NotTo(HaveOccurred())
		response, err := through.client().Transport.RoundTrip(request)
		Expect(err).NotTo(HaveOccurred())
		defer response.Body.Close()
		neighbour.run()
		own := through.run()

		Expect(bufio.NewReader(response.Body).ReadString('\n')).To(ContainSubstring(own))
	}, SpecTimeout(time.Minute))
})
