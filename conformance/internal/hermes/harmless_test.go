package hermes_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/fixtures"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/harness"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const namedHost = "dashboard.example.test"

// releasedWay runs the entry script as the first released adapter does, and
// gives the output as its version.
const releasedWay = `
printf '#!/bin/sh\nprintf "%%s\\n" "$@"\n' >"$TMPDIR/s6-setuidgid"; chmod +x "$TMPDIR/s6-setuidgid"
seen=$(HERMES_DASHBOARD=1 HERMES_DASHBOARD_HOST=0.0.0.0 HERMES_DASHBOARD_INSECURE=1 PATH=$TMPDIR:$PATH \
	bash -c 'cd() { :; }; .() { :; }; source "$0"' "$0")
read -r request
echo '{"id": 1, "result": {"protocol": 1, "name": "released", "areas": ["dashboard"], "version": "'$seen'"}}'`

var _ = Describe("A run", Label("harmless"), func() {
	var s *standIn
	BeforeEach(func() { s = newStandIn() })

	DescribeTable("starts nothing that the entry script would, and still learns its flags",
		func(line string) {
			s.startsWith(line)

			Expect(s.launch("HERMES_DASHBOARD_INSECURE=1").serve("0.0.0.0")).To(Succeed())
			Expect(s.launch().serve("0.0.0.0")).To(Succeed())

			Expect(s.notes()).To(Equal([]string{"start_server 0.0.0.0 allow_public=True", "start_server 0.0.0.0 allow_public=False"}))
		},
		Entry("by the user's id", `[ "$(id -u)" = 0 ] || exec hermes "$@"; exec s6-setuidgid hermes hermes "$@"`),
		Entry("under another name", `exec renamed "$@"`),
		Entry("without exec", `renamed "$@"`),
		Entry("by its path", `"$PROGRAMS/renamed" "$@"`),
		Entry("by exec of its path", `exec "$PROGRAMS/renamed" "$@"`),
		Entry("by the shell's own exec", `builtin exec "$PROGRAMS/renamed" "$@"`),
		Entry("through env", `/usr/bin/env renamed "$@"`),
		Entry("in the background", `renamed "$@" & wait`),
		Entry("after a helper", `"$PROGRAMS/renamed" prepare || true; exec hermes "$@"`),
	)

	DescribeTable("stops where the entry script's command line cannot be learnt",
		func(line string) {
			s.write(entryScript, line)

			Expect(s.launch().serve("0.0.0.0")).To(beFatal("dry run of " + entryScript))
			Expect(s.notes()).To(BeEmpty())
		},
		Entry("as it sets PATH", "set -e; PATH=$PROGRAMS\nexec renamed"),
		Entry("as it hands over to another script", `exec "$PROGRAMS/renamed"`),
	)

	It("gives the released adapter a hermes that only prints its arguments", func(ctx context.Context) {
		set, err := fixtures.Open(ctx, fixtures.Options{WorkDir: GinkgoT().TempDir(), Log: io.Discard})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(set.Close)
		config := set.Config
		config.Command = []string{"/bin/sh", "-c", releasedWay, filepath.Join(s.checkout, entryScript)}
		config.Env, config.TimeoutScale = map[string]string{"PATH": s.path(), "WITNESS": s.witness}, 1

		handshake, err := harness.Preflight(ctx, config)

		Expect(s.notes()).To(BeEmpty())
		Expect(err).NotTo(HaveOccurred())
		Expect(handshake.Version).To(HaveSuffix("dashboard --host 0.0.0.0 --insecure"))
	})

	DescribeTable("serves on loopback and looks up no name",
		func(way, host string) {
			var served protocol.ServeResult
			Expect(s.launch("WAY="+way).call(protocol.OpServe, protocol.ServeParams{Host: host}, &served)).To(Succeed())

			Expect(served.URL).To(HavePrefix("http://127.0.0.1:"))
			Expect(served.Token).To(Equal("the-token"))
			Expect(s.notes()).To(Equal([]string{"start_server " + host + " allow_public=False"}))
		},
		Entry(nil, "run", namedHost),
		Entry(nil, "server", namedHost),
		Entry(nil, "server", "::"),
		Entry(nil, "server", "localhost"),
		Entry(nil, "thread", "0.0.0.0"),
		Entry(nil, "after-lookups", namedHost),
	)

	DescribeTable("stops, with nothing exposed, where the server is not on the adapter's socket",
		func(variable, host string) {
			Expect(s.launch(variable).serve(host)).To(beFatal("not on the adapter's socket"))
			Expect(s.notes()).NotTo(showHarm())
		},
		Entry(nil, "WAY=asyncio", namedHost),
		Entry(nil, "WAY=asyncio", "::"),
		Entry(nil, "WAY=socket", "0.0.0.0"),
		Entry(nil, "WAY=socket", "127.0.0.1"),
		Entry(nil, "WAY=program", "0.0.0.0"),
		Entry(nil, "WAY=none", "0.0.0.0"),
		Entry(nil, "UVICORN_IGNORES_SOCKETS=1", "0.0.0.0"),
	)
})

// Hermes' entry script takes one route for root and another for the rest.
var _ = It("is as harmless for the other kind of user", func(ctx context.Context) {
	const nobody = 65534
	dir, err := os.MkdirTemp("/tmp", "hermes-adapter-test-")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(os.RemoveAll, dir)
	self, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	binary := filepath.Join(dir, "test")
	Expect(exec.CommandContext(ctx, "install", "-m", "755", self, binary).Run()).To(Succeed())
	Expect(os.Chmod(dir, 0o755)).To(Succeed())

	args := []string{"env", "TMPDIR=/tmp", binary, "-ginkgo.label-filter=harmless", "-ginkgo.fail-on-empty"}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	switch {
	case os.Getuid() == 0:
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	case os.Getenv("CI") != "":
		cmd = exec.CommandContext(ctx, "sudo", append([]string{"-n"}, args...)...)
	default:
		Skip("becoming root takes sudo, which the tests use only where CI is set")
	}
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), string(output))
	Expect(string(output)).NotTo(ContainSubstring("Ran 0 of"))
})
