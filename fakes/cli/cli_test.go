package cli_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/fakes/cli"
	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
)

func TestCLI(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "fakes/cli")
}

type result struct {
	Status                     int
	Stdout, Stderr, Unmodelled string
}

// A shell runs commands against a fake engine, in front of which a spec may put routes of its own.
type shell struct {
	cli.Options
	routes *http.ServeMux
	engine http.Handler
}

// newShell starts with a running container "up" and a created one, "new".
func newShell(ctx context.Context, podman bool) *shell {
	s := &shell{routes: http.NewServeMux(), engine: engine.New(engine.Options{Images: []string{"debian", "team/tool:2"}})}
	s.routes.Handle("/", s.engine)
	server := httptest.NewServer(s.routes)
	DeferCleanup(server.Close)
	host := "tcp://" + server.Listener.Addr().String()
	s.Options = cli.Options{Podman: podman, Env: []string{"DOCKER_HOST=" + host, "CONTAINER_HOST=" + host, "MINE=old", "MINE=new"}}
	Expect(s.run(ctx, "run -d --init --name up -l k=v debian sleep infinity").Status).To(BeZero())
	Expect(s.run(ctx, "create --name new debian").Status).To(BeZero())
	return s
}

// run splits a command at spaces; ~ stands for a space inside an argument.
func (s *shell) run(ctx context.Context, command string) result {
	args := strings.Fields(command)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "~", " ")
	}
	var r result
	var stdout, stderr bytes.Buffer
	opts := s.Options
	opts.Stdout, opts.Stderr, opts.Unmodelled = &stdout, &stderr, func(what string) { r.Unmodelled += what }
	r.Status = cli.Run(ctx, args, opts)
	r.Stdout, r.Stderr = stdout.String(), stderr.String()
	return r
}

func gives(status int, stdout, stderr string) OmegaMatcher {
	return And(HaveField("Status", status), HaveField("Stdout", MatchRegexp("^"+stdout+"$")),
		HaveField("Stderr", ContainSubstring(stderr)), HaveField("Unmodelled", ""))
}

func byCommand(command string, _ int, _, _ string) string { return command }

var _ = DescribeTable("docker",
	func(ctx SpecContext, command string, status int, stdout, stderr string) {
		Expect(newShell(ctx, false).run(ctx, command)).To(gives(status, stdout, stderr))
	},
	byCommand,
	Entry(nil, "--version", 0, "Docker version 28.*\n", ""),
	Entry(nil, "version", 0, "(?s)Client:.*Server:.*", ""),
	Entry(nil, "version -f {{.Server.APIVersion}}", 0, `1\.\d+\n`, ""),
	Entry(nil, "info --format {{.Driver}}", 0, "vfs\n", ""),
	Entry(nil, "ps", 0, "CONTAINER ID +IMAGE .*NAMES\n[0-9a-f]{12} +debian +\"sleep infinity\" .* up\n", ""),
	Entry(nil, `container ls -a --format {{.Names}}\t{{.State}}\t{{.Label~"k"}}`, 0, "new\tcreated\t\nup\trunning\tv\n", ""),
	Entry(nil, "ps -aq --no-trunc -f label=k=v", 0, "[0-9a-f]{64}\n", ""),
	Entry(nil, "ps --format json", 0, `\{.*"Labels":"k=v".*\}\n`, ""),
	Entry(nil, "ps -f label=none --format {{.Nothing}}", 1, "", "can't evaluate field Nothing"),
	Entry(nil, "inspect up absent new none -f {{.Name}}", 1, "/up\n/new\nnone\n", "No such object: absent"),
	Entry(nil, "inspect absent", 1, `\[\]\n`, "No such object"),
	Entry(nil, "inspect -f {{.RepoTags}} team/tool:2", 0, `\[team/tool:2\]\n`, ""),
	Entry(nil, `inspect -f {{len~.Id}},{{.HostConfig.NanoCpus}} up`, 0, "64,0\n", ""),
	Entry(nil, `inspect -f {{len~.ID}},{{index~.Config.Labels~"x"}},{{join~.Args~"+"}} up`, 0, "64,,infinity\n", ""),
	Entry(nil, "inspect -f {{ up", 64, "", "template parsing error"),
	Entry(nil, "images --format {{.Repository}}={{.Tag}} team/*", 0, "team/tool=2\n", ""),
	Entry(nil, "pull -q team/tool:2", 0, "docker.io/team/tool:2\n", ""),
	Entry(nil, "run -d other", 125, "", "Unable to find image 'other:latest' locally\ndocker: Error response from daemon: pull access denied"),
	Entry(nil, "run -d --name up debian", 125, "", "Conflict"),
	Entry(nil, "run --rm debian true", 0, "", ""),
	Entry(nil, "run -m lots debian", 125, "", `invalid argument "lots" for "-m, --memory" flag`),
	Entry(nil, "start none new", 1, "new\n", "failed to start containers: none"),
	Entry(nil, "stop up -t 10", 0, "up\n", ""),
	Entry(nil, "wait new", 0, "0\n", ""),
	Entry(nil, "rm up new", 1, "new\n", "cannot remove a running container"),
	Entry(nil, "rm -f none up", 0, "up\n", "No such container: none"),
	Entry(nil, "rename up new", 1, "", "already in use"),
	Entry(nil, "exec new true", 1, "", "is not running"),
	Entry(nil, "exec -it up true", 1, "", "not a TTY"),
	Entry(nil, "exec up", 1, "", "requires at least 2 arguments"),
	Entry(nil, "rm ~", 1, "", "value is empty"),
	Entry(nil, "-H unix:///nonexistent/docker.sock ps", 1, "", "Cannot connect to the Docker daemon at unix:///nonexistent"),
)

