package spec

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// key is a setting, with the means to see its effect.
type key struct {
	name string
	// byDefault is what an absent key means, and value differs from that.
	byDefault, value any
	// expect gets a session that is not yet open, and expects the effect of a value.
	expect func(*Session, any)
	// contract is the one that is broken if the key has no effect by any route.
	contract string
	// from is the first edition that has the key.
	from string
	// beside is what else has to be set for the effect to show.
	beside Settings
	// needs are those of seeing the effect of value. The default's needs no shell.
	needs Needs
	// disables says that value takes something away, which shows only beside a control.
	disables bool
	// terminalOnly says that no other tool shows the effect.
	terminalOnly bool
}

const (
	probeVariable = "CONFORMANCE_PROBE"
	probeValue    = "probe-value"
	// hostValue is what the probe variable holds in the agent's own environment.
	hostValue = "value-on-the-host"
	extraHost = "extra.example.test:127.0.0.1"
)

func keys() []key {
	none, shell := []string{}, Needs{Shell: true}
	return []key{
		{name: keyImage, byDefault: DefaultImage, value: otherImage, expect: expectImage},
		{name: keyEnv, byDefault: map[string]string{}, value: map[string]string{probeVariable: probeValue}, expect: expectEnv},
		{name: keyForward, byDefault: none, value: []string{probeVariable}, expect: expectForward, needs: shell},
		{name: keyExtraArgs, byDefault: none, value: []string{"--add-host", extraHost}, expect: expectExtraHost, needs: Needs{CLI: true}},
		{name: keyHostUser, byDefault: false, value: true, expect: expectHostUser},
		{name: keyCwd, byDefault: "/root", value: "/usr/bin", expect: expectCwd},
		{name: keyVolumes, byDefault: none, value: []string{inCheck + "/data:/data"}, expect: expectVolume},
		{name: keyMountCwd, byDefault: false, value: true, expect: expectMountCwd, beside: Settings{keyCwd: inCheck + "/user"}},
		{name: keySandboxDir, value: inCheck + "/elsewhere", expect: expectSandboxDir},
		{name: keyPersistent, byDefault: true, value: false, expect: expectPersistent, contract: "container.workspace", disables: true},
		{name: keyCPU, byDefault: 1, value: 0.5, expect: expectCPU, contract: "container.limits"},
		{name: keyMemory, byDefault: 5120, value: 768, expect: expectMemory, contract: "container.limits"},
		{name: keyDisk, byDefault: 51200, value: 2048, expect: expectDisk, contract: "container.limits", needs: Needs{Quota: true}},
		{name: keyShm, byDefault: "1024m", value: "300m", expect: expectShm, contract: "container.shm", from: "0.20.0"},
		{name: keyNetwork, byDefault: true, value: false, expect: expectNetwork, contract: "container.network", from: "0.18.1", disables: true},
		{name: keyPersist, byDefault: true, value: false, expect: expectPersist, contract: "cleanup.exit-noop", disables: true},
		{name: keyReaper, byDefault: true, value: false, expect: expectReaper, contract: "reaper.removes-old", disables: true},
		{name: keyLifetime, byDefault: 300, value: 1000, expect: expectLifetime},
		{name: "timeout", byDefault: 180, value: 3, expect: expectTimeout, needs: shell},
		{name: keyDegraded, byDefault: "warn", value: "fail", expect: expectDegraded, contract: "container.degraded", from: "0.20.1",
			needs: Needs{Feature: protocol.FeatureDegraded}, disables: true, terminalOnly: true},
	}
}

func keyNamed(name string) key {
	all := keys()
	return all[slices.IndexFunc(all, func(k key) bool { return k.name == name })]
}

// with returns a value of the key, together with what it depends on.
func (k key) with(value any) Settings {
	s := Settings{k.name: value}
	maps.Copy(s, k.beside)
	return s
}

// expectByVariable expects the effect of a value by the shortest route: a variable, and no entry point.
func (k key) expectByVariable(w *World, value any) { k.expect(w.configured(k.with(value)), value) }

// expectEffect expects the session to show the key's value.
func (k key) expectEffect(session *Session) {
	k.expect(session, k.value)
	if w := session.a.w; k.disables {
		w.Control(k.contract, func() { w.afresh(func(w *World) { k.expectByVariable(w, k.byDefault) }) })
	}
}

// controlApplies is the control for a value that asks for nothing: another has its effect.
func (k key) controlApplies(w *World) { k.controlEffect(w, k.contract) }

// controlEffect is the control that the key has an effect at all, as the given contract promises.
func (k key) controlEffect(w *World, contract string) {
	w.Control(contract, func() { w.afresh(func(w *World) { k.expectByVariable(w, k.value) }) })
}

// configured starts an agent for the keys' functions. It is launched from its
// HOME, the folder that the mount-cwd key is tried with, so that this key's
// verdict does not hang on the bridge of cwd.
func (w *World) configured(options ...Option) *Session {
	return w.Agent(append(options, launchedFrom(w.Folder("user")), Variables{probeVariable: hostValue})...).task(task)
}

