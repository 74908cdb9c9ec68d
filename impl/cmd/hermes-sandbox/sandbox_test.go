package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

// cannedCLI knows one container, which exited in 2020, and logs its arguments.
const cannedCLI = `#!/bin/sh
echo "$*" >>"$0.log"
case $1 in
ps) printf 'c0ffee\texited\t""\n' ;;
container) printf '%s\n' '[{"Id": "c0ffee", "State": {"Status": "exited", "FinishedAt": "2020-01-01T00:00:00Z"},
	"Config": {"Image": "debian", "Labels": {"hermes-task-id": "a_b", "hermes-profile": "odd\u001b"}}}]' ;;
rm) echo c0ffee ;;
stop) ;;
*) echo "Cannot connect to the Docker daemon" >&2; exit 1 ;;
esac
`

var _ = Describe("the sandbox commands", func() {
	var cli string
	BeforeEach(func() {
		cli = filepath.Join(GinkgoT().TempDir(), "docker")
		Expect(os.WriteFile(cli, []byte(cannedCLI), 0o700)).To(Succeed())
		GinkgoT().Setenv("HERMES_DOCKER_BINARY", cli)
		GinkgoT().Setenv("HERMES_HOME", GinkgoT().TempDir())
		for _, key := range config.Keys() {
			GinkgoT().Setenv(key.Variable, "")
		}
	})
	run := func(line string) (string, error) {
		var stdout strings.Builder
		root := rootCommand()
		root.SetIn(strings.NewReader(""))
		root.SetOut(&stdout)
		root.SetErr(GinkgoWriter)
		root.SetArgs(strings.Fields(line))
		err := root.Execute()
		return stdout.String(), err
	}

	DescribeTable("print", func(line, pattern string, removes bool) {
		Expect(run(line)).To(MatchRegexp(pattern))
		log, _ := os.ReadFile(cli + ".log")
		Expect(strings.Contains(string(log), "\nrm ")).To(Equal(removes))
	},
		Entry(nil, "ls", `^TASK +PROFILE +STATE +AGE.*\na_b +odd\\x1b +exited +unknown +c0ffee +debian\n$`, false),
		Entry(nil, "ls --json --task a/b", `"task": "a_b"`, false),
		Entry(nil, "ls --json --task other", `^\[\]\n$`, false),
		Entry(nil, "reap", `Removed 1 container\.\n$`, true),
		Entry(nil, "reap --dry-run", `Would remove 1 container\.\n$`, false),
		Entry(nil, "reap --older-than 1000000h", `^Removed 0 containers\.\n$`, false),
		Entry(nil, "rm a/b", `^Removed 1 container of task "a/b"\.\n$`, true),
		Entry(nil, "__complete rm a", `^a_b\n`, false),
		Entry(nil, "version", `^hermes-sandbox \S+\n$`, false),
	)

	DescribeTable("refuse", func(line, message string) {
		Expect(run(line)).Error().To(MatchError(ContainSubstring(message)))
		Expect(cli + ".log").NotTo(BeAnExistingFile())
	},
		Entry(nil, "exec", "name a program"),
		Entry(nil, "exec --timeout -1s true", "cannot be negative"),
		Entry(nil, "exec --timeout 5 true", "missing unit"),
		Entry(nil, "shell", "needs a terminal"),
		Entry(nil, "rm a --task b", "name the task once"),
		Entry(nil, "reap --older-than -1h", "cannot be negative"),
		Entry(nil, "reap --task a", "use rm"),
	)

	It("fail with status 125, and run nothing on the host, without a daemon", func() {
		_, err := run("exec -- touch " + cli + ".ran")
		Expect(err).To(MatchError("status 125"))
		Expect(cli + ".ran").NotTo(BeAnExistingFile())
	})

	It("pass arguments to the program as they are", func() {
		argv := []string{"printf", "[%s]", "it's", "$(id) *", ""}
		Expect(exec.Command("sh", "-c", script(argv)).Output()).To(BeEquivalentTo("[it's][$(id) *][]"))
	})

	It("pass the first signal on, and give up at the second", func() {
		signals, first := make(chan os.Signal), make(chan os.Signal, 1)
		ctx, stop := untilSignal(context.Background(), signals, first)

		signals <- syscall.SIGINT
		Expect(<-first).To(Equal(syscall.SIGINT))
		Expect(ctx.Err()).To(Succeed())
		signals <- syscall.SIGTERM

		<-ctx.Done()
		Expect(stop()).To(MatchError(interruption{syscall.SIGTERM}))
	})
})
