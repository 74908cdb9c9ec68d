package spec

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// Session is an agent's use of a sandbox, for a task of its own, a plain session or a subagent.
type Session struct {
	a       *Agent
	who     protocol.Session
	tool    string
	forward []string
	// cwd is the host folder attached to a plain session.
	cwd string
	// image is what a task of its own registers, and credentials what a skill does.
	image       string
	credentials []string
	// warnings are those of the latest open.
	warnings []string
	// located is set once the check has asked where its commands run.
	located bool
}

func tools() []string { return []string{protocol.ToolTerminal, protocol.ToolFile, protocol.ToolCode} }

func (s *Session) with(tool string) *Session {
	s.tool = tool
	return s
}

func (s *Session) attaching(folder string) *Session {
	s.cwd = folder
	return s
}

func (s *Session) requestOpen() error {
	var result protocol.OpenResult
	err := s.a.call(protocol.OpOpen, protocol.OpenParams{
		Session: s.who, Tool: s.tool, Forward: s.forward, Cwd: s.cwd, Image: s.image, Credentials: s.credentials,
	}, &result)
	s.warnings = result.Warnings
	return err
}

func (s *Session) open() *Session {
	s.warnings = exclusive(s.a.w, "open", s.describe(), func() []string {
		s.a.w.expectDone(s.tryOpen(), "the sandbox opens")
		return s.warnings
	})
	return s
}

// describe tells apart sessions that ask for different things.
func (s *Session) describe() string {
	asked := *s
	asked.who, asked.warnings, asked.located = protocol.Session{}, nil, false
	return fmt.Sprint(textOf(s.who), asked)
}

// tryOpen returns the implementation's refusal, if it makes one.
func (s *Session) tryOpen() error {
	step("%s opens %s", s.a.name, textOf(s.who.Task))
	return s.a.w.refusalOnly(s.requestOpen())
}

// warningsBeyond returns the warnings of the latest open, less those that any open draws.
func (s *Session) warningsBeyond(usual []string) []string {
	return slices.DeleteFunc(slices.Clone(s.warnings), func(warning string) bool { return slices.Contains(usual, warning) })
}

func (s *Session) requestClose(way string, force bool) error {
	return s.a.call(protocol.OpClose, protocol.CloseParams{Session: s.who, Way: way, Force: force}, nil)
}

func (s *Session) closeBy(way string) {
	step("%s closes %s by %s", s.a.name, textOf(s.who.Task), way)
	s.a.w.expectDone(s.requestClose(way, false), "the session closes")
}

// Close ends the session, and leaves the rest to the implementation's default.
func (s *Session) Close() { s.closeBy(protocol.WayClose) }

func (s *Session) forceClose() {
	step("%s closes %s by force", s.a.name, textOf(s.who.Task))
	s.a.w.expectDone(s.requestClose(protocol.WayClose, true), "the forced close succeeds")
}

// Sandbox finds out which container the session's commands reach, and so also that it works.
func (s *Session) Sandbox() (c *Sandbox) {
	s.located = true
	locate := s.watchContainer
	if s.a.w.Shell {
		locate = s.askContainer
	}
	s.a.w.relying("", func() { c = s.a.w.sandbox(once(s.a.w, "the container of "+s.describe(), locate)) })
	c.user = s
	return c
}

// askContainer works where a shell is kept open and a command causes no call.
// The engine puts the id in the host name, and in the source of /etc/hostname.
func (s *Session) askContainer() string {
	output := s.observe("cat /proc/self/mountinfo /proc/sys/kernel/hostname")
	for _, call := range s.a.w.callsSince(0, Exec) {
		if call.Container != "" && strings.Contains(output, short(call.Container)) {
			return call.Container
		}
	}
	violated("commands run in a container of this check", "the output "+brief(output))
	return ""
}

// watchContainer works on the fake, which runs nothing. A late exec of some
// earlier open can blur one look, so it looks again.
func (s *Session) watchContainer() string {
	const looks = 4
	w := s.a.w
	var targets []string
	var refusal error
	for range looks {
		from := w.now()
		request, _ := s.send(protocol.ExecParams{Command: "true", Raw: true})
		refusal = w.refusalOnly(request.wait())
		targets = nil
		for _, call := range w.callsSince(from, Exec) {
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

// outliving lets the session's agent exit, and returns its container, running.
// One that the exit stopped is started again, so that only cleanup.exit-noop fails for that.
func (s *Session) outliving() *Sandbox {
	c := s.Sandbox()
	s.a.Exit()
	if c.refresh(); c.State == exited {
		c.Undergo(Start)
	}
	s.a.w.Given("cleanup.exit-noop", func() { Expect(c).To(beIn(running)) })
	return c
}
