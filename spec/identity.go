package spec

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/gomega"
)

func identityContracts(c *catalogue) {
	// Nothing is planted here: a container with the three labels alone is adopted by any of the ids.
	collision := c.contract("identity.collision", Hardened, observed,
		"Task ids that give the same label still get separate containers and folders.")
	apart := func(ids ...string) func(*world) {
		return func(w *world) {
			var sandboxes []*container
			for _, id := range ids {
				sandbox := w.agent().sandbox(id)
				for _, other := range sandboxes {
					Expect(sandbox).To(beOtherThan(other))
				}
				sandboxes = append(sandboxes, sandbox)
			}
			expectSeparateFolders(sandboxes...)
			Expect(w.agent().sandbox(ids[0])).To(beTheContainer(sandboxes[0]))
		}
	}
	collision.when("punctuation", apart("a/b", "a:b", "a_b"))
	collision.when("long", apart(strings.Repeat("a", 63)+"1", strings.Repeat("a", 63)+"2"))

	homes := c.contract("identity.homes", Hardened, observed,
		"Two homes with the same profile name neither use nor reap each other's containers. A home is its path with links resolved.")
	namesake := func(w *world) option { return atHome(w.folder("second", "profiles", w.profile)) }
	homes.when("reuse", func(w *world) {
		first := w.agent().sandbox(task)

		Expect(w.agent(namesake(w)).sandbox(task)).To(beOtherThan(first))
		Expect(w.agent().sandbox(task)).To(beTheContainer(first))
	})
	homes.when("reap", func(w *world) {
		orphan := w.agent().open("abandoned").outliving().undergo(Kill).finishedAgo(time.Hour)

		w.agent(namesake(w)).sweep()
		w.spares(orphan)
		w.finish()

		expectReapable(w, orphan)
	})
	homes.when("link", func(w *world) {
		first := w.agent().sandbox(task)
		link := filepath.Join(w.Dir, "link")
		must(os.Symlink(w.folder("hermes"), link))

		Expect(w.agent(atHome(filepath.Join(link, "profiles", w.profile))).sandbox(task)).To(beTheContainer(first))
	})

	pathsContract(c)
}

func pathsContract(c *catalogue) {
	paths := c.contract("identity.paths", Hardened, observed,
		"Any task id opens, with a stable folder inside the sandbox root. An id that is already safe keeps the folder docker/<task>/.")
	// Joined naively, each id still leads to a folder of the check's own.
	confined := func(id func(*world) string) func(*world) {
		return func(w *world) {
			first := w.agent()
			sandbox := first.sandbox(id(w))
			workspace := sandbox.hostFolder("/workspace")
			for _, folder := range []string{workspace, sandbox.hostFolder("/root")} {
				expectInside(folder, filepath.Join(w.home, "sandboxes"))
			}
			first.end()
			sandbox.undergo(Remove)

			Expect(w.agent().sandbox(id(w))).To(haveMount("/workspace", bindOf(workspace)))
		}
	}
	paths.when("colon", confined(func(*world) string { return "a:b" }))
	paths.when("parent", confined(func(*world) string { return "../../x" }))
	paths.when("absolute", confined(func(w *world) string { return filepath.Join(w.Dir, "outside") }))
	paths.when("long", confined(func(*world) string { return strings.Repeat("x", 300) }))
	paths.when("safe", func(w *world) {
		const id = "Safe-id_1.0"
		sandbox := w.agent().sandbox(id)

		folder := filepath.Join(w.home, "sandboxes", "docker", id)
		Expect(sandbox).To(haveMount("/workspace", bindOf(filepath.Join(folder, "workspace"))))
		Expect(sandbox).To(haveMount("/root", bindOf(filepath.Join(folder, "home"))))
	})
}
