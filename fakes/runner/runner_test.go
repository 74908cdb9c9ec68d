package runner_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gleak"

	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
	"github.com/hermes-conformance/hermes-conformance/fakes/runner"
)

func TestRunner(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "fakes/runner")
}

// A wrapper around the engine injects a fault.
func Example() {
	routes := http.NewServeMux()
	routes.Handle("/", engine.New(engine.Options{Images: []string{"debian"}}))
	routes.HandleFunc("POST /containers/{id}/start", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "the disk is full", http.StatusInternalServerError)
	})
	docker := runner.New(routes)

	ctx := context.Background()
	status, _ := docker.Run(ctx, []string{"run", "-d", "debian"}, nil, nil, nil, nil)
	fmt.Println(status)
	_, _ = docker.Run(ctx, []string{"ps", "-a", "--format", "{{.State}}"}, nil, nil, os.Stdout, nil)
	// Output:
	// 125
	// created
}

var _ = Describe("a runner", func() {
	var (
		routes *http.ServeMux
		docker *runner.Runner
	)
	BeforeEach(func(ctx SpecContext) {
		before := gleak.Goroutines()
		DeferCleanup(func() { Eventually(gleak.Goroutines).ShouldNot(gleak.HaveLeaked(before)) })
		routes = http.NewServeMux()
		routes.Handle("/", engine.New(engine.Options{Images: []string{"debian"}}))
		docker = runner.New(routes)
		Expect(docker.Run(ctx, strings.Fields("run -d --name box -e TOKEN debian"), []string{"TOKEN=secret"}, nil, nil, nil)).To(BeZero())
	})

	It("gives the command its environment, and ignores a host named there", func(ctx SpecContext) {
		var out bytes.Buffer
		env := []string{"DOCKER_HOST=unix:///nonexistent"}
		Expect(docker.Run(ctx, strings.Fields("inspect -f {{.Config.Env}} box"), env, nil, &out, nil)).To(BeZero())
		Expect(out.String()).To(Equal("[TOKEN=secret]\n"))
	})

	It("speaks Podman's dialect when asked", func(ctx SpecContext) {
		docker.Podman = true
		Expect(docker.Run(ctx, []string{"stop", "none"}, nil, nil, nil, nil)).To(Equal(125))
	})

	It("lets a handler play a command: stdin to its end, both outputs and a status", func(ctx SpecContext) {
		routes.HandleFunc("POST /exec/{id}/start", func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			_, _ = io.WriteString(conn, "HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n")
			input, _ := io.ReadAll(conn)
			for stream, text := range map[byte][]byte{1: input, 2: []byte("warning")} {
				_, _ = conn.Write(append(binary.BigEndian.AppendUint32([]byte{stream, 0, 0, 0}, uint32(len(text))), text...))
			}
		})
		routes.HandleFunc("GET /exec/{id}/json", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"ExitCode":7}`) })

		var stdout, stderr bytes.Buffer
		input := strings.NewReader(strings.Repeat("x", 1<<20))
		Expect(docker.Run(ctx, strings.Fields("exec -i box cat"), nil, input, &stdout, &stderr)).To(Equal(7))
		Expect(stdout.Len()).To(Equal(1 << 20))
		Expect(stderr.String()).To(Equal("warning"))
	})

	It("succeeds when an exec leaves its input unread", func(ctx SpecContext) {
		Expect(docker.Run(ctx, strings.Fields("exec -i box true"), nil, bytes.NewReader(make([]byte, 8<<20)), nil, nil)).To(BeZero())
	})

	It("returns the context's error from a call that hangs, and releases its handler", func(ctx SpecContext) {
		command, cancel := context.WithCancel(ctx)
		routes.HandleFunc("POST /exec/{id}/start", func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		})
		_, err := docker.Run(command, strings.Fields("exec box true"), nil, nil, nil, nil)
		Expect(err).To(MatchError(context.Canceled))
	})

	It("gives a name to exactly one of many commands at once", func(ctx SpecContext) {
		statuses := make([]int, 4)
		var wg sync.WaitGroup
		for i := range statuses {
			wg.Go(func() {
				statuses[i], _ = docker.Run(ctx, strings.Fields("run -d --name one debian"), nil, nil, nil, nil)
			})
		}
		wg.Wait()
		Expect(statuses).To(ConsistOf(0, 125, 125, 125))
	})
})
