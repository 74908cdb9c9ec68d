package engine_test

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
)

func TestEngine(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "fakes/engine")
}

const sleeper = `{"Image":"debian","Cmd":["sleep","infinity"],"HostConfig":{"Init":true}}`

// daemon calls an engine with no server in between.
type daemon struct{ *engine.Engine }

func newDaemon(quota bool) daemon {
	return daemon{engine.New(engine.Options{Images: []string{"debian", "team/tool:2"}, Quota: quota})}
}

// call takes a method and a target: "GET /info".
func (d daemon) call(request string, body ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(request, " ")
	w := httptest.NewRecorder()
	d.ServeHTTP(w, httptest.NewRequest(method, target, strings.NewReader(strings.Join(body, ""))))
	return w
}

func (d daemon) plant(name, body string, verbs ...string) {
	GinkgoHelper()
	Expect(d.call("POST /containers/create?name="+name, body)).To(HaveHTTPStatus(http.StatusCreated))
	for _, verb := range verbs {
		Expect(d.call("POST /containers/" + name + "/" + verb)).To(HaveHTTPStatus(http.StatusNoContent))
	}
}

func read[T any](w *httptest.ResponseRecorder) (value T) {
	GinkgoHelper()
	Expect(w.Code).To(Equal(http.StatusOK), w.Body.String())
	d := json.NewDecoder(w.Body)
	d.UseNumber()
	Expect(d.Decode(&value)).To(Succeed())
	return value
}

type inspected struct {
	Image string
	State struct {
		Status, FinishedAt string
		ExitCode           int
	}
	Config, HostConfig map[string]any
	Mounts             []map[string]any
}

func (d daemon) inspect(name string) inspected {
	GinkgoHelper()
	return read[inspected](d.call("GET /containers/" + name + "/json"))
}

