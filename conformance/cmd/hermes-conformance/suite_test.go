package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/hermes-conformance/hermes-conformance/conformance"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// The test binary also plays the command and adapters, chosen by its first argument.
const (
	asCommand = "as-command"
	asAdapter = "as-adapter"
)

func TestMain(m *testing.M) {
	conformance.Main()
	switch append(os.Args, "")[1] {
	case asCommand:
		os.Args = append([]string{"hermes-conformance"}, os.Args[2:]...)
		main()
	case referenceCommandName:
		main()
	case asAdapter:
		playAdapter(os.Args[2], os.Args[3:])
	default:
		m.Run()
	}
}

func TestCommand(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(3 * time.Minute)
	RunSpecs(t, "hermes-conformance")
}

func self() string {
	path, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	return path
}

// begin starts the command, with a temporary folder that it must leave empty.
func begin(args ...string) *gexec.Session {
	GinkgoHelper()
	temp := GinkgoT().TempDir()
	cmd := exec.Command(self(), append([]string{asCommand}, args...)...)
	cmd.Env = append(os.Environ(), "TMPDIR="+temp, "GITHUB_ACTIONS=")
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		session.Interrupt().Wait()
		Expect(os.ReadDir(temp)).To(BeEmpty())
	})
	return session
}

// finish expects a status, and returns all that the command printed.
func finish(status int, args ...string) string {
	GinkgoHelper()
	session := begin(args...).Wait()
	Expect(session).To(gexec.Exit(status))
	return string(session.Out.Contents()) + string(session.Err.Contents())
}

// judge runs checks, expects a status, and returns the report.
func judge(status int, args ...string) (*report.Report, string) {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "report.json")
	finish(status, append([]string{"run", "--json", path}, args...)...)
	r, err := report.Read(path)
	Expect(err).NotTo(HaveOccurred())
	return r, path
}

func outcomes(r *report.Report) map[string]report.Outcome {
	all := map[string]report.Outcome{}
	for _, c := range r.Checks {
		all[c.ID] = c.Outcome
	}
	return all
}

// with appends an adapter of playAdapter to the flags.
func with(flags []string, kind string, args ...string) []string {
	return append(append(flags[:len(flags):len(flags)], "--", self(), asAdapter, kind), args...)
}

func only(globs ...string) []string {
	var flags []string
	for _, glob := range globs {
		flags = append(flags, "--only", glob)
	}
	return flags
}
