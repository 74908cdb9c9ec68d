package shell_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("start-up files", func() {
	var l *local
	BeforeEach(func() { l = newLocal() })
	write := func(name, text string) {
		Expect(os.WriteFile(filepath.Join(l.home, name), []byte(text), 0o600)).To(Succeed())
	}

	DescribeTable("the image's PATH and the profile's are joined", func(profile, want string) {
		l.env = []string{"PATH=/venv:/usr/bin:/bin"}
		write(".profile", "PATH="+profile)
		Expect(l.output("printenv PATH")).To(Equal(want + "\n"))
	},
		Entry("set anew", "/usr/local/bin:/usr/bin:/games", "/venv:/usr/bin:/bin:/usr/local/bin:/games"),
		Entry("added to", "'/a b:/*:/venv:/usr/bin:/bin:/z'", "/a b:/*:/venv:/usr/bin:/bin:/z"),
		Entry("emptied", "", "/venv:/usr/bin:/bin"),
	)

	It("reads the first profile that exists, once", func() {
		write(".bash_login", "echo login >>~/log")
		write(".profile", "echo profile >>~/log")
		var running sync.WaitGroup
		for range 3 {
			running.Go(func() {
				defer GinkgoRecover()
				Expect(l.output("cat log")).To(Equal("login\n"))
			})
		}
		running.Wait()
	})

	It("lets given variables win over the profile, which sees them", func() {
		write(".profile", "export B=from-$A A=profile")
		l.Export(map[string]string{"A": "given"})
		Expect(l.output("echo $A $B")).To(Equal("given from-given\n"))
	})

	DescribeTable("a profile gives its variables and nothing else", func(rest string) {
		write(".profile", "export A=1\n"+rest)
		out, status := l.run(`false; echo "$A $- $PWD ${OLDPWD-}$unset"; cat; env | grep __hs_`, strings.NewReader("input"))
		Expect(out).To(Equal("1 hBc " + l.home + " \ninput"))
		Expect(status).To(Equal(1))
		Expect(l.log.Contents()).To(BeEmpty())
	},
		Entry("it prints", "echo welcome; echo oh >&2"),
		Entry("it reads", "read -r answer; cat"),
		Entry("it moves", "cd /"),
		Entry("it sets options", "set -aeuxv; IFS=/; false"),
		Entry("it exits", "exit 3"),
		Entry("it becomes another shell", "exec sh"),
		Entry("it has a syntax error", "if then"),
		Entry("it sets traps", "trap 'echo bye' EXIT DEBUG"),
		Entry("it hides builtins", "cd() { :; }; printf() { :; }; export() { :; }; set() { :; }"),
	)

	DescribeTable("commands go without a profile, with a warning", func(profile string) {
		write(".profile", profile)
		Expect(l.output("echo $FROM_IMAGE")).To(Equal("1\n"))
		Expect(string(l.log.Contents())).To(ContainSubstring("commands go without the profile"))
	},
		Entry("that kills its shell", "kill -KILL $$"),
		Entry("that never ends", "sleep 300"),
	)

	It("gives each command the functions and options of BASH_ENV, and its variables once", func() {
		l.env = []string{"BASH_ENV=$HOME/env"}
		write("env", "echo noise; read -r x; cd /; f() { echo f; }; set -eu; export A=${A-}a; false && :")
		for range 2 {
			out, _ := l.run(`f; echo "$A $PWD"; cat; false; echo not reached`, strings.NewReader("input"))
			Expect(out).To(Equal("f\na " + l.home + "\ninput"))
		}
	})

	It("reads no .bashrc where bash takes itself for a remote shell", func() {
		l.env = []string{"SSH_CLIENT=1"}
		write(".bashrc", "exit")
		Expect(l.output("echo alive")).To(Equal("alive\n"))
	})

	It("goes without a BASH_ENV that exits, with a warning", func() {
		l.env = []string{"BASH_ENV=$HOME/env"}
		write("env", "exit")
		Expect(l.output("echo alive")).To(Equal("alive\n"))
		Expect(string(l.log.Contents())).To(ContainSubstring("commands go without BASH_ENV"))
	})

	DescribeTable("the image's environment reaches commands and does not upset the shell", func(entry string) {
		l.env = []string{entry}
		l.output("export A=1")
		Expect(l.output("echo $A; env")).To(And(HavePrefix("1\n"), ContainSubstring("\n"+strings.SplitAfter(entry, "=")[0])))
	},
		Entry(nil, "POSIXLY_CORRECT=1"), Entry(nil, "TMOUT=0.001"), Entry(nil, "IFS=0123456789"), Entry(nil, "FUNCNEST=1"),
		Entry(nil, "SHELLOPTS=errexit:nounset:xtrace"), Entry(nil, "dotted.name=1"), Entry(nil, "status=1"), Entry(nil, "REPLY=1"),
		Entry(nil, "BASH_FUNC_wait%%=() { :; }"), Entry(nil, "BASH_ENV=/missing"),
	)
})