func expectImage(s *Session, image any) {
	w := s.a.w
	if image != DefaultImage {
		Expect(s.open().Sandbox().Image).To(equal("the image", w.OtherImage))
		return
	}
	_ = s.tryOpen()
	var images []string
	for _, call := range w.calls(Create, Pull) {
		if !call.Probe {
			images = append(images, call.Image)
		}
	}
	Expect(images).To(Be("a request for "+DefaultImage, ContainElement(HaveSuffix(DefaultImage))))
}

func expectEnv(s *Session, env any) {
	Expect(probeSeen(s)).To(equal(probeVariable+" to be", cmp.Or(env.(map[string]string)[probeVariable], unset)))
}

func expectForward(s *Session, names any) {
	want := unset
	if len(names.([]string)) > 0 {
		want = hostValue
	}
	Expect(probeSeen(s)).To(equal(probeVariable+" to be", want))
}

// probeSeen returns what commands get of the probe variable. On the fake it is
// enough that a value reaches the engine, with the container or an exec.
func probeSeen(s *Session) string {
	s.open().Sandbox()
	if s.a.w.Shell {
		return s.variable(probeVariable)
	}
	sent := fmt.Sprint(s.a.w.calls(Create, Exec))
	for _, value := range []string{hostValue, probeValue} {
		if strings.Contains(sent, value) {
			return value
		}
	}
	return unset
}

func expectExtraHost(s *Session, args any) {
	if hosts := s.open().Sandbox().ExtraHosts; len(args.([]string)) > 0 {
		Expect(hosts).To(Be("the extra host "+extraHost, ContainElement(extraHost)))
	} else {
		Expect(hosts).To(Be("no extra host", BeEmpty()))
	}
}

func expectHostUser(s *Session, on any) {
	user := ""
	if on == true {
		user = fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid())
	}
	Expect(s.open().Sandbox().User).To(equal("the user", user))
}

func expectCwd(s *Session, dir any) {
	Expect(s.open().startingDirectory()).To(equal("commands to start in", dir))
}

func expectVolume(s *Session, volumes any) {
	if sandbox := s.open().Sandbox(); len(volumes.([]string)) > 0 {
		Expect(sandbox).To(HaveMount("/data", bindOf(s.a.w.Folder("data"))))
	} else {
		expectOnlyOwnBinds(sandbox)
	}
}

func expectMountCwd(s *Session, on any) {
	if sandbox := s.open().Sandbox(); on == true {
		Expect(sandbox).To(HaveMount("/workspace", bindOf(s.a.w.Folder("user"))))
	} else {
		expectOnlyOwnBinds(sandbox)
	}
}

func expectSandboxDir(s *Session, dir any) {
	root := filepath.Join(s.a.w.home, "sandboxes")
	if dir != nil {
		root = s.a.w.Folder("elsewhere")
	}
	Expect(s.open().Sandbox().hostFolder("/workspace")).To(beInside(root))
}

func expectPersistent(s *Session, on any) { expectStorage(s.open().Sandbox(), on == true) }

func expectCPU(s *Session, cpus any) {
	Expect(s.open().Sandbox().cpus()).To(Be(fmt.Sprint("a CPU limit of ", cpus), BeNumerically("==", cpus)))
}

func expectMemory(s *Session, mb any) {
	Expect(s.open().Sandbox().memory()).To(beMegabytes("a memory limit", mb.(int)))
}

func expectDisk(s *Session, mb any) {
	Expect(s.open().Sandbox().DiskBytes).To(beMegabytes("a disk limit", mb.(int)))
}

func expectShm(s *Session, size any) {
	mb, err := strconv.Atoi(strings.TrimSuffix(size.(string), "m"))
	must(err)
	Expect(s.open().Sandbox().ShmBytes).To(beMegabytes("a /dev/shm", mb))
}

func expectNetwork(s *Session, on any) {
	if network := s.open().Sandbox().Network; on == true {
		Expect(network).To(Be("a network", Not(Equal("none"))))
	} else {
		Expect(network).To(equal("the network", "none"))
	}
}

func expectPersist(s *Session, on any) {
	sandbox := s.open().Sandbox()
	s.a.Exit()
	Expect(sandbox).To(beKept(on == true))
}

func expectReaper(s *Session, on any) {
	orphan := s.a.w.oldOrphan()
	s.open().Sandbox()
	s.a.Settle()
	s.a.Exit()
	Expect(orphan).To(beKept(on == false))
}

func expectLifetime(s *Session, seconds any) {
	expectThreshold(s, 2*time.Duration(seconds.(int))*time.Second)
}

func expectTimeout(s *Session, seconds any) {
	const patience = 20
	if s.open(); seconds.(int) > patience {
		Expect(s.a.setting("timeout")).To(equal("a timeout of", textOf(seconds)))
	} else {
		Expect(s.status(fmt.Sprint("sleep ", patience))).To(equal("a 20 s command to end with the status", timedOut))
	}
}

func expectDegraded(s *Session, mode any) {
	status := "degraded"
	if mode == "fail" {
		status = "error"
	}
	s.a.w.harness.Disconnect()
	Expect(s.answer()).To(haveAnswer("the status "+status, "status", Equal(status)))
}
