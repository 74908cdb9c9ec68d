package spec

import (
	"slices"

	. "github.com/onsi/gomega"
)

const binaryVariable = "HERMES_DOCKER_BINARY"

// environmentContracts say what passes from the agent's surroundings to the sandbox.
func environmentContracts(c *catalogue) {
	// awkward has what a careless quoting would damage.
	const awkward = `two words, 'single' "double" $HOME \ = é`

	c.contract("container.env", Core, manual("Docker Backend"), "Commands see the values of docker_env.").needing(shell).
		check(func(w *world) {
			s := w.agent(settings{keyEnv: map[string]string{"FIRST": awkward, "SECOND": "2"}}).open(task)

			Expect(s.variable("FIRST")).To(equal("FIRST to be", awkward))
			Expect(s.variable("SECOND")).To(equal("SECOND to be", "2"))
		})

	forward := c.contract("container.forward-env", Core, manual("Docker Credential Forwarding"),
		"A name in docker_forward_env is forwarded from the environment, or else from .env. Other names are not.").needing(shell)
	listed := settings{keyForward: []string{"LISTED"}}
	expectForwarded := func(s *session, value string) {
		Expect(s.variable("LISTED")).To(equal("LISTED to be", value))
		Expect(s.variable("UNLISTED")).To(equal("UNLISTED to be", unset))
	}
	forward.when("environment", func(w *world) {
		expectForwarded(w.agent(listed, variables{"LISTED": awkward, "UNLISTED": "x"}).open(task), awkward)
	})
	forward.when("dotenv", func(w *world) {
		w.write(".env", "LISTED=from-the-file\nUNLISTED=x\n")
		expectForwarded(w.agent(listed).open(task), "from-the-file")
	})
	for _, entry := range entryPoints() {
		forward.needing(entryPoint(entry)).when("both."+entry, func(w *world) {
			w.write(".env", "LISTED=from-the-file\n")
			a := w.agent(listed, variables{"LISTED": "from-the-environment"}, through(entry))
			expectForwarded(a.open(task), "from-the-environment")
		})
	}

	c.contract("container.skill-env", Core, manual("Docker Credential Forwarding"),
		"Names that the agent registers before the open, as for a skill, are forwarded like listed ones.").needing(shell).
		check(func(w *world) {
			s := w.agent(variables{"LISTED": "for-the-skill", "UNLISTED": "x"}).session(task)
			s.forward = []string{"LISTED"}
			expectForwarded(s.open(), "for-the-skill")
		})

	binaryContract(c)

	c.contract("container.no-daemon", Core, test("test_ensure_docker_available_logs_and_raises_when_not_found"),
		"With no daemon the open fails with a message, rather than falling back to the host.").
		check(func(w *world) {
			w.agent().sandbox("control")
			w.harness.Disconnect()

			Expect(w.agent().session(task).tryOpen()).To(beRefusal("the open fails with a message"))
		})
}

func binaryContract(c *catalogue) {
	binary := c.contract("container.binary", Core, manual("Docker Backend"),
		"HERMES_DOCKER_BINARY picks the CLI, as a path or a bare name. Without it, docker on PATH comes before podman.").
		needing(commandLine)
	expectOnly := func(w *world, program string, o option) {
		w.agent(o).sandbox(task)

		var programs []string
		for _, argv := range w.harness.Invocations() {
			programs = append(programs, argv[0])
		}
		slices.Sort(programs)
		Expect(slices.Compact(programs)).To(be("calls of "+program+" alone", ConsistOf(program)))
	}
	binary.when("path", func(w *world) { expectOnly(w, "podman", variables{binaryVariable: w.Podman}) })
	binary.when("bare-name", func(w *world) { expectOnly(w, "podman", variables{binaryVariable: "podman"}) })
	binary.when("docker-first", func(w *world) { expectOnly(w, "docker", variables{}) })
	binary.when("then-podman", func(w *world) {
		expectOnly(w, "podman", optionFunc(func(l *launch) { l.WithoutDocker = true }))
	})
}
