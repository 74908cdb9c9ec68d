package spec

import (
	"slices"

	. "github.com/onsi/gomega"
)

// replacementContracts say what takes the place of a container that was removed.
func replacementContracts(s *Suite) {
	same := s.Contract("recover.same-settings", Hardened, commit("8a888441d"),
		"The container that replaces a removed one has the same image, labels, mounts, limits, privileges and variables. A replacement that another process made is adopted.").
		From("0.16.0").Needing(Needs{Shell: true})
	recovered := func(session *Session) *Sandbox {
		session.a.w.Given("recover.gone", func() { session.Run("true") })
		return session.Sandbox()
	}
	for _, aspect := range []struct {
		variant
		of func(*Sandbox) any
	}{
		{variant{"image", Settings{keyImage: otherImage}}, func(c *Sandbox) any { return c.Image }},
		{variant{"labels", nil}, func(c *Sandbox) any {
			return []string{c.Labels[markerLabel], c.Labels[taskLabel], c.Labels[profileLabel], c.Labels[egressLabel]}
		}},
		{variant{"mounts", Settings{keyVolumes: []string{inCheck + "/data:/data:ro"}}}, func(c *Sandbox) any { return c.Mounts }},
		{variant{"limits", Settings{keyCPU: 0.5, keyMemory: 300}}, func(c *Sandbox) any {
			return map[string]any{"CPUs": c.cpus(), "memory": c.memory(), "PIDs": c.pids(), "shm": c.ShmBytes}
		}},
		{variant{"privileges", airGapped()}, func(c *Sandbox) any {
			return []any{slices.Sorted(slices.Values(c.CapAdd)), c.CapDrop, c.SecurityOpt, c.Init, c.Privileged, c.User, c.Network}
		}},
		{variant{"variables", Settings{keyEnv: map[string]string{"SET": "1"}, keyForward: []string{probeVariable}}}, func(c *Sandbox) any {
			return c.user.observe(`echo "$SET $` + probeVariable + `"`)
		}},
	} {
		same.Case(aspect.name, func(w *World) {
			first := w.Agent(aspect.settings, Variables{probeVariable: hostValue}).Sandbox(task)
			before := aspect.of(first)

			first.Undergo(Remove)

			Expect(aspect.of(recovered(first.user))).To(Be("the "+aspect.name+" as before, "+brief(before), Equal(before)))
		})
	}
	same.Case("adopts", func(w *World) {
		w.presumesReuse()
		first := w.Agent().Sandbox(task).Undergo(Remove)
		replacement := w.Agent().Sandbox(task)

		Expect(recovered(first.user)).To(BeTheContainer(replacement))
	})
}
