package spec

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// timedOut is the status of a command that ran past its timeout.
const timedOut = 124

// patientSeconds is a time that a quick command outlasts only if it hangs.
func (w *World) patientSeconds() int { return int(w.scaled(backgroundWait).Seconds()) + 1 }

// send guards every command: an agent with no container might run it on the host.
// The result is valid once the request is answered.
func (s *Session) send(p protocol.ExecParams) (*pending, *protocol.ExecResult) {
	w := s.a.w
	// One that ignores profiles may have attached to a container of an earlier world.
	exists := w.planted || slices.ContainsFunc(w.callsSince(0, Create), succeeded)
	if !exists || len(w.callsSince(s.a.since, Create, List, Inspect, Exec)) == 0 {
		w.relying("", func() {
			violated("a sandbox in a container", "the open neither made nor looked for one, so commands would run elsewhere")
		})
	}
	p.Session, p.Raw = s.who, p.Raw && w.Raw
	result := new(protocol.ExecResult)
	return inBackground(func() error { return s.a.call(protocol.OpExec, p, result) }), result
}

// begin is send for a command that changes things. A harmless one first shows
// that the session's commands do reach a container.
func (s *Session) begin(p protocol.ExecParams) (*pending, *protocol.ExecResult) {
	if !s.located {
		s.a.w.Given("", func() { s.Sandbox() })
	}
	step("%s runs %.80q", s.a.name, p.Command)
	return s.send(p)
}

func (s *Session) exec(p protocol.ExecParams) protocol.ExecResult {
	request, result := s.begin(p)
	s.a.w.expectDone(request.wait(), "the command runs")
	return *result
}

// status returns that of a command, which goes through the terminal tool.
func (s *Session) status(command string) int {
	return s.exec(protocol.ExecParams{Command: command}).Status
}

// Run expects a command to succeed through the terminal tool, and returns its
// trimmed output. The check must have Shell among its [Needs].
func (s *Session) Run(command string) string { return s.output(protocol.ExecParams{Command: command}) }

// observe is Run below the tool, which may mask or shorten what the suite has to see.
func (s *Session) observe(command string) string {
	return s.output(protocol.ExecParams{Command: command, Raw: true})
}

func (s *Session) output(p protocol.ExecParams) string {
	result := s.exec(p)
	if result.Status != 0 {
		s.a.w.relying("", func() {
			violated("status 0 from "+brief(p.Command), fmt.Sprintf("status %d and the output %s", result.Status, brief(string(result.Output))))
		})
	}
	return strings.TrimSpace(string(result.Output))
}

// stillRuns is Run where the promise is that it works, against the odds.
func (s *Session) stillRuns(command string) (output string) {
	s.a.w.promised(func() { output = s.Run(command) })
	return output
}

// stillCarries is stillRuns below the tool, for exact bytes.
func (s *Session) stillCarries(p protocol.ExecParams) (output string) {
	p.Raw = true
	s.a.w.promised(func() { output = string(s.exec(p).Output) })
	return output
}

// overrun runs a command that cannot finish within its timeout, and expects the given jobs of it to end.
func (s *Session) overrun(command string, ending ...job) protocol.ExecResult {
	// Long enough for a busy machine to start the command.
	const seconds = 4
	return s.overrunBy(seconds, command, ending...)
}

func (s *Session) overrunBy(seconds int, command string, ending ...job) protocol.ExecResult {
	w := s.a.w
	request, result := s.begin(protocol.ExecParams{Command: command, TimeoutSeconds: seconds, Raw: strings.Contains(command, "&")})
	// An error may be the report of a failed kill, so the jobs are judged before it.
	refusal := w.refusalOnly(request.wait())
	if refusal == nil {
		w.relying("exec.timeout", func() { Expect(result.Status).To(equal("the status", timedOut)) })
	}
	for _, j := range ending {
		w.Eventually(s.processes).WithPolling(slowPoll).ShouldNot(includeJob(j))
	}
	w.expectDone(refusal, "the command runs")
	return *result
}

// expectRefused sends a command with p's other fields, and expects an error and no effect.
func (s *Session) expectRefused(p protocol.ExecParams) {
	p.Command = "echo ran >/workspace/refused"
	request, _ := s.begin(p)

	Expect(s.a.w.refusalOnly(request.wait())).To(beRefusal("the command is refused with a message"))
	Expect(s.observe("cat /workspace/refused 2>/dev/null || true")).To(Be("a refused command not to run", BeEmpty()))
}

const unset = "(unset)"

// variable returns what commands see of a variable.
func (s *Session) variable(name string) string {
	return once(s.a.w, "$"+name, func() string { return s.observe(fmt.Sprintf(`printf '%%s' "${%s-%s}"`, name, unset)) })
}

// exported is variable through the tool, and as a command's children see it.
func (s *Session) exported(name string) string {
	return s.Run(fmt.Sprintf(`bash -c 'echo "${%s-%s}"'`, name, unset))
}

// files returns the text of files, or why it cannot be read.
func (s *Session) files(paths string) string { return s.observe("cat " + paths + " 2>&1 || true") }

// exportKept sets KEPT=before for the session's later commands.
func (s *Session) exportKept() {
	s.Run("export KEPT=before")
	got := s.Run(`echo "$KEPT"`)
	s.a.w.relying("exec.state", func() { Expect(got).To(equal("KEPT to be", "before")) })
}

// enter makes a directory, and moves the session there.
func (s *Session) enter(dir string) {
	s.Run(fmt.Sprintf("mkdir '%[1]s' && cd '%[1]s'", dir))
	got := s.Run("pwd")
	s.a.w.relying("exec.state", func() { Expect(got).To(equal("the directory", dir)) })
}

// expectIn expects the session's next command to run in a directory.
func (s *Session) expectIn(dir string) {
	Expect(s.stillRuns("pwd")).To(equal("the directory", dir))
}

// startingDirectory returns where commands start. On the fake that is the directory
// of the last exec or else of the container, if either has one.
func (s *Session) startingDirectory() string {
	dir := s.Sandbox().WorkingDir
	if s.a.w.Shell {
		return once(s.a.w, "pwd", func() string { return s.Run("pwd") })
	}
	for _, call := range s.a.w.callsSince(s.a.since, Exec) {
		if call.WorkingDir != "" && call.WorkingDir != "/" {
			dir = call.WorkingDir
		}
	}
	if dir == "" {
		return s.a.setting(keyCwd)
	}
	return dir
}

// A job is a sleep whose duration serves as its name.
type job string

func (j job) command() string { return "sleep " + string(j) }

// includeJob shows only the jobs of a list of processes, since a wrapper's command line can fill a page.
func includeJob(j job) OmegaMatcher {
	jobs := func(processes []string) []string {
		return slices.DeleteFunc(slices.Clone(processes), func(p string) bool { return !strings.HasPrefix(p, "sleep ") })
	}
	return WithTransform(jobs, Be(fmt.Sprintf("%q among the processes", j.command()), ContainElement(j.command())))
}

// startJob leaves a job running in the background.
func (s *Session) startJob(j job) {
	s.a.w.relying("exec.background", func() {
		s.observe(j.command() + " >/dev/null 2>&1 &")
		s.a.w.Eventually(s.processes).Should(includeJob(j))
	})
}

// processes lists the container's command lines, with no tool but bash and tr.
func (s *Session) processes() []string {
	output := s.observe(`for p in /proc/[0-9]*; do { tr '\0' ' ' <"$p/cmdline"; } 2>/dev/null; echo; done`)
	var commands []string
	for line := range strings.Lines(output) {
		commands = append(commands, strings.TrimSpace(line))
	}
	return commands
}
