package spec

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/gomega"
)

func identityContracts(s *Suite) {
	// Nothing is planted here: a container with the three labels alone is adopted by any of the ids.
	collision := s.Contract("identity.collision", Hardened, observed,
		"Task ids that give the same label still get separate containers and folders.")
	collision.Case("punctuation", func(w *World) { expectApart(w, "a/b", "a:b", "a_b") })
	collision.Case("long", func(w *World) { expectApart(w, strings.Repeat("a", 63)+"1", strings.Repeat("a", 63)+"2") })

	homes := s.Contract("identity.homes", Hardened, observed,
		"Two homes with the same profile name neither use nor reap each other's containers. A home is its path with links resolved.")
	homes.Case("reuse", func(w *World) {
		first := w.Agent().Sandbox(task)

		Expect(w.Agent(namesakeHome(w)).Sandbox(task)).To(BeOtherThan(first))
		w.Control("reuse.running", func() { Expect(w.Agent().Sandbox(task)).To(BeTheContainer(first)) })
	})
	homes.Case("reap", func(w *World) {
		orphan := w.Agent().Open("abandoned").outliving().Undergo(Kill).finishedAgo(time.Hour)

		w.Agent(namesakeHome(w)).sweep()

		w.Spares(orphan)
		w.controlReapable(orphan)
	})
	homes.Case("link", func(w *World) {
		w.presumesReuse()
		first := w.Agent().Sandbox(task)
		link := filepath.Join(w.Dir, "link")
		must(os.Symlink(w.Folder("hermes"), link))

		Expect(w.Agent(atHome(filepath.Join(link, "profiles", w.profile))).Sandbox(task)).To(BeTheContainer(first))
	})

	// Joined naively, each id still leads to a folder of the check's own.
	paths := s.Contract("identity.paths", Hardened, observed,
		"Any task id opens, with a stable folder inside the sandbox root. An id that is already safe keeps the folder docker/<task>/.")
	paths.Case("colon", func(w *World) { expectConfined(w, "a:b") })
	paths.Case("parent", func(w *World) { expectConfined(w, "../../x") })
	paths.Case("absolute", func(w *World) { expectConfined(w, filepath.Join(w.Dir, "outside")) })
	paths.Case("long", func(w *World) { expectConfined(w, strings.Repeat("x", 300)) })
	paths.Case("safe", func(w *World) {
		const id = "Safe-id_1.0"
		folder := filepath.Join(w.home, "sandboxes", "docker", id)

		sandbox := w.Agent().Sandbox(id)

		Expect(sandbox).To(HaveMount("/workspace", bindOf(filepath.Join(folder, "workspace"))))
		Expect(sandbox).To(HaveMount("/root", bindOf(filepath.Join(folder, "home"))))
	})
}

func namesakeHome(w *World) Option { return atHome(w.Folder("second", "profiles", w.profile)) }

func expectApart(w *World, ids ...string) {
	var sandboxes []*Sandbox
	for _, id := range ids {
		sandbox := w.Agent().stillGets(id)
		for _, other := range sandboxes {
			Expect(sandbox).To(BeOtherThan(other))
		}
		sandboxes = append(sandboxes, sandbox)
	}
	expectSeparateFolders(sandboxes...)
	w.Control("reuse.raw-id", func() { Expect(w.Agent().Sandbox(ids[0])).To(BeTheContainer(sandboxes[0])) })
}

func expectConfined(w *World, id string) {
	first := w.Agent()
	sandbox := first.stillGets(id)
	workspace := sandbox.hostFolder("/workspace")
	for _, folder := range []string{workspace, sandbox.hostFolder("/root")} {
		Expect(folder).To(beInside(filepath.Join(w.home, "sandboxes")))
	}

	first.Exit()
	sandbox.Undergo(Remove)

	Expect(w.Agent().stillGets(id)).To(HaveMount("/workspace", bindOf(workspace)))
}
