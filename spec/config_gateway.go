package spec

import (
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// gatewayConfigContracts say where the gateway, which has no launch folder, works.
func gatewayConfigContracts(s *Suite) {
	inGateway := func(w *World, options ...Option) *Session {
		w.presumesBridge(protocol.EntryGateway)
		return w.Agent(append(options, Through(protocol.EntryGateway), InFile())...).task(task)
	}
	mounting := func(w *World, cwd string, options ...Option) *Session {
		keyNamed(keyMountCwd).presumedThrough(w, protocol.EntryGateway)
		return inGateway(w, append(options, Settings{keyMountCwd: true, keyCwd: cwd})...).open()
	}
	legacy := func(w *World) Option { return Variables{"MESSAGING_CWD": w.Folder("project")} }
	expectLegacyMounted := func(w *World) { expectWorksIn(mounting(w, ".", legacy(w)), w.Folder("project")) }

	cwd := s.Contract("config.gateway-cwd", Core, test("test_cwd_placeholder"),
		"In the gateway a cwd of ., auto or cwd means /root, and never the host's HOME. With mount-cwd on, and only then, MESSAGING_CWD stands in for it as the folder to mount.").
		From("0.18.1").Needing(Needs{EntryPoint: protocol.EntryGateway})
	for _, c := range [][2]string{{"dot", "."}, {"auto", "auto"}, {"cwd", "cwd"}} {
		cwd.Case(c[0], func(w *World) { expectCwd(inGateway(w, Settings{keyCwd: c[1]}), "/root") })
	}
	cwd.Case("home-unmounted", func(w *World) {
		mounted := func(w *World, cwd string) string { return mounting(w, cwd).Sandbox().Mounts["/workspace"].Source }
		home := w.Folder("user")

		Expect(mounted(w, ".")).To(Be("a /workspace other than the host's HOME", Not(Equal(home))))

		w.Control("container.mount-cwd", func() {
			w.afresh(func(w *World) { Expect(mounted(w, home)).To(equal("/workspace to be", home)) })
		})
	})

	messaging := cwd.Needing(Needs{Feature: protocol.FeatureMessagingCwd})
	messaging.Case("messaging", expectLegacyMounted)
	messaging.Case("messaging-unasked", func(w *World) {
		session := inGateway(w, legacy(w), Settings{keyCwd: "."})

		expectCwd(session, "/root")

		expectOnlyOwnBinds(session.Sandbox())
		w.Control("config.gateway-cwd", func() { w.afresh(expectLegacyMounted) })
	})
	messaging.Case("messaging-loses", func(w *World) {
		expectWorksIn(mounting(w, w.Folder("chosen"), legacy(w)), w.Folder("chosen"))

		w.Control("config.gateway-cwd", func() { w.afresh(expectLegacyMounted) })
	})
}
