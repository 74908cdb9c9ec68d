package spec

import (
	"fmt"
	"strconv"
	"strings"

	. "github.com/onsi/gomega"
)

func privateStateContracts(s *Suite) {
	private := s.Contract("secret.state-private", Core, test("test_snapshot_and_cwd_files_are_0600"),
		"No other user of the container can read a file in which the shell's variables are saved, and the commands' own umask is not tightened for that.").
		From("0.18.1").Needing(Needs{Shell: true})
	private.Case("forwarded", func(w *World) {
		secret := w.secret()

		expectUnreadable(forwarding(w, secret), secret)
	})
	for _, c := range []struct{ name, before string }{{"exported", ""}, {"loose-umask", "umask 000; "}} {
		private.Case(c.name, func(w *World) {
			secret, session := w.secret(), w.Agent().Open(task)

			// The quotes keep the command from holding the value.
			session.Run(fmt.Sprintf("%sexport %s=%s''%s", c.before, secretVariable, secret[:1], secret[1:]))

			expectUnreadable(session, secret)
			w.Control("exec.state", func() { Expect(session.variable(secretVariable)).To(equal(secretVariable+" to be", secret)) })
		})
	}
	private.Case("own-umask", func(w *World) {
		session := w.Agent(w.imageWith(Image{Script: ": >/etc/profile"})).Open(task)
		session.Run("export OTHER=1")

		// Engines give a process 0022 or 0000.
		said := session.Run("umask")
		mask, err := strconv.ParseUint(said, 8, 32)
		if err != nil || mask&0o044 != 0 {
			violated("a umask that lets others read, as the engine's does", brief(said))
		}
	})
}

// expectUnreadable searches the files that a group or anybody may read, in the folders that they may enter.
func expectUnreadable(session *Session, secret string) {
	const decoy = "/tmp/decoy"
	// The decoy shows that the search works. The brackets keep the command from holding the value.
	found := strings.Fields(session.observe(fmt.Sprintf(`echo decoy-$((6*7)) >%[1]s; chmod 644 %[1]s
		find / /dev/shm \( -path /proc -o -path /sys -o -path /dev -o -type d ! -perm /011 \) -prune -o \
		  -type f -perm /044 -exec grep -lsa -e '[%[2]s]%[3]s' -e 'decoy-4[2]' {} + 2>/dev/null || true`, decoy, secret[:1], secret[1:])))

	session.a.w.Control("", func() { Expect(found).To(Be("a search that finds the suite's decoy", ContainElement(decoy))) })
	Expect(found).To(Be("no file with the value that others can read, beside the suite's decoy", ConsistOf(decoy)))
}