var _ = Describe("the engine", func() {
	var d daemon
	BeforeEach(func() { d = newDaemon(false) })

	DescribeTable("answers", func(request string, status int) {
		Expect(d.call(request)).To(And(HaveHTTPStatus(status), HaveHTTPHeaderWithValue(engine.UnmodelledHeader, "")))
	},
		func(request string, _ int) string { return request },
		Entry(nil, "HEAD /_ping", 200),
		Entry(nil, "GET /v1.24/version", 200),
		Entry(nil, "GET /v1.99/info", 200),
		Entry(nil, "GET /images/docker.io/library/debian:latest/json", 200),
		Entry(nil, "GET /images/team/tool:2/json", 200),
		Entry(nil, "GET /images/team/tool/json", 404),
		Entry(nil, "GET /containers/team/tool:2/json", 404),
		Entry(nil, "GET /volumes/team/tool:2", 404),
		Entry(nil, "POST /images/create?fromImage=team/tool&tag=2", 200),
		Entry(nil, "POST /images/create?fromImage=other", 404),
		Entry(nil, "GET /exec/none/json", 404),
		Entry(nil, "GET /images/json?filters=null&filter=debian", 200),
		Entry(nil, "GET /containers/json?filters=[", 400),
	)

	DescribeTable("names what it does not model", func(request, what string) {
		Expect(d.call(request)).To(And(HaveHTTPStatus(501), HaveHTTPHeaderWithValue(engine.UnmodelledHeader, what)))
	},
		Entry(nil, "POST /v1.41/containers/prune", "POST /containers/prune"),
		Entry(nil, "GET /containers/a/top", "GET /containers/a/top"),
		Entry(nil, "POST /networks/prune", "POST /networks/prune"),
		Entry(nil, "DELETE /images/debian", "DELETE /images/debian"),
		Entry(nil, "GET /a%0Ab", `GET /a\nb`),
		Entry(nil, "GET /containers/json?filters="+url.QueryEscape(`{"expose":["80"]}`), "the filter expose"),
	)

	It("refuses a body past its limit", func() {
		w := httptest.NewRecorder()
		d.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/containers/create", io.LimitReader(rand.Reader, 17<<20)))
		Expect(w).To(HaveHTTPHeaderWithValue(engine.UnmodelledHeader, ContainSubstring("16 MiB")))
	})

	It("gives settings back as they were sent, with defaults for the rest", func() {
		d.plant("box", `{"Image":"debian","Cmd":"true","Novel":[1],"HostConfig":{"Memory":9007199254740993,"Novel":"x","Binds":["/a:/b:ro"]}}`)
		c := d.inspect("box")
		Expect(c.Config).To(And(HaveKeyWithValue("Novel", HaveLen(1)), HaveKeyWithValue("Cmd", ConsistOf("true")), Not(HaveKey("HostConfig"))))
		Expect(c.HostConfig).To(And(HaveKeyWithValue("Memory", json.Number("9007199254740993")),
			HaveKeyWithValue("Novel", "x"), HaveKeyWithValue("Privileged", false)))
		Expect(c.Mounts).To(ConsistOf(And(HaveKeyWithValue("Source", "/a"), HaveKeyWithValue("RW", false))))
		Expect(c.Image).To(Equal(read[struct{ ID string }](d.call("GET /images/debian/json")).ID))
		Expect(c.State.FinishedAt).To(Equal("0001-01-01T00:00:00Z"))
	})

	DescribeTable("refuses to create", func(name, body string, status int, reason string) {
		d.plant("taken", `{"Image":"debian","HostConfig":null}`)
		Expect(d.call("POST /containers/create?name="+name, body)).To(And(HaveHTTPStatus(status), HaveHTTPBody(ContainSubstring(reason))))
		Expect(read[[]any](d.call("GET /containers/json?all=1"))).To(HaveLen(1))
	},
		Entry("a taken name", "/taken", sleeper, 409, "already in use"),
		Entry("an odd name", "a:b", sleeper, 400, "Invalid container name"),
		Entry("a missing image", "", `{"Image":"other"}`, 404, "No such image: other:latest"),
		Entry("broken JSON", "", `{`, 400, "invalid JSON"),
		Entry("no command", "", `{"Image":"debian","Entrypoint":[""]}`, 400, "No command"),
		Entry("a colon in a host path", "", `{"Image":"debian","HostConfig":{"Binds":["/a:b/c:/w"]}}`, 400, "invalid mode"),
		Entry("one target twice", "", `{"Image":"debian","HostConfig":{"Binds":["/a:/w"],"Tmpfs":{"/w":""}}}`, 400, "Duplicate mount"),
		Entry("a size", "", `{"Image":"debian","HostConfig":{"StorageOpt":{"size":"1m"}}}`, 500, "not supported"),
	)

	It("plays overlay2 and accepts a size when it has quotas", func() {
		d = newDaemon(true)
		Expect(read[map[string]any](d.call("GET /info"))).To(HaveKeyWithValue("Driver", "overlay2"))
		d.plant("box", `{"Image":"debian","HostConfig":{"StorageOpt":{"size":"1m"}}}`)
		Expect(d.call("POST /containers/create", `{"Image":"debian","HostConfig":{"StorageOpt":{"size":"big"}}}`)).To(HaveHTTPStatus(500))
	})

	DescribeTable("changes state", func(before, verb string, status int, after string, exitCode int) {
		d.plant("box", sleeper, strings.Fields(before)...)
		Expect(d.call("POST /containers/box/" + verb)).To(HaveHTTPStatus(status))
		Expect(d.inspect("box").State).To(And(HaveField("Status", after), HaveField("ExitCode", exitCode)))
	},
		Entry(nil, "", "stop", 304, "created", 0),
		Entry(nil, "", "kill", 409, "created", 0),
		Entry(nil, "", "restart", 204, "running", 0),
		Entry(nil, "start", "start", 304, "running", 0),
		Entry(nil, "start", "stop?t=10", 204, "exited", 143),
		Entry(nil, "start", "kill", 204, "exited", 137),
		Entry(nil, "start", "kill?signal=int", 204, "exited", 130),
		Entry(nil, "start", "kill?signal=WINCH", 204, "running", 0),
		Entry(nil, "start", "kill?signal=0", 400, "running", 0),
		Entry(nil, "start pause", "start", 409, "paused", 0),
		Entry(nil, "start pause", "unpause", 204, "running", 0),
		Entry(nil, "start pause", "stop", 204, "exited", 143),
		Entry(nil, "start kill", "start", 204, "running", 0),
		Entry(nil, "start kill", "pause", 409, "exited", 137),
	)

	DescribeTable("lists, newest first", func(query, filters, want string) {
		d.plant("up", `{"Image":"debian","Labels":{"k":"1"}}`, "start")
		d.plant("held", `{"Image":"debian","Labels":{"k":"2"}}`, "start", "pause")
		d.plant("done", `{"Image":"team/tool:2","Labels":{"k":"1","x":""}}`, "start", "stop")
		names := ""
		for _, c := range read[[]struct{ Names []string }](d.call("GET /containers/json?" + query + "&filters=" + url.QueryEscape(filters))) {
			names += c.Names[0]
		}
		Expect(names).To(Equal(want))
	},
		Entry(nil, "", "", "/held/up"),
		Entry(nil, "limit=2", "", "/done/held"),
		Entry(nil, "all=1", `{"label":["k=1"]}`, "/done/up"),
		Entry(nil, "all=true", `{"label":{"k=1":true,"x":true}}`, "/done"),
		Entry(nil, "all=1", `{"label":["k=1","k=2"]}`, ""),
		Entry(nil, "all=0", `{"status":["exited","paused"]}`, "/done/held"),
		Entry(nil, "all=1", `{"name":["^/u","on"]}`, "/done/up"),
		Entry(nil, "all=1", `{"ancestor":["debian:latest"]}`, "/held/up"),
		Entry(nil, "all=1", `{"exited":["137"]}`, "/done"),
	)
})
