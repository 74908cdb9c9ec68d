package hermes_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/adapter"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/hermes"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// selfPortrait notes, as the checkout loads, what a process could tell its start by.
const selfPortrait = `
import atexit, os, signal, sys, tempfile, yaml
from witness import note
signals = [str(signal.getsignal(s)) for s in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGCHLD)]
note(f"{os.getcwd()} {tempfile.gettempdir()} {sorted(os.environ.items())} {len(sys.argv)} {sys.path} {signals} {yaml.__file__}")
note(f"{os.getpgid(0) == os.getpid()} {sorted(os.listdir('/proc/self/fd'))}")
atexit.register(note, "exit handlers")
if os.environ.get("DIES"):
    os._exit(3)
`

var _ = Describe("A forked agent", func() {
	var s *standIn
	var options adapter.Options
	var stop func()

	BeforeEach(func(ctx context.Context) {
		if runtime.GOOS != "linux" {
			Skip("agents are forked on Linux alone")
		}
		s = newStandIn()
		s.write("tools/__init__.py", selfPortrait)
		dir := GinkgoT().TempDir()
		command, env, err := hermes.Install(ctx, s.checkout, s.python, GinkgoT().TempDir())
		Expect(err).NotTo(HaveOccurred())
		options = adapter.Options{Command: command, Dir: dir, Tag: dir, Env: []string{
			"LANG=C.UTF-8", "TMPDIR=" + dir, "WITNESS=" + s.witness, "LONG=" + strings.Repeat("é=\n", 3000),
		}}
		for name, value := range env {
			options.Env = append(options.Env, name+"="+value)
		}
		options.ForkServer, stop, err = hermes.StartForkServer(ctx, command, env)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(stop)
	})
	start := func(o adapter.Options) agent {
		GinkgoHelper()
		process, err := adapter.Start(o)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(process.Kill)
		return agent{Process: process}
	}

	It("cannot be told from one that was started anew, even beside another", func() {
		Expect(start(options).call(protocol.OpHandshake, nil, nil)).To(Succeed())
		var portraits [][]string
		for _, server := range []string{options.ForkServer, ""} {
			options.ForkServer = server
			a := start(options)
			Expect(a.open(own("t1"))).To(Succeed())
			a.CloseInput()
			Eventually(a.Exited(), patience).Should(BeClosed())
			portraits = append(portraits, s.notes())
			Expect(os.Remove(s.witness)).To(Succeed())
		}

		Expect(portraits[0]).To(Equal(portraits[1]))
		Expect(portraits[0]).To(ContainElements("exit handlers", HaveSuffix(filepath.Join(s.checkout, "yaml.py"))))
	})

	It("takes signals, and tells how it ended", func() {
		killed := start(options)
		Expect(killed.open(own("t1"))).To(Succeed())
		killed.Signal(syscall.SIGTERM)
		Eventually(killed.Exited(), patience).Should(BeClosed())
		Expect(killed.open(own("t1"))).To(MatchError(ContainSubstring("signal: terminated")))
		Expect(s.notes()).NotTo(ContainElement("exit handlers"))

		options.Env = append(options.Env, "DIES=1")
		Expect(start(options).open(own("t1"))).To(MatchError(ContainSubstring("exit status 3")))
	})

	It("ends with the server", func() {
		a := start(options)
		Expect(a.Lingers()).To(BeTrue())
		stop()
		Expect(a.Lingers()).To(BeFalse())
	})
})
