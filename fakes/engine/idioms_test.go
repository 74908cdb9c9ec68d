package engine_test

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
)

func archiveOf(name, content string) string {
	var archive strings.Builder
	w := tar.NewWriter(&archive)
	Expect(w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))})).To(Succeed())
	Expect(w.Write([]byte(content))).Error().NotTo(HaveOccurred())
	Expect(w.Close()).To(Succeed())
	return archive.String()
}

func beUnmodelled(what string) OmegaMatcher {
	return And(HaveHTTPStatus(http.StatusNotImplemented), HaveHTTPHeaderWithValue(engine.UnmodelledHeader, ContainSubstring(what)))
}

var _ = Describe("the engine", func() {
	var d daemon
	BeforeEach(func() {
		d = newDaemon(false)
		DeferCleanup(d.Close)
	})
	follow := func(ctx SpecContext, path string) *http.Response {
		server := httptest.NewServer(d)
		DeferCleanup(server.Close)
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+path, nil)
		Expect(err).NotTo(HaveOccurred())
		response, err := server.Client().Do(request)
		Expect(err).NotTo(HaveOccurred())
		return response
	}

	It("refuses a container with nothing to run", func() {
		d = daemon{engine.New(engine.Options{Images: []string{"bare", "debian"}, Bare: []string{"bare"}})}
		Expect(d.call("POST /containers/create", `{"Image":"bare"}`)).To(And(HaveHTTPStatus(400), HaveHTTPBody(ContainSubstring("No command specified"))))
		d.plant("given", `{"Image":"bare","Cmd":["true"]}`)
		d.plant("default", `{"Image":"debian"}`)
	})

	DescribeTable("streams the verdict of a health check", func(ctx SpecContext, test, want string) {
		events := follow(ctx, "/events?filters="+url.QueryEscape(`{"event":["health_status"]}`))
		defer events.Body.Close()
		d.plant("box", `{"Image":"debian","Healthcheck":{"Interval":1000000,"Test":`+test+`}}`, "start")

		var event struct{ Action string }
		Expect(json.NewDecoder(events.Body).Decode(&event)).To(Succeed())
		Expect(event.Action).To(Equal("health_status: " + want))
		Expect(d.call("GET /containers/json")).To(HaveHTTPBody(ContainSubstring("(" + want + ")")))
	},
		Entry(nil, `["CMD","/bin/true"]`, "healthy", SpecTimeout(time.Minute)),
		Entry(nil, `["CMD-SHELL","false"]`, "unhealthy", SpecTimeout(time.Minute)),
	)

	It("judges no other health check", func() {
		Expect(d.call("POST /containers/create", `{"Image":"debian","Healthcheck":{"Test":["CMD-SHELL","test -f /bin/true"]}}`)).To(beUnmodelled("health check"))
		d.plant("box", `{"Image":"debian","Healthcheck":{"Test":["NONE"]}}`)
	})

	DescribeTable("gives the logs that it can foresee, and no others", func(script string, want OmegaMatcher) {
		command, err := json.Marshal([]string{"sh", "-c", script})
		Expect(err).NotTo(HaveOccurred())
		d.plant("box", `{"Image":"debian","Tty":true,"Cmd":`+string(command)+`}`, "start")
		Expect(d.call("GET /containers/box/logs?stdout=1")).To(want)
	},
		func(script string, _ OmegaMatcher) string { return script },
		Entry(nil, "echo ready && exec tail -f /dev/null", HaveHTTPBody("ready\r\n")),
		Entry(nil, "trap 'exit 0' TERM; while true; do sleep 1; done", HaveHTTPStatus(http.StatusOK)),
		Entry(nil, "echo $HOME; sleep infinity", beUnmodelled("logs")),
		Entry(nil, "./server", beUnmodelled("logs")),
		Entry(nil, "echo and end", beUnmodelled("logs")),
	)

	It("follows logs until the exit", func(ctx SpecContext) {
		d.plant("box", sleeper, "start")
		logs := follow(ctx, "/containers/box/logs?stdout=1&follow=1")
		defer logs.Body.Close()
		ended := make(chan error, 1)
		go func() { _, err := new(bytes.Buffer).ReadFrom(logs.Body); ended <- err }()

		Consistently(ended).ShouldNot(Receive())
		d.call("POST /containers/box/kill")
		Eventually(ctx, ended).Should(Receive(Succeed()))
	}, SpecTimeout(time.Minute))

	It("keeps a volume's files for the next container, until the volume goes", func() {
		const mounts = `{"Image":"debian","HostConfig":{"Binds":["data:/data"]}}`
		d.plant("first", mounts)
		Expect(d.call("PUT /containers/first/archive?path=/data", archiveOf("deep/file", "kept"))).To(HaveHTTPStatus(http.StatusOK))
		d.call("DELETE /containers/first?v=1")
		d.plant("second", mounts)
		Expect(d.call("GET /containers/second/archive?path=/data/deep/file")).To(HaveHTTPBody(archiveOf("file", "kept")))

		d.call("DELETE /containers/second")
		Expect(d.call("DELETE /volumes/data")).To(HaveHTTPStatus(http.StatusNoContent))
		d.plant("third", mounts)
		Expect(d.call("GET /containers/third/archive?path=/data/deep")).To(HaveHTTPStatus(http.StatusNotFound))
	})

	It("does not deny a file that the image or a command may have made", func() {
		d.plant("box", sleeper, "start")
		Expect(d.call("GET /containers/box/archive?path=/etc/passwd")).To(beUnmodelled("reading files"))
		Expect(d.call("GET /containers/box/archive?path=/tmp/out")).To(HaveHTTPStatus(http.StatusNotFound))
		Expect(d.call("PUT /containers/box/archive?path=/made", archiveOf("file", ""))).To(HaveHTTPStatus(http.StatusNotFound))

		var exec struct{ ID string }
		Expect(json.NewDecoder(d.call("POST /containers/box/exec", `{"Cmd":["make"]}`).Body).Decode(&exec)).To(Succeed())
		d.call("POST /exec/"+exec.ID+"/start", `{"Detach":true}`)
		Expect(d.call("GET /containers/box/archive?path=/tmp/out")).To(beUnmodelled("reading files"))
		Expect(d.call("PUT /containers/box/archive?path=/made", archiveOf("file", ""))).To(HaveHTTPStatus(http.StatusOK))
	})
})
