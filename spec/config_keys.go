package spec

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// key is a setting, with the means to see its effect.
type key struct {
	name string
	// from is the first edition with the key, if the suite's first revision lacked it.
	from string
	// value differs from the default.
	value func(*world) any
	// beside is what else has to be set for the effect to show.
	beside func(*world) settings
	// effective and byDefault get a session that is not yet open.
	effective, byDefault judge
	// needs apply to effective alone, and engine to both.
	needs, engine []need
}

type judge func(*world, *session)

// chosen returns the key's value together with what it depends on.
func (k key) chosen(w *world) settings {
	s := k.context(w)
	s[k.name] = k.value(w)
	return s
}

func (k key) context(w *world) settings {
	if k.beside == nil {
		return settings{}
	}
	return k.beside(w)
}

func fixed(value any) func(*world) any { return func(*world) any { return value } }

// onContainer judges the container that the session gets.
func onContainer(expect func(*world, *container)) judge {
	return func(w *world, s *session) { expect(w, s.open().container()) }
}

const (
	megabyte      = 1 << 20
	probeVariable = "CONFORMANCE_PROBE"
	probeValue    = "probe-value"
)

func keys() []key {
	return slices.Concat(imageKeys(), mountKeys(), limitKeys(), lifecycleKeys())
}

func imageKeys() []key {
	return []key{
		{
			name: keyImage, value: func(w *world) any { return w.OtherImage },
			effective: onContainer(func(w *world, c *container) { Expect(c.Image).To(equal("the image", w.OtherImage)) }),
			byDefault: requestsDefaultImage,
		},
		{
			name: keyEnv, value: fixed(map[string]string{probeVariable: probeValue}),
			effective: passesProbe(true), byDefault: passesProbe(false),
		},
		{
			name: keyForward, value: fixed([]string{probeVariable}), needs: []need{shell},
			effective: func(_ *world, s *session) {
				Expect(s.open().variable(probeVariable)).To(equal(probeVariable+" to be", hostValue))
			},
			byDefault: passesProbe(false),
		},
		{
			name: keyExtraArgs, value: fixed([]string{"--add-host", extraHost}),
			effective: onContainer(func(_ *world, c *container) { expectExtraHost(c) }),
			byDefault: onContainer(func(_ *world, c *container) { Expect(c.ExtraHosts).To(be("no extra host", BeEmpty())) }),
		},
		{name: keyHostUser, value: fixed(true), effective: runsAsHostUser(true), byDefault: runsAsHostUser(false)},
		{name: "cwd", value: fixed("/usr/bin"), effective: startsIn("/usr/bin"), byDefault: startsIn("/root")},
	}
}

// hostValue is what the probe variable holds in the agent's own environment.
const hostValue = "value-on-the-host"

func requestsDefaultImage(w *world, s *session) {
	_ = s.tryOpen()
	var images []string
	for _, call := range w.calls(0, Create, Pull) {
		if !call.Probe {
			images = append(images, call.Image)
		}
	}
	Expect(images).To(be("a request for "+DefaultImage, ContainElement(HaveSuffix(DefaultImage))))
}

// passesProbe judges whether commands get the probe variable. On the fake it is
// enough that its value reaches the engine, with the container or an exec.
func passesProbe(passed bool) judge {
	return func(w *world, s *session) {
		s.open().container()
		want, got := unset, unset
		if passed {
			want = probeValue
		}
		if w.Shell {
			got = s.variable(probeVariable)
		} else {
			sent := fmt.Sprint(w.calls(0, Create, Exec))
			for _, value := range []string{probeValue, hostValue} {
				if strings.Contains(sent, value) {
					got = value
				}
			}
		}
		Expect(got).To(equal(probeVariable+" to be", want))
	}
}

func runsAsHostUser(asked bool) judge {
	return onContainer(func(_ *world, c *container) {
		user := ""
		if asked {
			user = fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid())
		}
		Expect(c.User).To(equal("the user", user))
	})
}

func startsIn(dir string) judge {
	return func(_ *world, s *session) { s.open().expectStartIn(dir) }
}

func (s *session) expectStartIn(dir string) {
	Expect(s.startingDirectory()).To(equal("commands to start in", dir))
}

// startingDirectory returns where commands start. On the fake that is the directory
// of the last exec or else of the container, if either has one.
func (s *session) startingDirectory() string {
	got := s.container().WorkingDir
	for _, call := range s.a.w.calls(s.a.since, Exec) {
		if call.WorkingDir != "" && call.WorkingDir != "/" {
			got = call.WorkingDir
		}
	}
	switch {
	case s.a.w.Shell:
		got = s.run("pwd")
	case got == "":
		got = s.a.setting("cwd")
	}
	return got
}

