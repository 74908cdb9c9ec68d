package spec

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// session is an agent's use of one task.
type session struct {
	protocol.Session
	a       *agent
	tool    string
	forward []string
	// cwd is the host folder attached to a plain session.
	cwd string
	// warnings are those of the latest open.
	warnings []string
	// located is set once the check has asked where its commands run.
	located bool
}

func (s *session) with(tool string) *session {
	s.tool = tool
	return s
}

func (s *session) requestOpen() error {
	var result protocol.OpenResult
	err := s.a.call(protocol.OpOpen, protocol.OpenParams{Session: s.Session, Tool: s.tool, Forward: s.forward, Cwd: s.cwd}, &result)
	s.warnings = result.Warnings
	return err
}

func (s *session) open() *session {
	Expect(s.requestOpen()).To(succeed("the sandbox opens"))
	return s
}

// tryOpen returns the implementation's refusal, if it makes one.
func (s *session) tryOpen() error { return refusalOnly(s.requestOpen()) }

func (s *session) requestClose(way string, force bool) error {
	return s.a.call(protocol.OpClose, protocol.CloseParams{Session: s.Session, Way: way, Force: force}, nil)
}

func (s *session) closeBy(way string) {
	Expect(s.requestClose(way, false)).To(succeed("the session closes"))
}

func (s *session) close() { s.closeBy(protocol.WayClose) }

func (s *session) forceClose() {
	Expect(s.requestClose(protocol.WayClose, true)).To(succeed("the forced close succeeds"))
}

// send guards every command: an agent with no container might run it on the host.
// The result is valid once the request is answered.
func (s *session) send(p protocol.ExecParams) (*pending, *protocol.ExecResult) {
	w := s.a.w
	exists := w.planted || slices.ContainsFunc(w.calls(0, Create), succeeded)
	if !exists || len(w.calls(s.a.since, Create, List, Inspect, Exec)) == 0 {
		violated("a sandbox in a container", "the open neither made nor looked for one, so commands would run elsewhere")
	}
	p.Session, p.Raw = s.Session, p.Raw && w.Raw
	result := new(protocol.ExecResult)
	return inBackground(func() error { return s.a.call(protocol.OpExec, p, result) }), result
}

// begin is send for a command that changes things. A harmless one first shows
// that the session's commands do reach a container.
func (s *session) begin(p protocol.ExecParams) (*pending, *protocol.ExecResult) {
	if !s.located {
		s.container()
	}
	return s.send(p)
}

func (s *session) exec(p protocol.ExecParams) protocol.ExecResult {
	request, result := s.begin(p)
	Expect(request.wait()).To(succeed("the command runs"))
	return *result
}

// run expects a command to succeed through the terminal tool, and returns its trimmed output.
func (s *session) run(command string) string { return s.output(protocol.ExecParams{Command: command}) }

// observe is run below the tool, which may mask or shorten what the suite has to see.
func (s *session) observe(command string) string {
	return s.output(protocol.ExecParams{Command: command, Raw: true})
}

func (s *session) output(p protocol.ExecParams) string {
	result, command := s.exec(p), p.Command
	if result.Status != 0 {
		violated(fmt.Sprintf("status 0 from %s", brief(command)),
			fmt.Sprintf("status %d and the output %s", result.Status, brief(string(result.Output))))
	}
	return strings.TrimSpace(string(result.Output))
}

// variable returns what commands see of a variable.
func (s *session) variable(name string) string {
	return s.observe(fmt.Sprintf(`printf '%%s' "${%s-%s}"`, name, unset))
}

const unset = "(unset)"

// container finds out which container the session's commands reach, and so
// also that the sandbox works.
func (s *session) container() *container {
	s.located = true
	locate := s.watchContainer
	if s.a.w.Shell {
		locate = s.askContainer
	}
	c := s.a.w.container(locate())
	c.user = s
	return c
}

// askContainer works where a shell is kept open and a command causes no call.
// The engine puts the id in the host name, and in the source of /etc/hostname.
func (s *session) askContainer() string {
	output := s.observe("cat /proc/self/mountinfo /proc/sys/kernel/hostname")
	for _, call := range s.a.w.calls(0, Exec) {
		if call.Container != "" && strings.Contains(output, short(call.Container)) {
			return call.Container
		}
	}
	violated("commands run in a container of this check", "the output "+brief(output))
	return ""
}

// watchContainer works on the fake, which runs nothing. A late exec of some
// earlier open can blur one look, so it looks again.
func (s *session) watchContainer() string {
	const looks = 4
	var targets []string
	var refusal error
	for range looks {
		from := s.a.w.now()
		request, _ := s.send(protocol.ExecParams{Command: "true", Raw: true})
		refusal = refusalOnly(request.wait())
		targets = nil
		for _, call := range s.a.w.calls(from, Exec) {
			if succeeded(call) && !slices.Contains(targets, call.Container) {
				targets = append(targets, call.Container)
			}
		}
		if len(targets) == 1 {
			return targets[0]
		}
	}
	got := fmt.Sprintf("it reached %d", len(targets))
	if refusal != nil {
		got += ": " + refusal.Error()
	}
	violated("a command reaches one running container", got)
	return ""
}

// A job is a sleep whose duration serves as its name.
type job string

func (j job) command() string { return "sleep " + string(j) }

// startJob leaves a job running in the background.
func (s *session) startJob(j job) {
	s.observe(j.command() + " >/dev/null 2>&1 &")
	s.a.w.eventually(s.processes).Should(includeJob(j))
}

// processes lists the container's command lines, with no tool but bash and tr.
func (s *session) processes() []string {
	output := s.observe(`for p in /proc/[0-9]*; do { tr '\0' ' ' <"$p/cmdline"; } 2>/dev/null; echo; done`)
	var commands []string
	for line := range strings.Lines(output) {
		commands = append(commands, strings.TrimSpace(line))
	}
	return commands
}
