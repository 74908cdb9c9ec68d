package engine_test

import (
	"io"
	"net/http/httptest"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the engine, through the moby client", func() {
	var (
		d      daemon
		docker *client.Client
	)
	BeforeEach(func() {
		SetDefaultEventuallyTimeout(time.Minute)
		d = newDaemon(false)
		server := httptest.NewServer(d)
		DeferCleanup(server.Close)
		DeferCleanup(d.Close)
		var err error
		docker, err = client.New(client.WithHost("tcp://" + server.Listener.Addr().String()))
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(docker.Close)
	})
	exitCode := func(code int64) OmegaMatcher { return Receive(HaveField("StatusCode", code)) }

	It("answers each wait when its condition holds, and no sooner", func(ctx SpecContext) {
		d.plant("box", sleeper)
		wait := func(condition container.WaitCondition) <-chan container.WaitResponse {
			return docker.ContainerWait(ctx, "box", client.ContainerWaitOptions{Condition: condition}).Result
		}
		next, removed := wait(container.WaitConditionNextExit), wait(container.WaitConditionRemoved)
		Eventually(wait(container.WaitConditionNotRunning)).Should(exitCode(0))

		d.call("POST /containers/box/start")
		d.call("POST /containers/box/restart")
		Eventually(next).Should(exitCode(143))
		d.call("DELETE /containers/box?force=1")
		Eventually(removed).Should(exitCode(137))
	})

	It("ends a container that has a client attached, and then removes it if asked", func(ctx SpecContext) {
		d.plant("box", `{"Image":"debian","HostConfig":{"AutoRemove":true}}`)
		stream, err := docker.ContainerAttach(ctx, "box", client.ContainerAttachOptions{Stream: true, Stdout: true})
		Expect(err).NotTo(HaveOccurred())
		defer stream.Close()
		d.call("POST /containers/box/start")
		Expect(io.ReadAll(stream.Reader)).To(BeEmpty())
		Expect(d.call("GET /containers/box/json")).To(HaveHTTPStatus(404))
	})

	It("ends an exec at once, with stdin open, and runs it only once", func(ctx SpecContext) {
		d.plant("box", sleeper, "start")
		made, err := docker.ExecCreate(ctx, "box", client.ExecCreateOptions{Cmd: []string{"cat"}, AttachStdin: true})
		Expect(err).NotTo(HaveOccurred())
		Expect(read[map[string]any](d.call("GET /exec/" + made.ID + "/json"))).To(HaveKeyWithValue("ExitCode", BeNil()))

		stream, err := docker.ExecAttach(ctx, made.ID, client.ExecAttachOptions{})
		Expect(err).NotTo(HaveOccurred())
		defer stream.Close()
		Expect(io.ReadAll(stream.Reader)).To(BeEmpty())
		Expect(read[map[string]any](d.call("GET /exec/" + made.ID + "/json"))).To(HaveKeyWithValue("ExitCode", BeEquivalentTo("0")))
		Expect(d.call("POST /exec/"+made.ID+"/start", `{"Detach":true}`)).To(HaveHTTPStatus(409))
	})

	It("releases waits and attachments when it is closed", func(ctx SpecContext) {
		d.plant("box", sleeper)
		waiting := docker.ContainerWait(ctx, "box", client.ContainerWaitOptions{Condition: container.WaitConditionRemoved})
		stream, err := docker.ContainerAttach(ctx, "box", client.ContainerAttachOptions{Stream: true})
		Expect(err).NotTo(HaveOccurred())
		defer stream.Close()
		d.Close()
		Eventually(waiting.Result).Should(Receive(HaveField("Error", Not(BeNil()))))
		Expect(io.ReadAll(stream.Reader)).To(BeEmpty())
	})

	It("describes itself and its images in the client's types", func(ctx SpecContext) {
		d.plant("box", sleeper, "start", "pause")
		Expect(docker.Info(ctx, client.InfoOptions{})).To(HaveField("Info.ContainersPaused", 1))
		Expect(docker.ServerVersion(ctx, client.ServerVersionOptions{})).To(HaveField("Os", "linux"))
		Expect(docker.ImageList(ctx, client.ImageListOptions{})).To(HaveField("Items", HaveLen(2)))
		Expect(docker.ImageInspect(ctx, "debian")).To(HaveField("RepoTags", ConsistOf("debian:latest")))
		Expect(docker.ContainerInspect(ctx, "box", client.ContainerInspectOptions{})).To(HaveField("Container.State.Paused", true))
	})
})
