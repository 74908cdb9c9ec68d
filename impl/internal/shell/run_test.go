package shell_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing/iotest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/internal/shell"
)

var _ = Describe("a command", func() {
	var l *local
	BeforeEach(func() { l = newLocal() })

	DescribeTable("returns its output and status, and leaves the pool usable",
		func(script, output string, status int) {
			got, gotStatus := l.run(script, nil)
			Expect(got).To(Equal(output))
			Expect(gotStatus).To(Equal(status))
			Expect(l.output("echo next")).To(Equal("next\n"))
		},
		Entry("empty", "", "", 0),
		Entry("both streams, in order", "echo a; echo b >&2; printf c", "a\nb\nc", 0),
		Entry("exit", "echo a; exit 3", "a\n", 3),
		Entry("exec", "exec printf a", "a", 0),
		Entry("an unknown program", "true\nnope", "bash: line 2: nope: command not found\n", 127),
		Entry("a read, with no input", "cat; read x", "", 1),
		Entry("binary output", `printf '\0\377\036'`, "\x00\xff\x1e", 0),
		Entry("something like a frame", `printf '\036%s0 0 /\0after' AAAAAAAAAAAAAAAAAAAAAAAAAA`, "\x1eAAAAAAAAAAAAAAAAAAAAAAAAAA0 0 /\x00after", 0),
		Entry("control bytes and UTF-8 in the script", "printf %s '\x01\x7fé'; x=é; echo ${#x}", "\x01\x7fé1\n", 0),
		Entry("closed outputs", "exec >&- 2>&-; false", "", 1),
		Entry("an exit trap", "trap 'echo bye' EXIT; echo hi", "hi\nbye\n", 0),
		Entry("an error trap", "trap 'echo error' ERR; false", "error\n", 1),
		Entry("strict mode", "set -euC; false; echo not reached", "", 1),
		Entry("functions that hide builtins", "printf() { echo no; }; exit() { :; }; (( 0 ))", "", 1),
		Entry("a signal to its own group", "kill -KILL 0", "", 137),
		Entry("a signal to itself, from a subshell", "die() { kill $$; }; x=$(die); echo on", "", 143),
		Entry("a signal to the kept shell", "kill -KILL $PPID", "", 137),
		Entry("a signal to a job", "sleep 300 & kill %1; wait %1 2>/dev/null; echo done", "done\n", 0),
		Entry("output through a slower process", "exec > >(sleep 0.1; cat) 2>&1; echo hello", "hello\n", 0),
		Entry("no room for a file", "ulimit -f 0; echo ok", "ok\n", 0),
		Entry("all functions removed", "unset -f $(compgen -A function); (exit 3)", "", 3),
		Entry("all variables exported", "echo once; export $(compgen -v)", "once\n", 0),
	)

	It("reuses its shell", func() {
		for range 40 {
			l.output("true")
		}
		// Here any orphan on the host retires a shell, so a busy host costs a few.
		Expect(l.starts.Load()).To(BeNumerically("<", 30))
	})

	It("keeps stderr apart when asked to", func(ctx SpecContext) {
		for range 2 {
			var stdout, stderr bytes.Buffer
			Expect(l.Run(ctx, shell.Command{Script: "echo a; echo b >&2", Stdout: &stdout, Stderr: &stderr})).To(BeZero())
			Expect([]string{stdout.String(), stderr.String()}).To(Equal([]string{"a\n", "b\n"}))
			Expect(l.output("echo c >&2")).To(Equal("c\n"))
		}
	})

	DescribeTable("gets its input whole",
		func(size int, wrap func(io.Reader) io.Reader) {
			input := bytes.Repeat([]byte("\x001\\n'%s\xff\x01\x7f\n\\c"), size)
			out, _ := l.run("cat", wrap(bytes.NewReader(input)))
			Expect(bytes.Equal([]byte(out), input)).To(BeTrue(), "got %d of %d bytes", len(out), len(input))
		},
		Entry("when it is small", 3, func(r io.Reader) io.Reader { return r }),
		Entry("when it is large", 100_000, func(r io.Reader) io.Reader { return r }),
		Entry("when it is a stream", 3, iotest.OneByteReader),
	)

	It("does not take unread input for commands", func() {
		l.run("true", iotest.HalfReader(strings.NewReader("any merged\n8\ntouch no")))
		Expect(l.output("ls")).To(BeEmpty())
	})

	It("does not end input that failed as if it were whole", func(ctx SpecContext) {
		broken := errors.New("broken")
		_, err := l.Run(ctx, shell.Command{Script: "cat && touch whole", Stdin: iotest.ErrReader(broken)})
		Expect(err).To(MatchError(broken))
		Expect(l.output("ls")).To(BeEmpty())
	})

	It("may be a megabyte long", func() {
		Expect(l.output("x=" + strings.Repeat("é", 1<<19) + "; echo ${#x}")).To(Equal("524288\n"))
	})

	It("is refused with a NUL byte", func(ctx SpecContext) {
		Expect(l.Run(ctx, shell.Command{Script: "echo \x00"})).Error().To(MatchError(ContainSubstring("NUL")))
	})

	It("runs beside others, with its own output", func() {
		const n = 12
		var running sync.WaitGroup
		for i := range n {
			running.Go(func() {
				defer GinkgoRecover()
				script := fmt.Sprintf(`: >%d; until set -- *; (($# == %d)); do sleep 0.05; done; echo %[1]d`, i, n)
				Expect(l.output(script)).To(Equal(fmt.Sprintln(i)))
			})
		}
		running.Wait()
	})

	Describe("state", func() {
		It("carries the directory, exports and unsets over", func() {
			l.output(`mkdir 'a b'; cd 'a b'; export A=$'x\n"$y' BIG=$(printf %9000s); B=1; unset FROM_IMAGE`)
			Expect(l.output(`echo "${PWD##*/}|$A|${#BIG}|$B|$FROM_IMAGE"; cd -`)).To(Equal("a b|x\n\"$y|9000||\n" + l.home + "\n"))
			Expect(*l.moved.Load()).To(Equal(l.home))
		})

		DescribeTable("carries over whatever else the command did", func(script string) {
			l.run("mkdir d; cd d; export A=1; "+script, nil)
			Expect(l.output("echo $A ${PWD#$HOME}")).To(Equal("1 /d\n"))
		},
			Entry("a limit on files", "ulimit -f 0 -n 16"),
			Entry("traps", "trap : EXIT ERR DEBUG RETURN USR1 CHLD"),
			Entry("options", "set -aeufCkx -o posix -o pipefail"),
			Entry("a last test that fails in strict mode", "set -e; [[ -e none ]] && echo found"),
			Entry("closed and reused descriptors", "exec <&- >&- 2>&- 8>/dev/null 9>/dev/null"),
			Entry("a false PWD", "PWD=/"),
			Entry("more than a pipe holds", "export B=$(printf %100000s)"),
			Entry("a job that writes meanwhile", "for ((i = 0; i < 20000; i++)); do echo $i; done &"),
		)

		It("is kept apart from a job that writes wherever bash flushes its output", func() {
			l.interject = true
			Expect(l.output(`export A=$'@n\n@a\n@'`)).To(BeEmpty())
			l.output(`[[ $A == $'@n\n@a\n@' ]]`)
		})

		It("carries exports over as an environment would", func() {
			l.output(`declare -rx R=1; declare -ix I=1; declare -ax L=(1); export IFS=x; f() { echo f; }; g() { :; }; export -f f`)
			Expect(l.output(`R+=2 I+=2; printenv R I L; printf '%q\n' "$IFS"; f; bash -c f; declare -F`)).
				To(Equal("12\n12\n$' \\t\\n'\nf\nf\ndeclare -fx f\n"))
		})

		It("carries no option, trap, limit or mask over", func() {
			const report = "set -o; shopt; trap; ulimit -a; umask; alias"
			before := l.output(report)
			l.output("set -u; shopt -s nullglob; trap '' INT; ulimit -n 64; umask 0; alias a=b; export SHELLOPTS BASHOPTS")
			Expect(l.output(report)).To(Equal(before))
		})

		It("makes a home that is missing, and says if it cannot", func() {
			l.output(`rmdir "$HOME"`)
			Expect(l.output("pwd")).To(Equal(l.home + "\n"))
			l.output(`rmdir "$HOME"; : >"$HOME"`)
			Expect(l.output("pwd")).To(And(ContainSubstring(l.home), HaveSuffix("\n/\n")))
		})

		It("is not saved by a command that exits", func() {
			l.output("export A=1")
			l.output("cd /; export A=2; exit")
			Expect(l.output("echo $A $PWD")).To(Equal("1 " + l.home + "\n"))
		})

		It("falls back to home when the directory has gone", func() {
			l.output("mkdir d; cd d; rmdir ../d")
			Expect(l.output("pwd")).To(Equal(l.home + "\n"))
		})

		It("takes a given variable again only when its value changes", func() {
			l.Export(map[string]string{"A": "it's\n1"})
			Expect(l.output(`printenv A; A=mine`)).To(Equal("it's\n1\n"))
			l.Export(map[string]string{"A": "it's\n1"})
			Expect(l.output("echo $A")).To(Equal("mine\n"))
			l.Export(map[string]string{"A": "2"})
			Expect(l.output("echo $A")).To(Equal("2\n"))
		})

		It("is not undone by a slower command that changed nothing", func() {
			l.output("mkdir d")
			slow := make(chan error)
			go func() {
				_, err := l.Run(context.Background(), shell.Command{Script: ": >began; until [[ -e go ]]; do sleep 0.02; done"})
				slow <- err
			}()
			began := filepath.Join(l.home, "began")
			Eventually(began).Should(BeAnExistingFile())
			l.output("cd d; export A=1")
			Expect(os.WriteFile(filepath.Join(l.home, "go"), nil, 0o600)).To(Succeed())
			Expect(<-slow).To(Succeed())
			Expect(l.output("echo $A ${PWD##*/}")).To(Equal("1 d\n"))
		})
	})
})