var _ = DescribeTable("podman",
	func(ctx SpecContext, command string, status int, stdout, stderr string) {
		Expect(newShell(ctx, true).run(ctx, command)).To(gives(status, stdout, stderr))
	},
	byCommand,
	Entry(nil, "ps -a --format {{.State}}", 0, "Up .* ago\nCreated\n", ""),
	Entry(nil, "ps --format {{json~.}}", 0, `(?s)\[.*"Id": "[0-9a-f]{64}".*"State": "running".*\]\n`, ""),
	Entry(nil, `ps --format {{.Label~"k"}}`, 125, "", "can't evaluate field Label"),
	Entry(nil, "inspect -f {{.State.FinishedAt}},{{json~.State.FinishedAt}} up", 0, `0001-01-01 00:00:00 \+0000 UTC,"0001-01-01T00:00:00Z"\n`, ""),
	Entry(nil, "inspect -f {{.Name}} none up", 125, "up\n", `Error: inspecting object: no such object: "none"`),
	Entry(nil, "inspect -f {{len~.Id}},{{len~.ID}},{{.ImageName}},{{.HostConfig.NanoCpus}} up", 0, "64,64,debian,0\n", ""),
	Entry(nil, "inspect -f {{len~.Id}},{{.RepoTags}} debian", 0, `64,\[debian:latest\]\n`, ""),
	Entry(nil, "info -f {{.Driver}}", 125, "", "can't evaluate field Driver"),
	Entry(nil, "info -f {{.Store.GraphDriverName}}", 0, "vfs\n", ""),
	Entry(nil, "stop none", 125, "", `no container with name or ID "none"`),
	Entry(nil, "rm none", 1, "", "no such container"),
	Entry(nil, "rm up", 2, "", "container state improper"),
	Entry(nil, "exec new true", 255, "", "container state improper"),
	Entry(nil, "create --name up debian", 125, "", `name "up" is already in use`),
)

