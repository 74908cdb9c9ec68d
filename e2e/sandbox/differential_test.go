//go:build e2e

package sandbox_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

// written are scripts whose result does not depend on timing.
var written = []string{
	// Jobs and signals.
	`sleep 9 & kill %1; echo done`,
	`sleep 9 & sleep 9 & jobs; kill %+ %-; wait; echo $?`,
	`(exit 3) & wait $!; echo $?; (exit 4) & wait -n`,
	`echo "[$!]"; jobs; wait; echo $?`,
	`die(){ kill $$; }; x=$(die); echo on`,
	`trap 'echo term' TERM; kill $$; kill 0; kill -- -$$; echo on`,
	`kill -INT $$; echo on`,
	`kill -QUIT $$; echo on`,
	`trap 'echo bye' EXIT; kill -HUP $$`,
	`trap; grep -E '^Sig(Ign|Blk)' /proc/self/status; :`,
	`yes | head -1; echo "${PIPESTATUS[*]}"`,
	`set -m; sleep 0.01 & fg`,
	`coproc cat; echo hi >&"${COPROC[1]}"; read -r x <&"${COPROC[0]}"; echo "$x"`,
	// Output that is still on its way, and descriptors.
	`exec > >(tee /tmp/log) 2>&1; echo hello`,
	`exec 2> >(sleep 0.1; cat >&2); echo late >&2`,
	`(sleep 0.1; echo late) & echo early`,
	`setsid -f bash -c 'sleep 0.1; echo late'`,
	`echo a >/dev/stdout; echo b >/dev/stderr; exec >&- 2>&-; echo c`,
	`ls /proc/self/fd; for fd in 3 6 7 8 9; do : >&$fd; done; exec {new}>/dev/null; echo $new`,
	`exec 8>f 9>&8; echo kept >&9; cat f`,
	`read -r x; echo $?; cat; [ -t 0 ] || [ -t 1 ]`,
	`printf '\0\036\377'; printf '\036' >&2`,
	// Limits.
	`ulimit -f 0; echo ok`,
	`ulimit -n 4; echo ok`,
	`ulimit -n 10; (exit 3)`,
	`ulimit -a; umask`,
	`umask 777; echo ok`,
	// What the shell knows of itself.
	`echo "$0 $# $- $? $_ $SHLVL $BASH_SUBSHELL $LINENO $((BASHPID - $$)) [${FUNCNAME-}${BASH_SOURCE-}]"`,
	`set -o; shopt; alias; declare -F; hash; dirs; printf %q "$IFS"`,
	`echo "$BASH_EXECUTION_STRING"; caller; echo $?`,
	`env | grep -v ^HERMES_SANDBOX_COMMAND= | sort`,
	`compgen -v | grep -v -e ^HERMES_SANDBOX_COMMAND$ -e ^__hs_save$ -e ^PIPESTATUS$`,
	`x=é; echo ${#x}; LC_ALL=C.UTF-8; echo ${#x}`,
	// Errors, traps and ways to end.
	"true\nnope\n/etc/passwd\n/etc",
	"echo a\nif then\necho b",
	"echo 'open",
	"cat <<END\nnever closed",
	`echo a \`,
	"# only a comment",
	"echo $((1/0)); echo same\necho next",
	`echo ${missing?}; echo on`,
	`set -u; echo $missing; echo on`,
	"readonly r=1; r=2; echo same\necho next",
	"shopt -s failglob; echo *.none; echo same\necho next",
	`return 3; break; continue; local x; logout; echo on`,
	`set -e; false && :`,
	`set -e; ! true; f() { false; echo on; }; f; echo on`,
	`trap 'echo error $LINENO' ERR; false`,
	`trap 'echo debug' DEBUG; true`,
	`trap 'echo return' RETURN; set -T; true`,
	`trap 'echo "exit $? $# $PWD"' EXIT; set -- a; (exit 7)`,
	`trap 'exit 5' EXIT`,
	`exit 300`,
	`exec nope`,
	"shopt -s expand_aliases; alias say='echo said'\nsay so",
	"shopt -s extglob\necho /et+(c)",
	`set -x; echo a`,
	"set -v\necho a",
	"set -n\necho a",
	`set -o posix; . /none; echo on`,
	`eval() { :; }; exit() { :; }; pwd() { :; }; :() { echo no; }; true`,
	`PATH=; unset HOME PWD; rmdir() { echo f; }; rmdir`,
	`mkdir gone; cd gone; rmdir ../gone; echo $?`,
}

// generated returns a script of simple commands inside bash's compound ones.
func generated(random *rand.Rand, depth int) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	if depth == 0 || random.IntN(6) == 0 {
		return pick(`echo "$? $# $- $BASH_SUBSHELL $LINENO"`, `echo "$x" >&2`, `printf '\0\036'`, "true", "false", "nope", "x+=é",
			"export x", "unset x", "readonly x", "set -- a b", "shift", "cd /etc", "pwd", "exit 3", "return 4", "break", "cat",
			"set -e", "set -u", "set -a", "set -o pipefail", "set -o posix", "ulimit -f 0", "umask 077", "exec 2>&1", "exec 9>&1",
			"exec true", ": $((1/0))", `trap 'echo "exit $?"' EXIT`, `trap 'echo "error $?"' ERR`, "trap", "wait")
	}
	a, b := generated(random, depth-1), generated(random, depth-1)
	return fmt.Sprintf(pick("%s; %s", "%s\n%s", "%s\n%s", "%s && %s", "%s || %s", "( %s ); %s", "! { %s; }; %s", "y=$( %s ); %s",
		"{ %s; } 2>&1 | cat; %s", "if %s; then %s; fi", "for i in 1 2; do %s; done; %s", "f() { %s; }; f; %s",
		"{ %s; } & wait $!; %s"), a, b)
}

type outcome struct {
	Stdout, Stderr string
	Status         int
}

// intended removes the differences that the manual lists: a command is read by eval.
var intended = strings.NewReplacer("bash: eval: ", "bash: -c: ", "++ ", "+ ")

// differentialSpecs compares Exec with plain docker exec in the same container.
func differentialSpecs(w *world) {
	compare := func(ctx context.Context, scripts []string) {
		var differences []string
		box := open(ctx, w.manager("TERMINAL_CONTAINER_PERSISTENT=false"), sandbox.Task{ID: "t"})
		run := func(script string) outcome {
			var stdout, stderr strings.Builder
			result, err := box.Exec(ctx, sandbox.Command{Script: script, Stdout: &stdout, Stderr: &stderr, Timeout: time.Minute})
			Expect(err).NotTo(HaveOccurred(), script)
			return outcome{intended.Replace(stdout.String()), intended.Replace(stderr.String()), result.Status}
		}
		// State carries over on purpose, so it is put back after each script.
		reset := "cd /root; unset $(compgen -e); export OLDPWD\n" + run("export -p").Stdout
		for _, script := range scripts {
			var stdout, stderr strings.Builder
			plain := exec.CommandContext(ctx, "docker", "exec", "--workdir", "/root", box.ContainerID(), "bash", "-c", script)
			plain.Stdout, plain.Stderr = &stdout, &stderr
			Expect(plain.Run()).To(Or(Succeed(), BeAssignableToTypeOf(&exec.ExitError{})))
			want := outcome{stdout.String(), stderr.String(), plain.ProcessState.ExitCode()}
			if got := run(script); got != want {
				differences = append(differences, fmt.Sprintf("%q\n  docker exec: %#v\n  Exec:        %#v", script, want, got))
			}
			Expect(run(reset)).To(BeZero())
		}
		if len(differences) > 0 {
			Fail(strings.Join(differences, "\n"))
		}
	}

	It("gives the same for written scripts", func(ctx SpecContext) { compare(ctx, written) })

	It("gives the same for generated scripts", func(ctx SpecContext) {
		random := rand.New(rand.NewPCG(1, 0))
		scripts := make([]string, 60)
		for i := range scripts {
			scripts[i] = generated(random, 3)
		}
		compare(ctx, scripts)
	})
}
