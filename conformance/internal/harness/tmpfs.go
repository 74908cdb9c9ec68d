package harness

import (
	"slices"
	"strings"

	"github.com/docker/go-units"

	"github.com/hermes-conformance/hermes-conformance/spec"
)

// tmpfsRequest is an entry of HostConfig.Mounts, as far as a tmpfs uses it.
type tmpfsRequest struct {
	Type, Target string
	TmpfsOptions struct {
		SizeBytes int64
		Options   [][]string
	}
}

// tmpfsMounts reads the two ways in which the API asks for a tmpfs.
func tmpfsMounts(byPath map[string]string, mounts []tmpfsRequest) map[string]spec.Tmpfs {
	all := map[string]spec.Tmpfs{}
	for path, options := range byPath {
		all[path] = withOptions(spec.Tmpfs{}, strings.Split(options, ","))
	}
	for _, m := range mounts {
		if m.Type == "tmpfs" {
			all[m.Target] = withOptions(spec.Tmpfs{Bytes: m.TmpfsOptions.SizeBytes}, slices.Concat(m.TmpfsOptions.Options...))
		}
	}
	return all
}

// withOptions starts from Docker's noexec and nosuid. The last option wins.
func withOptions(t spec.Tmpfs, options []string) spec.Tmpfs {
	for _, option := range options {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "exec", "noexec":
			t.Exec = name == "exec"
		case "suid", "nosuid":
			t.Suid = name == "suid"
		case "size":
			size, _ := units.RAMInBytes(value) // A share of the memory is no fixed size.
			t.Bytes = max(size, 0)
		}
	}
	return t
}
