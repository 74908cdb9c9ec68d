package spec

import . "github.com/onsi/gomega"

// scratchContracts say what the container's scratch folders allow, and who its init is.
func scratchContracts(s *Suite) {
	scratch := s.Contract("container.scratch", Core, manual("Docker Security Flags"),
		"/tmp (512 MB), /var/tmp (256 MB) and /run (64 MB) are nosuid tmpfs mounts of those sizes, and the last two are noexec.").sharing(defaultSandbox)
	for _, folder := range []struct {
		name, path string
		mb         int
	}{{"tmp", "/tmp", 512}, {"var-tmp", "/var/tmp", 256}, {"run", "/run", 64}} {
		scratch.Case(folder.name+".size", func(w *World) {
			sandbox := w.Agent().Sandbox(task)

			Expect(sandbox).To(HaveMount(folder.path, Mount{Type: "tmpfs"}))
			Expect(sandbox.Tmpfs[folder.path].Bytes).To(beMegabytes("a "+folder.path, folder.mb))
		})
		scratch.Case(folder.name+".options", func(w *World) {
			sandbox := w.Agent().Sandbox(task)

			Expect(sandbox.tmpfs(folder.path).Suid).To(equal("suid at "+folder.path+" to be", false))
			if folder.path != "/tmp" {
				expectExec(sandbox, folder.path, false)
			}
		})
	}

	ownInit := s.Contract("container.own-init", Core, commit("064875a54"),
		"An image whose entrypoint is s6-overlay's init gets no second init, and may run programs from /run. Any other image, or one that cannot be inspected, gets an init and a noexec /run.").
		From("0.16.0")
	// No such program is in the test image, and only the fake starts it all the same.
	staged := ownInit.Needing(Needs{Fake: true})
	startedBy := func(w *World, entrypoint ...string) *Sandbox {
		return w.Agent(w.imageWith(Image{Entrypoint: entrypoint})).stillGets(task)
	}
	for _, s6 := range []struct{ name, path string }{{"short", "/init"}, {"long", "/package/admin/s6-overlay/command/init"}} {
		staged.Case(s6.name+".init", func(w *World) { Expect(startedBy(w, s6.path, "/start").Init).To(equal("Init to be", false)) })
		staged.Case(s6.name+".run", func(w *World) { expectExec(startedBy(w, s6.path), "/run", true) })
	}
	staged.Case("other", func(w *World) { expectEngineInit(startedBy(w, "/initialize", "/init")) })
	ownInit.Case("uninspectable", func(w *World) {
		w.fail(inspectImage, nil)

		expectEngineInit(w.Agent().stillGets(task))
	})
	ownInit.Needing(Needs{Shell: true}).Case("starts", func(w *World) {
		// Like s6, it has to be the first process, and goes on through a program in /run.
		const script = `printf '%s\n' '#!/bin/bash' '[ $$ = 1 ] && cp /bin/bash /run/stage && /run/stage -c "echo started >/run/mark" && exec "$@"' >/init; chmod +x /init`
		session := w.Agent(w.imageWith(Image{Entrypoint: []string{"/init"}, Script: script})).stillGets(task).user

		w.Eventually(func() string { return session.files("/run/mark") }).WithPolling(slowPoll).Should(equal("the image's init to have left", "started"))
	})
}

// inspectImage is the journal's verb for a look at an image.
const inspectImage Verb = "inspect image"

func (c *Sandbox) tmpfs(path string) Tmpfs {
	c.w.relying("container.scratch", func() { Expect(c).To(HaveMount(path, Mount{Type: "tmpfs"})) })
	return c.Tmpfs[path]
}

func expectExec(c *Sandbox, path string, allowed bool) {
	Expect(c.tmpfs(path).Exec).To(equal("exec at "+path+" to be", allowed))
}

func expectEngineInit(c *Sandbox) {
	Expect(c.Init).To(equal("Init to be", true))
	expectExec(c, "/run", false)
}
