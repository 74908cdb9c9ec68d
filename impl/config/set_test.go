package config_test

import (
	"context"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"strings"

	"github.com/gofrs/flock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

func (h home) trySet(key, value string) error {
	return config.Set(context.Background(), h.options(), key, value)
}

func (h home) set(key, value string) {
	GinkgoHelper()
	Expect(h.trySet(key, value)).To(Succeed())
}

var _ = Describe("Set", func() {
	var h home
	BeforeEach(func() { h = newHome() })

	DescribeTable("changes the key's lines alone", func(before, after string) {
		h.with("config.yaml", before).set("docker_volumes", `["/a:/b"]`)
		Expect(h.read("config.yaml")).To(Equal(strings.ReplaceAll(after, "NEW", `docker_volumes: ["/a:/b"]`)))
	},
		Entry("an empty file", "", "terminal:\n  NEW\n"),
		Entry("no section", "# mine\nmodel:   x", "# mine\nmodel:   x\nterminal:\n  NEW\n"),
		Entry("an empty section", "terminal:  # later\n\nz: 1\n", "terminal:  # later\n  NEW\n\nz: 1\n"),
		Entry("an empty map", "terminal: {}\nz: 1\n", "terminal:\n  NEW\nz: 1\n"),
		Entry("a new key", "terminal:\n    cwd: /x\n\n# Next\nz: 1\n", "terminal:\n    cwd: /x\n    NEW\n\n# Next\nz: 1\n"),
		Entry("a comment on the line", "terminal:\n  docker_volumes: []   # why\n\n  cwd: /x\n", "terminal:\n  NEW   # why\n\n  cwd: /x\n"),
		Entry("a block list", "terminal:\n  docker_volumes: # why\n  - /c:/d\n  # - /e:/f\n  - /g:/h\nz: 1\n", "terminal:\n  NEW # why\n  # - /e:/f\nz: 1\n"),
		Entry("the same name elsewhere", "z:\n  docker_volumes: 1\nterminal:\n  docker_volumes:\n", "z:\n  docker_volumes: 1\nterminal:\n  NEW\n"),
		Entry("an inherited key", "b: &b\n  docker_volumes: []\nterminal:\n  <<: *b\n", "b: &b\n  docker_volumes: []\nterminal:\n  <<: *b\n  NEW\n"),
		Entry("a flow mapping", "# mine\nterminal: {cwd: /x}\n", "# mine\nterminal: {cwd: /x, NEW}\n"),
		Entry("CRLF", "terminal:\r\n  cwd: /x\r\n", "terminal:\r\n  cwd: /x\r\n  NEW\r\n"),
		Entry("UTF-16, which Hermes cannot read", inUTF16("\uFEFFz: é\n", false), "z: é\nterminal:\n  NEW\n"),
	)

	DescribeTable("mirrors to .env", func(key, value, before, after string) {
		h.with(".env", before).set(key, value)
		Expect(h.read(".env")).To(Equal(after))
	},
		Entry(nil, "docker_orphan_reaper", "OFF", "# keys\nK='v'", "# keys\nK='v'\nTERMINAL_DOCKER_ORPHAN_REAPER=false\n"),
		Entry(nil, "timeout", "5", "export TERMINAL_TIMEOUT=1 # why\nK=v\nTERMINAL_TIMEOUT='2\n'\n", "export TERMINAL_TIMEOUT=5 # why\nK=v\n"),
		Entry(nil, "backend", "docker", "", "TERMINAL_ENV=docker\n"),
		Entry(nil, "sandbox_dir", "~/my boxes", "", "TERMINAL_SANDBOX_DIR='~/my boxes'\n"),
		Entry(nil, "docker_env", `{"N": 1, "S": "it's K=\\ #1"}`, "", `TERMINAL_DOCKER_ENV='{"N":"1","S":"it\u0027s K\u003d\u005c #1"}'`+"\n"),
		Entry(nil, "docker_env", `{"T": "${K}"}`, "K=secret\n", "K=secret\n"+`TERMINAL_DOCKER_ENV='{"T":"${K}"}'`+"\n"),
		Entry(nil, "cwd", ".", "TERMINAL_CWD=/stale\n", ""),
	)

	It("gives any text back from either file", func() {
		Expect(flag.Set("rapid.seed", "1")).To(Succeed())
		text := rapid.StringOfN(rapid.RuneFrom([]rune("aK=#'\"\\ \t\n:-{}[],$é😀\u2028\u0085\x7f\r")), 0, 12, -1).
			Filter(func(s string) bool { return !strings.Contains(s, "${") })
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			h, g := newHome(), NewWithT(t)
			env, dir := map[string]string{"A": text.Draw(t, "value")}, "/"+strings.NewReplacer("\n", "", "\r", "").Replace(text.Draw(t, "folder"))+"x"
			data, _ := json.Marshal(env)
			g.Expect(h.trySet("sandbox_dir", dir)).To(Succeed())
			g.Expect(h.trySet("docker_env", string(data))).To(Succeed())
			for range 2 {
				g.Expect(config.Load(h.options())).To(And(HaveField("Env", env), HaveField("SandboxDir", dir)))
				h.with("config.yaml", "")
			}
		})
	})

	It("makes .env private, and keeps the mode of config.yaml and a link to it", func() {
		h.with(".env", "K=v\n").with("dotfile", "z: 1\n")
		Expect(os.Chmod(h.path("dotfile"), 0o640)).To(Succeed())
		Expect(os.Symlink("dotfile", h.path("config.yaml"))).To(Succeed())
		h.set("timeout", "5")
		Expect(os.Stat(h.path(".env"))).To(HaveField("Mode()", fs.FileMode(0o600)))
		Expect(os.Stat(h.path("dotfile"))).To(HaveField("Mode()", fs.FileMode(0o640)))
		Expect(h.read("dotfile")).To(ContainSubstring("timeout: 5"))
	})

	It("makes a missing home, and repairs a bad value", func() {
		h = home(h.path("profiles/new"))
		h.set("timeout", "5")
		h.with("config.yaml", "terminal:\n  backend: local\n").set("backend", "docker")
		Expect(h.loadError()).To(Succeed())
	})

	DescribeTable("fails and changes nothing", func(yaml, key, value, cause string) {
		h.with("config.yaml", yaml).with(".env", "K=v\n")
		Expect(h.trySet(key, value)).To(MatchError(ContainSubstring(cause)))
		Expect([]string{h.read("config.yaml"), h.read(".env")}).To(HaveExactElements(yaml, "K=v\n"))
	},
		Entry("broken YAML", "model: [\n", "timeout", "5", "config.yaml"),
		Entry("a bad value", "z: 1\n", "container_persistent", "ture", `terminal.container_persistent: "ture"`),
		Entry("a second line", "z: 1\n", "sandbox_dir", "/a\rK=w", "line break"),
		Entry("an empty value", "z: 1\n", "timeout", " ", "unset"),
		Entry("a misspelt key", "z: 1\n", "terminal.timeuot", "5", "did you mean terminal.timeout?"),
		Entry("another section's key", "z: 1\n", "model.default", "x", "unknown key"),
		Entry("a shared value", "terminal:\n  timeout: &t 1\nz: *t\n", "timeout", "5", "anchor"),
		Entry("a legacy encoding", "z: é\n# caf\xe9\n", "timeout", "5", "config.yaml:2: the text is not UTF-8; save"),
		Entry("that in a flow mapping", "terminal: {cwd: /x}\n# caf\xe9\n", "timeout", "5", "config.yaml:2: the text is not UTF-8; save"),
		Entry("a file that would be too big", strings.Repeat("#", 1<<20-5), "timeout", "5", "1 MiB"),
	)

	It("loses no key when many writers set at once", func() {
		var writers errgroup.Group
		for name, s := range samples() {
			writers.Go(func() error { return h.trySet(name, s.text) })
		}
		Expect(writers.Wait()).To(Succeed())
		fromYAML := h.with("mirror", h.read(".env")).with(".env", "").load()
		fromMirror := h.with("config.yaml", "terminal: {cwd: /srv}").with(".env", h.read("mirror")).load()
		for _, s := range samples() {
			Expect([]config.Config{fromYAML, fromMirror}).To(HaveEach(HaveField(s.field, s.want)))
		}
	})

	It("stops waiting for the lock when its context ends", func() {
		held := flock.New(h.path(".config.lock"))
		Expect(held.Lock()).To(Succeed())
		DeferCleanup(held.Close)
		ctx, cancel := context.WithCancel(context.Background())
		done := make(chan error, 1)
		go func() { done <- config.Set(ctx, h.options(), "timeout", "5") }()
		Consistently(done).ShouldNot(Receive())
		cancel()
		Expect(<-done).To(MatchError(context.Canceled))
	})
})

var _ = Describe("Unset", func() {
	It("removes the key, its older name and its mirror, and nothing else", func(ctx SpecContext) {
		h := newHome().with("config.yaml", "terminal:\n  # mine\n  env_type: ssh\n  backend: local\nz: 1\n").with(".env", "TERMINAL_ENV=local\nK=v")
		Expect(config.Unset(ctx, h.options(), "terminal.backend")).To(Succeed())
		Expect(h.read("config.yaml")).To(Equal("terminal:\n  # mine\nz: 1\n"))
		Expect(h.read(".env")).To(Equal("K=v\n"))
	})

	It("makes no file for a key that is not set", func(ctx SpecContext) {
		h := newHome()
		Expect(config.Unset(ctx, h.options(), "timeout")).To(Succeed())
		Expect([]string{h.path("config.yaml"), h.path(".env")}).NotTo(ContainElement(BeAnExistingFile()))
	})
})
