package spec

import (
	"slices"

	. "github.com/onsi/gomega"
)

const keyPassthrough = "env_passthrough"

// environmentContracts say what passes from the agent's surroundings to the sandbox.
func environmentContracts(s *Suite) {
	// awkward has what a careless quoting would damage.
	const awkward = `two words, 'single' "double" $HOME \ = é`

	s.Contract("container.env", Core, manual("Docker Backend"), "Commands see the values of docker_env.").Needing(Needs{Shell: true}).
		Check(func(w *World) {
			session := w.Agent(Settings{keyEnv: map[string]string{"FIRST": awkward, "SECOND": "2"}}).Open(task)

			Expect(session.variable("FIRST")).To(equal("FIRST to be", awkward))
			Expect(session.variable("SECOND")).To(equal("SECOND to be", "2"))
		})

	forward := s.Contract("container.forward-env", Core, manual("Docker Credential Forwarding"),
		"A name in docker_forward_env is forwarded from the environment, or else from .env. Other names are not.").Needing(Needs{Shell: true})
	listed := Settings{keyForward: []string{"LISTED"}}
	forward.Case("environment", func(w *World) {
		expectForwarded(w.Agent(listed, Variables{"LISTED": awkward, "UNLISTED": "x"}).Open(task), awkward)
	})
	forward.Case("dotenv", func(w *World) {
		w.write(".env", "LISTED=from-the-file\nUNLISTED=x\n")

		expectForwarded(w.Agent(listed).Open(task), "from-the-file")
	})
	for _, entry := range entryPoints() {
		forward.Needing(Needs{EntryPoint: entry}).Case("both."+entry, func(w *World) {
			w.write(".env", "LISTED=from-the-file\n")

			expectForwarded(w.Agent(listed, Variables{"LISTED": "from-the-environment"}, Through(entry)).Open(task), "from-the-environment")
		})
	}

	s.Contract("container.forward-empty", Core, test("test_init_env_args_uses_hermes_dotenv_for_empty_shell_env"),
		"A forwarded name that is empty in the environment takes its value from .env.").From("0.16.0").Needing(Needs{Shell: true}).
		Check(func(w *World) {
			expectDotenvForwards(w, "LISTED=from-the-file\n", "from-the-file", Variables{"LISTED": ""})
		})

	s.Contract("container.skill-env", Core, manual("Docker Credential Forwarding"),
		"Names that the agent registers before the open, as for a skill, are forwarded like listed ones.").Needing(Needs{Shell: true}).
		Check(func(w *World) {
			session := w.Agent(Variables{"LISTED": "for-the-skill", "UNLISTED": "x"}).task(task)
			session.forward = []string{"LISTED"}

			expectForwarded(session.open(), "for-the-skill")
		})

	// The key has no variable, and only an entry point takes the other settings from the file.
	passthrough := s.Contract("container.passthrough", Core, manual("Environment Variable Passthrough"),
		"A name in env_passthrough is forwarded like one in docker_forward_env.").Needing(Needs{Shell: true})
	passed := Settings{keyPassthrough: []string{"LISTED"}}
	for _, entry := range entryPoints() {
		passthrough.Needing(Needs{EntryPoint: entry}).Case(entry, func(w *World) {
			expectForwarded(w.Agent(passed, InFile(), Through(entry), Variables{"LISTED": "passed", "UNLISTED": "x"}).Open(task), "passed")
		})
	}

	binary := s.Contract("container.binary", Core, manual("Docker Backend"),
		"HERMES_DOCKER_BINARY picks the CLI, as a path or a bare name. Without it, docker on PATH comes before podman.").Needing(Needs{CLI: true})
	binary.Case("path", func(w *World) { expectOnlyProgram(w.Agent(Variables{binaryVariable: w.Podman}), "podman") })
	binary.Case("bare-name", func(w *World) { expectOnlyProgram(w.Agent(Variables{binaryVariable: "podman"}), "podman") })
	binary.sharing(defaultSandbox).Case("docker-first", func(w *World) { expectOnlyProgram(w.Agent(), "docker") })
	binary.Case("then-podman", func(w *World) { expectOnlyProgram(w.Agent(withoutDocker()), "podman") })

	s.Contract("container.no-daemon", Core, test("test_ensure_docker_available_logs_and_raises_when_not_found"),
		"With no daemon the open fails with a message, rather than falling back to the host.").
		Check(func(w *World) {
			w.Control("", func() { w.Agent().Sandbox("control") })
			w.harness.Disconnect()
			session := w.Agent().task(task)

			w.promised(func() { Expect(session.tryOpen()).To(beRefusal("the open fails with a message")) })
		})
}

func expectForwarded(session *Session, value string) {
	Expect(session.variable("LISTED")).To(equal("LISTED to be", value))
	Expect(session.variable("UNLISTED")).To(equal("UNLISTED to be", unset))
}

func expectOnlyProgram(a *Agent, program string) {
	a.stillGets(task)

	Expect(programsRun(a.w)).To(Be("calls of "+program+" alone", ConsistOf(program)))
}

func programsRun(w *World) (programs []string) {
	for _, argv := range w.harness.Invocations() {
		programs = append(programs, argv[0])
	}
	slices.Sort(programs)
	return slices.Compact(programs)
}
