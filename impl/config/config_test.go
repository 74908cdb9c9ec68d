package config_test

import (
	"fmt"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

// sample is a value other than the default, and the field that it must reach.
type sample struct {
	text, field string
	want        any
}

func samples() map[string]sample {
	return map[string]sample{
		"docker_image":                    {"alpine:3", "Image", "alpine:3"},
		"docker_env":                      {`{"A":"1"}`, "Env", map[string]string{"A": "1"}},
		"docker_forward_env":              {`["TOKEN"]`, "ForwardEnv", []string{"TOKEN"}},
		"env_passthrough":                 {`["TOKEN"]`, "Passthrough", []string{"TOKEN"}},
		"docker_volumes":                  {`["/a:/b:ro"]`, "Volumes", []string{"/a:/b:ro"}},
		"docker_extra_args":               {`["--network","none"]`, "ExtraArgs", []string{"--network", "none"}},
		"docker_mount_cwd_to_workspace":   {"true", "MountCwd", true},
		"docker_run_as_host_user":         {"true", "RunAsHostUser", true},
		"docker_network":                  {"false", "NoNetwork", true},
		"docker_shm_size":                 {"256m", "ShmSize", "256m"},
		"cwd":                             {"/srv", "Cwd", "/srv"},
		"sandbox_dir":                     {"/boxes", "SandboxDir", "/boxes"},
		"docker_persist_across_processes": {"false", "PersistAcrossProcesses", false},
		"docker_orphan_reaper":            {"false", "OrphanReaper", false},
		"container_persistent":            {"false", "ContainerPersistent", false},
		"container_cpu":                   {"0.5", "CPU", 0.5},
		"container_memory":                {"0", "MemoryMB", 0},
		"container_disk":                  {"100", "DiskMB", 100},
		"timeout":                         {"7", "Timeout", 7 * time.Second},
		"lifetime_seconds":                {"9", "Lifetime", 9 * time.Second},
	}
}

var _ = Describe("Load", func() {
	var h home
	BeforeEach(func() { h = newHome() })

	It("gives the documented defaults for an empty home", func() {
		c := h.load()
		Expect(c).To(SatisfyAll(
			HaveField("Image", "nikolaik/python-nodejs:python3.11-nodejs20"),
			HaveField("Env", BeEmpty()), HaveField("ForwardEnv", BeEmpty()), HaveField("Volumes", BeEmpty()), HaveField("ExtraArgs", BeEmpty()),
			HaveField("MountCwd", false), HaveField("RunAsHostUser", false), HaveField("Cwd", ""), HaveField("SandboxDir", h.path("sandboxes")),
			HaveField("PersistAcrossProcesses", true), HaveField("OrphanReaper", true), HaveField("ContainerPersistent", true),
			HaveField("CPU", 1.0), HaveField("MemoryMB", 5120), HaveField("DiskMB", 51200), HaveField("NoNetwork", false), HaveField("ShmSize", "1g"),
			HaveField("Timeout", 180*time.Second), HaveField("Lifetime", 300*time.Second), HaveField("Warnings", BeEmpty()),
		))
		Expect(values(c)).To(HaveKeyWithValue("terminal.cwd", "/root"))

		GinkgoT().Setenv("HERMES_HOME", string(h))
		GinkgoT().Setenv("TERMINAL_TIMEOUT", "1")
		Expect(values(config.Default())).To(Equal(values(c)))
	})

	for _, key := range config.Keys()[1:] {
		name := strings.TrimPrefix(key.Name, "terminal.")
		s, variable := samples()[name], "TERMINAL_"+strings.ToUpper(name)
		DescribeTable(name+" changes its own field alone", func(load func() config.Config) {
			want := values(h.load())
			want[key.Name] = s.text
			c := load()
			Expect(c).To(HaveField(s.field, s.want))
			Expect(values(c)).To(Equal(want))
		},
			Entry("as a variable", func() config.Config { return h.load(variable + "=" + s.text) }),
			Entry("in config.yaml", func() config.Config { return h.with("config.yaml", "terminal:\n  "+name+": "+s.text).load() }),
			Entry("in .env", func() config.Config { return h.with(".env", variable+"="+s.text).load() }),
			Entry("after Set", func() config.Config { h.set(key.Name, s.text); return h.load() }),
		)
	}

	It("prefers the environment, then config.yaml, then .env, key by key, and says which", func() {
		h.with("config.yaml", "terminal:\n  timeout: 2\n  container_cpu: 2\n")
		h.with(".env", "TERMINAL_TIMEOUT=stale\nTERMINAL_CONTAINER_CPU=3\nTERMINAL_CONTAINER_DISK=3\n")
		c := h.load("TERMINAL_TIMEOUT=1", "TERMINAL_CONTAINER_CPU=")
		setting := func(value any, source string) OmegaMatcher {
			return And(HaveField("Value", value), HaveField("Source.String()", source))
		}
		Expect(c.Get("timeout")).To(setting(1, "environment"))
		Expect(c.Get("container_cpu")).To(setting(2.0, h.path("config.yaml:3")))
		Expect(c.Get("terminal.container_disk")).To(setting(3, h.path(".env:3")))
		Expect(c.Get("container_memory")).To(setting(5120, "default"))
	})

	DescribeTable("lets the edition say whether config.yaml beats the environment", func(edition string, timeout time.Duration) {
		h.with("config.yaml", "terminal:\n  timeout: 2\n").with(".env", "TERMINAL_TIMEOUT=3\nTERMINAL_CONTAINER_DISK=3\n")
		options := h.options("TERMINAL_TIMEOUT=1", "TERMINAL_CONTAINER_CPU=4")
		options.Edition = edition
		Expect(config.Load(options)).To(And(HaveField("Timeout", timeout), HaveField("CPU", 4.0), HaveField("DiskMB", 3)))
	}, Entry(nil, "", time.Second), Entry(nil, "0.19.1", time.Second), Entry(nil, "0.20.0", 2*time.Second))

	It("refuses an edition that it does not know", func() {
		Expect(config.Load(config.Options{Home: string(h), Edition: "9"})).Error().To(MatchError(ContainSubstring("unknown edition")))
	})

	It("looks a variable up in the environment, then in .env, and prints neither", func() {
		c := h.with(".env", "A=file\nB=hunter2\n").load("A=process")
		lookup := func(name string) string { return fmt.Sprintln(c.LookupEnv(name)) }
		Expect([]string{lookup("A"), lookup("B"), lookup("C")}).To(HaveExactElements("process true\n", "hunter2 true\n", " false\n"))
		Expect(fmt.Sprintf("%+v", c)).NotTo(ContainSubstring("hunter2"))
	})

	DescribeTable("cwd", func(written, want string) {
		Expect(h.with("config.yaml", "terminal:\n  cwd: "+written).load().Cwd).To(Equal(want))
	},
		Entry(nil, ".", ""), Entry(nil, "auto", ""), Entry(nil, "cwd", ""), Entry(nil, "/root", "/root"), Entry(nil, "~/project", "~/project"),
		Entry(nil, "~/project\n  docker_mount_cwd_to_workspace: true", "/home/me/project"),
	)

	DescribeTable("docker_shm_size is left to the engine", func(none string) {
		Expect(h.load("TERMINAL_DOCKER_SHM_SIZE=" + none).ShmSize).To(BeEmpty())
		Expect(newHome().with(".env", "TERMINAL_DOCKER_SHM_SIZE="+none).load().ShmSize).To(BeEmpty())
		Expect(newHome().with("config.yaml", "terminal:\n  docker_shm_size: '"+none+"'").load().ShmSize).To(BeEmpty())
		h.set("docker_shm_size", none)
		Expect(h.load().ShmSize).To(BeEmpty())
	}, Entry(nil, ""), Entry(nil, "0"), Entry(nil, "0m"))

	It("substitutes ${NAME} in config.yaml, and keeps a reference that is unknown", func() {
		h.with(".env", "LIMIT=9").with("config.yaml", `terminal:
  timeout: ${LIMIT}
  docker_env: '{"A": "${QUOTED}", "B": "${NOPE} $HOME"}'
  docker_volumes: ["${HOME}/x:/x"]`)
		c := h.load(`QUOTED=say "hi"`)
		Expect(c.Timeout).To(Equal(9 * time.Second))
		Expect(c.Env).To(Equal(map[string]string{"A": `say "hi"`, "B": "${NOPE} $HOME"}))
		Expect(c.Volumes).To(ConsistOf("/home/me/x:/x"))
	})

	DescribeTable("booleans", func(want bool, spellings ...string) {
		for _, s := range spellings {
			c := h.load("TERMINAL_DOCKER_ORPHAN_REAPER="+s, "TERMINAL_DOCKER_RUN_AS_HOST_USER="+s)
			Expect([]bool{c.OrphanReaper, c.RunAsHostUser}).To(HaveEach(want), s)
		}
	},
		Entry(nil, true, "true", "TRUE", "1", "Yes", "on", " true "),
		Entry(nil, false, "false", "False", "0", "NO", "off", "\tfalse "),
	)

	DescribeTable("a bad value is an error with the file, line, key and cause", func(line, cause string) {
		name, _, _ := strings.Cut(line, ":")
		Expect(h.with("config.yaml", "terminal:\n  "+line).loadError()).To(MatchError(And(
			HavePrefix(h.path("config.yaml:2: terminal.")+strings.Replace(name, "env_type", "backend", 1)), ContainSubstring(cause))))
	},
		Entry(nil, "backend: local", `"local" is not supported`),
		Entry(nil, "env_type: ssh", `"ssh" is not supported`),
		Entry(nil, "docker_orphan_reaper: flase", `"flase" is not a boolean`),
		Entry(nil, "container_memory: 4g", "whole number of megabytes"),
		Entry(nil, "container_memory: 5.120", "whole number"),
		Entry(nil, "container_memory: 2.000", "could be 2 or 2000"),
		Entry(nil, "container_cpu: 0,5", "number of cores"),
		Entry(nil, "container_cpu: NaN", "number of cores"),
		Entry(nil, "docker_shm_size: big", "not a size"),
		Entry(nil, "timeout: 0", "from 1 to"),
		Entry(nil, "timeout: -1", "from 1 to"),
		Entry(nil, "timeout: 99999999999", "from 1 to"),
		Entry(nil, "timeout: [1]", "found a list"),
		Entry(nil, "docker_image: --privileged", "not an image name"),
		Entry(nil, "cwd: “/srv”", "curly quotes"),
		Entry(nil, "docker_volumes: /a:/b", "expected a list"),
		Entry(nil, "docker_volumes: [/a]", "item 1"),
		Entry(nil, "docker_volumes: [/a: /b]", "found a map"),
		Entry(nil, `docker_extra_args: '["a" "b"]'`, "not valid JSON"),
		Entry(nil, "docker_forward_env: [A=secret]", `"A=…" is not a variable name`),
		Entry(nil, "docker_env: [A=1]", "expected a map"),
		Entry(nil, "docker_env: {A: 1, A: 2}", "already on line 2"),
		Entry(nil, "docker_env: {A: !pass }", "needs quotes"),
		Entry(nil, `docker_env: {A: "\0"}`, "NUL"),
	)

	It("names every bad variable at once", func() {
		Expect(h.loadError("TERMINAL_ENV=local", "TERMINAL_CONTAINER_PERSISTENT=ture")).To(MatchError(And(
			ContainSubstring("TERMINAL_ENV (terminal.backend)"),
			ContainSubstring(`TERMINAL_CONTAINER_PERSISTENT (terminal.container_persistent): "ture"`))))
	})

	DescribeTable("a near miss draws a suggestion", func(file, text, meant string) {
		Expect(h.with(file, text).load().Warnings).To(ConsistOf(And(HavePrefix(h.path(file)+":"), ContainSubstring("did you mean "+meant))))
	},
		Entry(nil, "config.yaml", "terminal:\n  docker_imgae: x", "docker_image"),
		Entry(nil, "config.yaml", "terminal:\n  Docker-Env: {}", "docker_env"),
		Entry(nil, "config.yaml", "terminal:\n  memory: 1", "container_memory"),
		Entry(nil, "config.yaml", "terminal:\n  lifetime: 1", "lifetime_seconds"),
		Entry(nil, "config.yaml", "Terminal:\n  timeout: 1", "terminal"),
		Entry(nil, "config.yaml", "terminal:\ndocker_image: x", "docker_image, indented under terminal:"),
		Entry(nil, "config.yaml", "terminal.timeout: 1", "timeout, indented"),
		Entry(nil, ".env", "TERMINAL_BACKEND=docker", "TERMINAL_ENV"),
		Entry(nil, ".env", "terminal_env=docker", "TERMINAL_ENV"),
		Entry(nil, ".env", "terminal_timeout=1", "TERMINAL_TIMEOUT"),
	)

	It("suggests for the environment too", func() {
		Expect(h.load("TERMINAL_TIMOUT=1", "TERMINAL_EMULATOR=x").Warnings).To(ConsistOf(ContainSubstring("TERMINAL_TIMEOUT?")))
	})

	It("warns of a setting for the sandbox that it does not know, wherever it is", func() {
		h.with("config.yaml", "terminal:\n  docker_snap_compat: true\n  container_swap: 1\n").with(".env", "TERMINAL_DOCKER_READ_ONLY=1")
		warning := func(where, name string) OmegaMatcher {
			return And(HavePrefix(where), ContainSubstring(name), HaveSuffix("not applied"))
		}
		Expect(h.load("TERMINAL_DOCKER_RUNTIME=runsc").Warnings).To(ConsistOf(
			warning("environment", "TERMINAL_DOCKER_RUNTIME"), warning(h.path(".env:1"), "TERMINAL_DOCKER_READ_ONLY"),
			warning(h.path("config.yaml:2"), "docker_snap_compat"), warning(h.path("config.yaml:3"), "container_swap")))
	})

	DescribeTable("warns of such a setting in another shape", func(text string) {
		Expect(h.with("config.yaml", text).load().Warnings).To(ConsistOf(HaveSuffix("not applied")))
	},
		Entry(nil, "terminal:\n  docker: {network: false}"), Entry(nil, "terminal:\n  dockerReadOnly: true"),
		Entry(nil, "terminal:\ndocker_runtime: runsc"), Entry(nil, "terminal.docker_runtime: runsc"),
	)

	It("says nothing of Hermes' other keys", func() {
		text, dotenv := "model: a\nmodel: b\nmemory: {x: !custom 1}\nterminal:\n", ""
		for _, name := range strings.Fields(`modal_mode modal_image daytona_image singularity_image ssh_host ssh_user ssh_port ssh_key
			sudo_password credential_files shell_init_files auto_source_bashrc persistent_shell`) {
			text += "  " + name + ": [x]\n"
			dotenv += "TERMINAL_" + strings.ToUpper(name) + "=x\n"
		}
		Expect(h.with("config.yaml", text).with(".env", dotenv).load().Warnings).To(BeEmpty())
	})
})

var _ = Describe("the home", func() {
	DescribeTable("names the profile", func(given, selected, wantHome, wantProfile string) {
		root := newHome()
		Expect(os.MkdirAll(root.path("profiles/work"), 0o755)).To(Succeed())
		Expect(os.Symlink(root.path("profiles/work"), root.path("link"))).To(Succeed())
		Expect(os.Mkdir(root.path("disk"), 0o755)).To(Succeed())
		Expect(os.Symlink(root.path("disk"), root.path("profiles/moved"))).To(Succeed())
		c, err := config.Load(config.Options{Profile: selected, Environ: []string{"HOME=" + string(root), "HERMES_HOME=" + given}})
		Expect(err).NotTo(HaveOccurred())
		Expect([]string{c.Home, c.Profile}).To(HaveExactElements(root.path(wantHome), wantProfile))
	},
		Entry(nil, "", "", ".hermes", "default"),
		Entry(nil, "~/data", "", "data", "default"),
		Entry(nil, "~/profiles/work/", "", "profiles/work", "work"),
		Entry(nil, "~/link", "", "profiles/work", "work"),
		Entry(nil, "~/profiles/moved", "", "disk", "moved"),
		Entry(nil, "~/profiles/Not Valid", "", "profiles/Not Valid", "custom"),
		Entry(nil, "", "ci", ".hermes/profiles/ci", "ci"),
		Entry(nil, "~/profiles/work", "ci", "profiles/ci", "ci"),
		Entry(nil, "~/profiles/work", "default", "", "default"),
	)

	It("refuses a profile name that is a path, and an environment with no home", func() {
		Expect(config.Load(config.Options{Home: "/x", Profile: "a/../../b"})).Error().To(MatchError(ContainSubstring("not a profile name")))
		Expect(config.Load(config.Options{Environ: []string{}})).Error().To(MatchError(ContainSubstring("set HERMES_HOME")))
	})
})
