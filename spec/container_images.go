package spec

import (
	"time"

	. "github.com/onsi/gomega"
)

// imageContracts say that ordinary images, users and commands get a sandbox that works.
func imageContracts(s *Suite) {
	shell := Needs{Shell: true}

	writes := s.Contract("container.user-writes", Hardened, observed,
		"With the image's USER 4321, or as the host's user, commands can write in the home, /workspace and /tmp.").Needing(shell)
	keeps := s.Contract("container.user-keeps", Hardened, observed,
		"With container_persistent, what such a user wrote in the home and /workspace is there in the next container.").Needing(shell)
	for _, user := range ordinaryUsers() {
		writes.Case(user.name+".tmp", func(w *World) { expectWritable(w, "/tmp", user.settings(w)) })
		for _, place := range []struct{ name, dir string }{{"home", `"$HOME"`}, {"workspace", "/workspace"}} {
			for _, storage := range storages() {
				writes.Case(user.name+"."+place.name+"."+storage.name, func(w *World) { expectWritable(w, place.dir, user.settings(w), storage.settings) })
			}
			keeps.Case(user.name+"."+place.name, func(w *World) {
				settings := user.settings(w)
				first := w.Agent(settings).Open(task)
				w.Given("container.user-writes", func() { first.Run("echo kept >" + place.dir + "/file") })
				first.outliving().Undergo(Remove)

				Expect(w.Agent(settings).Open(task).files(place.dir + "/file")).To(equal("the file to hold", "kept"))
			})
		}
	}

	s.Contract("container.tmp-runs", Hardened, observed, "A program that is copied to /tmp runs, as compilers and test tools expect.").Needing(shell).
		Check(func(w *World) {
			session := w.Agent().Open(task)
			session.Run(`cp "$BASH" /tmp/bash`)

			Expect(session.stillRuns("/tmp/bash -c 'echo ran'")).To(equal("the output", "ran"))
		})

	entrypoint := s.Contract("container.entrypoint", Hardened, observed, `Commands run in an image with ENTRYPOINT ["/bin/bash"].`).Needing(shell)
	for _, mode := range modes() {
		entrypoint.Case(mode.name, func(w *World) {
			a := w.Agent(w.imageWith(Image{Entrypoint: []string{"/bin/bash"}}), mode.settings)

			Expect(a.stillGets(task)).To(beIn(running))
		})
	}

	// A watchdog that looks for a file does so within this time.
	const watched = 35 * time.Second
	s.Contract("container.emptied-tmp", Hardened, observed, "An opt-out container still runs 35 s after a command has emptied /tmp.").
		Needing(Needs{Shell: true, Patience: watched}).
		Check(func(w *World) {
			session := w.Agent(optOut()).Open(task)
			sandbox := session.Sandbox()

			session.Run("shopt -s dotglob; rm -rf /tmp/*")

			w.await(watched, func() bool { time.Sleep(slowPoll); return sandbox.state() != running })
			Expect(sandbox).To(BeUntouched())
		})
}

type ordinaryUser struct {
	name     string
	settings func(*World) Settings
}

func ordinaryUsers() []ordinaryUser {
	return []ordinaryUser{
		{"image", func(w *World) Settings { return w.imageWith(Image{User: "4321"}) }},
		{"host", func(w *World) Settings {
			// Root can write anywhere, so a setting that is ignored would pass.
			keyNamed(keyHostUser).controlEffect(w, "container.host-user")
			return Settings{keyHostUser: true}
		}},
	}
}

func expectWritable(w *World, dir string, options ...Option) {
	session := w.Agent(options...).stillGets(task).user

	Expect(session.stillRuns("echo written >" + dir + "/file && cat " + dir + "/file")).To(Be("output that ends in written", HaveSuffix("written")))
}
