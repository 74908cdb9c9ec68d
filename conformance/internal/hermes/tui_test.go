package hermes_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const (
	tuiLauncher = `
import os, subprocess
def _launch_tui():
    if os.environ.get("BUILDS"):
        subprocess.call(["renamed", "install"])
    os.environ["LAUNCHER_ONLY"] = "1"
    subprocess.call(["renamed", os.environ["HERMES_TUI_DIR"] + "/dist/entry.js"], env={"WITNESS": os.environ["WITNESS"], "GIVEN": "1"})
`
	tuiAgent = `
import os
from hermes_cli.banner import prefetch_update_check
from witness import note
prefetch_update_check()
note(" ".join(sorted(os.environ)))
`
)

var _ = Describe("The entry point tui", func() {
	var s *standIn
	BeforeEach(func() {
		s = newStandIn()
		Expect(os.Mkdir(filepath.Join(s.checkout, "tui_gateway"), 0o755)).To(Succeed())
		s.write("hermes_cli/main.py", tuiLauncher)
		s.write("hermes_cli/banner.py", "from witness import note\ndef prefetch_update_check(): note('HARM')")
		s.write("tui_gateway/entry.py", tuiAgent)
	})
	start := func(variables ...string) error {
		return s.launch(variables...).call(protocol.OpStart, protocol.StartParams{EntryPoint: protocol.EntryTUI}, nil)
	}

	It("gives the agent what the launcher gives its child and no more, and starts nothing", func() {
		Expect(start()).To(Succeed())
		Expect(s.notes()).To(Equal([]string{"GIVEN WITNESS"}))
	})

	It("stops where the launcher would build its front end", func() {
		Expect(start("BUILDS=1")).To(beFatal("hook for the TUI has no effect"))
		Expect(s.notes()).To(BeEmpty())
	})
})