var _ = Describe("the CLI", func() {
	var s *shell
	BeforeEach(func(ctx SpecContext) { s = newShell(ctx, false) })

	DescribeTable("fails and names what it does not model", func(ctx SpecContext, command, what string) {
		Expect(s.run(ctx, command)).To(And(HaveField("Status", Not(BeZero())), HaveField("Unmodelled", what), HaveField("Stderr", Not(BeEmpty()))))
		Expect(s.run(ctx, "ps -a --format {{.Names}}").Stdout).To(Equal("new\nup\n"))
	},
		Entry(nil, "top up", "docker top"),
		Entry(nil, "container prune -f", "docker container prune"),
		Entry(nil, "--context other ps", "docker --context"),
		Entry(nil, "run -dp 80:80 debian", "docker run -p"),
		Entry(nil, "run --device=/dev/null debian", "docker run --device"),
		Entry(nil, "info -f {{.Plugins}}", "docker info --format {{.Plugins}}"),
		Entry(nil, "ps -f expose=80", "the filter expose"),
	)

	It("has no default socket", func(ctx SpecContext) {
		s.Env = nil
		Expect(s.run(ctx, "ps")).To(gives(1, "", "DOCKER_HOST is not set"))
	})

	DescribeTable("turns flags into settings", func(ctx SpecContext, flags, field, want string) {
		file := GinkgoT().TempDir() + "/env"
		Expect(os.WriteFile(file, []byte("# note\nA=\"1\"\nMINE\nUNSET\n"), 0o600)).To(Succeed())
		Expect(s.run(ctx, "create --name box "+strings.ReplaceAll(flags, "FILE", file)+" debian")).To(gives(0, "[0-9a-f]{64}\n", ""))
		Expect(s.run(ctx, "inspect box -f {{json~"+field+"}}").Stdout).To(MatchJSON(want))
	},
		Entry(nil, "--env-file FILE -e B=1 -e B=2", ".Config.Env", `["A=\"1\"","MINE=new","B=2"]`),
		Entry(nil, "-e MINE", ".Config.Env", `["MINE=new"]`),
		Entry(nil, "--cpus 1 --cpus=0.25", ".HostConfig.NanoCpus", "250000000"),
		Entry(nil, "-m 5120m", ".HostConfig.Memory", "5368709120"),
		Entry(nil, "--cap-add chown --cap-add CAP_CHOWN", ".HostConfig.CapAdd", `["CAP_CHOWN"]`),
		Entry(nil, "-v /a:/b:ro -v /c", ".HostConfig.Binds", `["/a:/b:ro"]`),
		Entry(nil, "--mount type=tmpfs,dst=/t,tmpfs-size=1k", ".HostConfig.Mounts", `[{"Type":"tmpfs","Target":"/t","TmpfsOptions":{"SizeBytes":1024}}]`),
		Entry(nil, "--add-host a=::1", ".HostConfig.ExtraHosts", `["a:::1"]`),
		Entry(nil, "--gpus all", ".HostConfig.DeviceRequests", `[{"Driver":"","Count":-1,"DeviceIDs":null,"Capabilities":[["gpu"]],"Options":{}}]`),
		Entry(nil, "--ulimit nofile=1:2", ".HostConfig.Ulimits", `[{"Name":"nofile","Soft":1,"Hard":2}]`),
		Entry(nil, "--restart on-failure:2", ".HostConfig.RestartPolicy", `{"Name":"on-failure","MaximumRetryCount":2}`),
	)

	It("starts relative paths from its own folder, not from that of the process", func(ctx SpecContext) {
		s.Dir = GinkgoT().TempDir()
		Expect(s.run(ctx, "create --name box --mount type=bind,src=.,dst=/a -v ./b:/b debian").Status).To(BeZero())
		Expect(s.run(ctx, "inspect box -f {{range~.Mounts}}{{.Source}},{{end}}").Stdout).To(Equal(s.Dir + "/b," + s.Dir + ",\n"))
	})

	It("takes an image by its id", func(ctx SpecContext) {
		id := strings.TrimSpace(s.run(ctx, "image inspect -f {{.Id}} debian").Stdout)
		for _, name := range []string{id, strings.TrimPrefix(id, "sha256:"), id[len("sha256:"):][:12]} {
			Expect(s.run(ctx, "create "+name)).To(gives(0, "[0-9a-f]{64}\n", ""))
		}
	})

	DescribeTable("prints a FinishedAt as Podman would", func(ctx SpecContext, given, want string) {
		s.Podman = true
		s.routes.HandleFunc("/containers/up/json", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"State":{"FinishedAt":"`+given+`"}}`)
		})
		Expect(s.run(ctx, "inspect -f {{.State.FinishedAt}} up")).To(Equal(result{Stdout: want + "\n"}))
	},
		Entry(nil, "2026-05-28T13:45:00.123456789Z", "2026-05-28 13:45:00.123456789 +0000 UTC"),
		Entry(nil, "no date", "no date"),
		Entry(nil, "", ""),
	)

	It("removes the other containers while one removal hangs", func(ctx SpecContext) {
		s.routes.HandleFunc("DELETE /containers/up", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		client, interrupt := context.WithCancel(ctx)
		defer interrupt()
		done := make(chan result, 1)
		go func() { done <- s.run(client, "rm -f up new") }()
		Eventually(func() int { return s.run(ctx, "inspect new").Status }).Should(Equal(1))
		interrupt()
		Eventually(done).Should(Receive(HaveField("Status", 130)))
	})

	It("ends an exec whose stdin stays open", func(ctx SpecContext) {
		stdin, writer := io.Pipe()
		defer writer.Close()
		s.Stdin = stdin
		Expect(s.run(ctx, "exec -i up cat")).To(Equal(result{}))
	}, SpecTimeout(time.Minute))
})
