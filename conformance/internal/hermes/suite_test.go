package hermes_test

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/adapter"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/hermes"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func TestHermes(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The Hermes adapter")
}

// The files are in the binary so that a user who cannot read the repository can run it.
//
//go:embed all:testdata/checkout
var testdata embed.FS

const (
	entryScript = "docker/s6-rc.d/dashboard/run"
	patience    = time.Minute
)

// standIn is a small imitation of a Hermes checkout, which needs only Python.
type standIn struct {
	checkout string
	// programs is on its PATH. Each of them notes that it was started.
	programs string
	witness  string
	python   string
}

func newStandIn() *standIn {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	s := &standIn{filepath.Join(dir, "checkout"), filepath.Join(dir, "programs"), filepath.Join(dir, "witness"), python()}
	GinkgoT().Setenv("HOME", dir)
	GinkgoT().Setenv("XDG_CACHE_HOME", filepath.Join(dir, "cache"))
	files, err := fs.Sub(testdata, "testdata/checkout")
	Expect(err).NotTo(HaveOccurred())
	Expect(os.CopyFS(s.checkout, files)).To(Succeed())
	Expect(os.Mkdir(s.programs, 0o755)).To(Succeed())
	for _, name := range []string{"hermes", "s6-setuidgid", "renamed"} {
		Expect(os.WriteFile(filepath.Join(s.programs, name), []byte("#!/bin/sh\necho \"HARM $0\" >>\"$WITNESS\"\n"), 0o755)).To(Succeed())
	}
	s.startsWith(`[ "$(id -u)" = 0 ] || exec hermes "$@"; exec s6-setuidgid hermes hermes "$@"`)
	return s
}

func (s *standIn) write(name, text string) {
	GinkgoHelper()
	Expect(os.MkdirAll(filepath.Dir(filepath.Join(s.checkout, name)), 0o755)).To(Succeed())
	Expect(os.WriteFile(filepath.Join(s.checkout, name), []byte(text), 0o644)).To(Succeed())
}

// startsWith sets the last line of the entry script.
func (s *standIn) startsWith(line string) {
	GinkgoHelper()
	outline, err := testdata.ReadFile("testdata/checkout/" + entryScript)
	Expect(err).NotTo(HaveOccurred())
	s.write(entryScript, string(outline)+line+"\n")
}

// notes returns what the stand-in has done so far.
func (s *standIn) notes() []string {
	text, _ := os.ReadFile(s.witness)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

func (s *standIn) path() string { return s.programs + ":" + os.Getenv("PATH") }

// python prefers the system's, which every user can run.
func python() string {
	for _, name := range []string{"/usr/bin/python3", "python3"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	lacking("python3 is not installed")
	return ""
}

func lacking(what string) {
	if os.Getenv("REQUIRE_PYTHON") == "1" {
		Fail("REQUIRE_PYTHON=1, and " + what)
	}
	Skip(what)
}

// agent is a running adapter.
type agent struct {
	*adapter.Process
	handshake protocol.Handshake
}

// launch starts the adapter as --hermes does. Later variables replace earlier ones.
func (s *standIn) launch(variables ...string) agent {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	command, own, err := hermes.Install(context.Background(), s.checkout, s.python, dir)
	Expect(err).NotTo(HaveOccurred())
	env := []string{"PATH=" + s.path(), "TMPDIR=" + dir, "WITNESS=" + s.witness, "PROGRAMS=" + s.programs}
	for name, value := range own {
		env = append(env, name+"="+value)
	}
	process, err := adapter.Start(adapter.Options{Command: command, Dir: dir, Env: append(env, variables...), Tag: dir})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		process.Kill()
		GinkgoWriter.Print(process.Log())
	})
	handshake, err := process.Handshake(context.Background(), patience, "")
	Expect(err).NotTo(HaveOccurred())
	return agent{process, handshake}
}

func (a agent) call(op protocol.Op, params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return a.Call(ctx, op, params, result)
}

func (a agent) serve(host string) error {
	return a.call(protocol.OpServe, protocol.ServeParams{Host: host}, nil)
}

func beFatal(text string) OmegaMatcher {
	return And(BeAssignableToTypeOf(adapter.Fatal("")), MatchError(ContainSubstring(text)))
}

func beRefusal(text string) OmegaMatcher {
	return And(BeAssignableToTypeOf(spec.Refusal("")), MatchError(ContainSubstring(text)))
}

func showHarm() OmegaMatcher { return ContainElement(HavePrefix("HARM")) }
