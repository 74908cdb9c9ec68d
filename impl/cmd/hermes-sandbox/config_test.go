package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

var _ = Describe("config", func() {
	var home string
	var stderr strings.Builder
	BeforeEach(func() {
		home = GinkgoT().TempDir()
		GinkgoT().Setenv("HERMES_HOME", home)
		for _, key := range config.Keys() {
			GinkgoT().Setenv(key.Variable, "")
		}
	})
	run := func(args ...string) (string, error) {
		var stdout strings.Builder
		stderr.Reset()
		root := rootCommand()
		root.SetOut(&stdout)
		root.SetErr(&stderr)
		root.SetArgs(append([]string{"config"}, args...))
		err := root.Execute()
		return stdout.String(), err
	}

	It("sets, gets, shows and unsets a key", func() {
		Expect(run("set", "terminal.docker_env", `{"A": 1}`)).To(HavePrefix("Set terminal.docker_env"))
		Expect(run("get", "docker_env")).To(Equal(`{"A":"1"}` + "\n"))
		Expect(run("show")).To(And(MatchRegexp(`terminal.docker_env +config.yaml:2 +\{"A":"1"\}`), MatchRegexp(`terminal.timeout +default +180`)))
		Expect(run("unset", "docker_env")).To(HavePrefix("Unset terminal.docker_env"))
		Expect(run("get", "docker_env")).To(Equal("{}\n"))
	})

	It("keeps to the selected profile", func() {
		Expect(run("set", "timeout", "5", "--profile", "work")).Error().To(Succeed())
		Expect(run("get", "timeout")).To(Equal("180\n"))
		text, err := run("show", "--json", "--profile", "work")
		Expect(err).NotTo(HaveOccurred())
		var shown struct {
			Profile  string
			Settings []config.Setting
		}
		Expect(json.Unmarshal([]byte(text), &shown)).To(Succeed())
		Expect(shown.Profile).To(Equal("work"))
		Expect(shown.Settings).To(ContainElement(And(HaveField("Value", 5.0), HaveField("Source.File", HaveSuffix("profiles/work/config.yaml")))))
	})

	It("warns when the environment hides what was set", func() {
		GinkgoT().Setenv("TERMINAL_TIMEOUT", "9")
		Expect(run("set", "timeout", "5")).Error().To(Succeed())
		Expect(stderr.String()).To(ContainSubstring("TERMINAL_TIMEOUT is set in the environment"))
	})

	It("warns of a docker_ setting that it cannot apply", func() {
		GinkgoT().Setenv("TERMINAL_DOCKER_RUNTIME", "runsc")
		Expect(run("get", "timeout")).To(Equal("180\n"))
		Expect(stderr.String()).To(MatchRegexp(`^warning: .*TERMINAL_DOCKER_RUNTIME.*not applied\n$`))
	})

	It("sets a key beside a bad one, and names the bad one", func() {
		Expect(os.WriteFile(filepath.Join(home, "config.yaml"), []byte("terminal:\n  backend: local\n"), 0o600)).To(Succeed())
		Expect(run("set", "timeout", "5")).Error().To(Succeed())
		Expect(stderr.String()).To(ContainSubstring(`"local"`))
	})

	It("refuses an unknown key or subcommand", func() {
		Expect(run("get", "timout")).Error().To(MatchError(ContainSubstring("did you mean terminal.timeout?")))
		Expect(run("sett")).Error().To(MatchError(ContainSubstring("unknown command")))
	})
})
