package harness

import (
	"errors"

	"golang.org/x/sys/unix"
)

// dropModeOverrides takes from this thread and its children, for good, the
// capabilities that override file modes.
func dropModeOverrides() error {
	const overrides = 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_DAC_READ_SEARCH
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	sets[0].Effective &^= overrides
	sets[0].Permitted &^= overrides
	sets[0].Inheritable &^= overrides
	return errors.Join(unix.Capset(&header, &sets[0]), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
}
