package spec

import (
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// savedStateContracts are about what goes wrong when a shell's state is written out and read back.
func savedStateContracts(s *Suite) {
	s.Contract("exec.profile-functions", Hardened, commit("2a3dbcaf4"),
		"The body of a function that the login profile defines never runs unless it is called, whatever its name.").
		From("0.18.0").Needing(Needs{Shell: true}).
		Check(func(w *World) {
			session := w.Agent(w.imageWith(Image{Script: `
				for name in plain _private __hidden; do echo "$name() { echo $name >>/workspace/ran; }"; done >/etc/profile
				echo 'echo read >/workspace/profile' >>/etc/profile`})).Open(task)

			session.Run("true")

			Expect(session.observe("cat /workspace/ran 2>/dev/null || true")).To(Be("no function to have run", BeEmpty()))
			w.Control("exec.path", func() { Expect(session.files("/workspace/profile")).To(equal("the profile to have written", "read")) })
		})
}

// slowSave makes a shell stop in the first command that could list its variables,
// which is after any redirection of that has emptied a file. It goes on once
// /signals/read exists, or after some seconds, since a reader may wait for a lock.
const slowSave = `
pause() {
  [ -e /signals/saving ] && return
  : >/signals/saving
  local end=$((SECONDS + %d))
  until [ -e /signals/read ] || ((SECONDS > end)); do sleep 0.05; done
}
for name in export declare typeset env printenv; do eval "$name() { pause; command $name \"\$@\"; }"; done
: >/signals/began`

// expectStateWhileSaving starts a command at the worst moment: while another's
// state is being saved. A save that a command cannot slow down is not judged.
func expectStateWhileSaving(w *World) {
	signals := w.Folder("signals")
	signalled := func(name string) bool {
		_, err := os.Stat(filepath.Join(signals, name))
		return err == nil
	}
	session := w.Agent(Settings{keyVolumes: []string{signals + ":/signals"}}).Open(task)
	session.observe("export KEPT=before")
	w.Given("exec.state", func() { Expect(session.variable("KEPT")).To(equal("KEPT to be", "before")) })

	saver, _ := session.begin(protocol.ExecParams{Command: fmt.Sprintf(slowSave, w.patientSeconds()), Raw: true})
	w.await(session.a.bound, func() bool { return signalled("saving") || saver.answered() })
	w.Given("container.volumes", func() { Expect(signalled("began")).To(Be("the command's file in the mounted folder", BeTrue())) })
	seen := session.observe(`echo "${KEPT-` + unset + `}"; : >/signals/read`)

	Expect(seen).To(equal("while another command's state is being saved, KEPT to be", "before"))
	w.expectDone(saver.wait(), "the command runs")
}