func mountKeys() []key {
	sandboxesIn := func(root func(*world) string) judge {
		return onContainer(func(w *world, c *container) { expectInside(c.hostFolder("/workspace"), root(w)) })
	}
	elsewhere := func(w *world) string { return w.folder("elsewhere") }
	return []key{
		{
			name: keyVolumes, value: func(w *world) any { return []string{w.folder("data") + ":/data"} },
			effective: onContainer(func(w *world, c *container) { Expect(c).To(haveMount("/data", bindOf(w.folder("data")))) }),
			byDefault: onContainer(func(w *world, c *container) { expectOnlyOwnBinds(w, c) }),
		},
		{
			name: keyMountCwd, value: fixed(true),
			beside: func(w *world) settings { return settings{"cwd": w.folder("user")} },
			effective: onContainer(func(w *world, c *container) {
				Expect(c).To(haveMount("/workspace", bindOf(w.folder("user"))))
			}),
			byDefault: onContainer(func(w *world, c *container) { expectOnlyOwnBinds(w, c) }),
		},
		{
			name: "sandbox_dir", value: func(w *world) any { return elsewhere(w) },
			effective: sandboxesIn(elsewhere),
			byDefault: sandboxesIn(func(w *world) string { return filepath.Join(w.home, "sandboxes") }),
		},
		{name: keyPersistent, value: fixed(false), effective: bindsWorkspace(false), byDefault: bindsWorkspace(true)},
	}
}

func expectInside(path, root string) {
	Expect(filepath.Clean(path)).To(be("a folder inside "+root, HavePrefix(root+string(filepath.Separator))))
}

// expectOnlyOwnBinds expects nothing of the host but folders of the agent's home.
func expectOnlyOwnBinds(w *world, c *container) {
	for _, m := range c.Mounts {
		if m.Type == "bind" {
			expectInside(m.Source, w.home)
		}
	}
}

func bindsWorkspace(bound bool) judge {
	return onContainer(func(_ *world, c *container) { expectStorage(c, bound) })
}

func expectStorage(c *container, bound bool) {
	kind := map[bool]string{true: "bind", false: "tmpfs"}[bound]
	for _, path := range []string{"/workspace", "/root"} {
		Expect(c.Mounts[path].Type).To(equal("at "+path+" a mount of the type", kind))
	}
}

func limitKeys() []key {
	return []key{
		{name: keyCPU, value: fixed(0.5), effective: limitsCPU(0.5), byDefault: limitsCPU(1)},
		{name: keyMemory, value: fixed(768), effective: limitsMemory(768), byDefault: limitsMemory(5120)},
		{name: keyDisk, value: fixed(2048), effective: limitsDisk(2048), byDefault: limitsDisk(51200), engine: []need{quotaEngine}},
		{name: keyShm, from: "0.20.0", value: fixed("300m"), effective: sizesShm(300), byDefault: sizesShm(1024)},
		{name: keyNetwork, from: "0.18.1", value: fixed(false), effective: hasNetwork(false), byDefault: hasNetwork(true)},
	}
}

func sizesShm(mb float64) judge {
	return onContainer(func(_ *world, c *container) {
		Expect(float64(c.ShmBytes) / megabyte).To(equal("a /dev/shm, in MB, of", mb))
	})
}

func hasNetwork(has bool) judge {
	return onContainer(func(_ *world, c *container) {
		if has {
			Expect(c.Network).To(be("a network", Not(Equal("none"))))
		} else {
			Expect(c.Network).To(equal("the network", "none"))
		}
	})
}

func limitsCPU(cpus float64) judge {
	return onContainer(func(_ *world, c *container) { Expect(c.CPUs).To(equal("a CPU limit of", cpus)) })
}

func limitsMemory(mb float64) judge {
	return onContainer(func(_ *world, c *container) {
		Expect(float64(c.MemoryBytes) / megabyte).To(equal("a memory limit, in MB, of", mb))
	})
}

func limitsDisk(mb float64) judge {
	return onContainer(func(_ *world, c *container) {
		Expect(float64(c.DiskBytes) / megabyte).To(equal("a disk limit, in MB, of", mb))
	})
}

func lifecycleKeys() []key {
	reapsAfter := func(threshold time.Duration) judge {
		return func(w *world, s *session) {
			old, young := w.orphan(threshold+oldMargin), w.orphan(threshold-youngMargin)
			s.open().a.settle()
			w.spares(young)
			Expect(old).To(beRemoved())
		}
	}
	return []key{
		{name: keyPersist, value: fixed(false), effective: outlivesAgent(false), byDefault: outlivesAgent(true)},
		{name: keyReaper, value: fixed(false), effective: reaps(false), byDefault: reaps(true)},
		{name: keyLifetime, value: fixed(1000), effective: reapsAfter(2000 * time.Second), byDefault: reapsAfter(defaultThreshold)},
		{
			name: "timeout", value: fixed(3), needs: []need{shell},
			effective: func(_ *world, s *session) {
				result := s.open().exec(protocol.ExecParams{Command: "sleep 20"})
				Expect(result.Status).To(equal("a 20 s command to end with the status", timedOut))
			},
			// Three minutes are too long to wait for.
			byDefault: func(_ *world, s *session) {
				Expect(s.open().a.setting("timeout")).To(equal("a timeout of", "180"))
			},
		},
	}
}

func outlivesAgent(outlives bool) judge {
	return func(_ *world, s *session) {
		sandbox := s.open().container()
		s.a.end()
		expectKept(sandbox, outlives)
	}
}

func reaps(enabled bool) judge {
	return func(w *world, s *session) {
		orphan := w.oldOrphan()
		s.open().container()
		s.a.settle()
		s.a.end()
		expectKept(orphan, !enabled)
	}
}

func expectKept(c *container, kept bool) {
	if kept {
		Expect(c).To(beUntouched())
	} else {
		Expect(c).To(beRemoved())
	}
}
