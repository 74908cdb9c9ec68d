package runner

import (
	"cmp"
	"runtime/debug"
)

const module = "github.com/hermes-conformance/hermes-conformance"

// Version returns the version that the linker set, or else that of this module
// in the build.
func Version(linked string) string {
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module {
				built = m.Version
			}
		}
	}
	return cmp.Or(linked, built, "(devel)")
}
