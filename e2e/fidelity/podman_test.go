//go:build e2e

package fidelity_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
	"github.com/hermes-conformance/hermes-conformance/fakes/hostimage"
)

// privatePodman is the real Podman with a store of its own, which holds the test image.
func privatePodman(ctx context.Context) program {
	// Podman refuses a long path for its run root.
	root, err := os.MkdirTemp("/tmp", "hc-pod")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(os.RemoveAll, root)
	const config = `[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
`
	Expect(os.WriteFile(root+"/containers.conf", []byte(config), 0o644)).To(Succeed())
	env := slices.DeleteFunc(append(os.Environ(), "CONTAINERS_CONF="+root+"/containers.conf"),
		func(entry string) bool { return strings.HasPrefix(entry, "CONTAINER_HOST=") })
	podman := func(ctx context.Context, _ string, stdin io.Reader, args ...string) result {
		own := []string{"--root", root + "/store", "--runroot", root + "/run", "--storage-driver", "vfs"}
		return execute(ctx, "podman", env, stdin, append(own, args...))
	}
	need := func(r result) {
		if r.Status != 0 {
			testenv.Need("REQUIRE_PODMAN", "Podman", errors.New(r.Stderr))
		}
	}

	var tar bytes.Buffer
	Expect(hostimage.Write(&tar)).To(Succeed())
	need(podman(ctx, "", &tar, "import", "--quiet", "-", image))
	DeferCleanup(func(ctx SpecContext) {
		Expect(podman(ctx, "", nil, "rmi", "--force", image)).To(HaveField("Status", 0))
	})
	need(podman(ctx, "", nil, words("run --rm --pull never --network none --init IMAGE true", "")...))
	if version := podman(ctx, "", nil, "--version").Stdout; !strings.HasPrefix(version, "podman version 4.3.") {
		Skip("the fake copies the output of Podman 4.3, and this is " + version)
	}
	return podman
}

var _ = It("Podman and its dialect of the fake CLI agree, on either engine", Label("cli"), func(ctx SpecContext) {
	ways := []*way{
		newWay("real Podman", privatePodman(ctx), ""),
		newWay("fake Podman, real engine", fakePodman, realHost),
		newWay("fake Podman, fake engine", fakePodman, fakeHost),
	}
	agree(ctx, ways, parseScript(`
		0: run -d --name @a -l k=v --pull never SLEEPER
		0: create --name @b --pull never SLEEPER
		~125: create --name @b --pull never SLEEPER
		0: ps -a --format '{{.ID}}\t{{.Names}}\t{{.State}}\t{{.Status}}\t{{index .Labels "k"}}\t{{.ExitedAt}}'
		0: ps -aq -f status=created
		~125: ps --format '{{.Label "k"}}'
		0: inspect -f '{{.Id}} {{.ID}} {{.Name}} {{.Created}} {{.State.FinishedAt}} {{json .State.FinishedAt}}' @a
		125: inspect -f {{.Name}} @a @none @b
		125: container inspect @none
		~125: inspect -f {{.Nothing}} @a
		~125: info -f {{.Driver}}
		0: info -f '{{.Host.OS}} {{if .Store.GraphDriverName}}yes{{end}}'
		0: version -f {{.Client.Os}}
		125: start @none
		125: stop @none
		125: exec @none true
		1: rm @none
		0: rm -f @none
		0: exec @a true
		255: exec @b true
		~125: kill @b
		0: start @a
		~2: rm @a
		0: pause @a
		0: ps --format {{.Names}}
		0: ps -a --format '{{.Names}} {{.State}}'
		0: inspect -f '{{.State.Status}} {{.State.Running}} {{.State.Paused}}' @a
		255: exec @a true
		~125: start @a
		0: unpause @a
		0: stop @a
		0: wait @a
		0: inspect -f '{{.State.Status}}\t{{.State.FinishedAt}}\t{{json .State.FinishedAt}}' @a
		0: start @b
		0: ps -a --format '{{.Names}} {{.State}} {{.ExitCode}}'`))

	for _, w := range ways {
		var listed []struct {
			ID, State string
			Names     []string
			Labels    map[string]string
			ExitedAt  int64
		}
		Expect(json.Unmarshal([]byte(w.must(ctx, "ps -a --format '{{json .}}'")), &listed)).To(Succeed(), w.name)
		Expect(listed).To(HaveExactElements(
			And(HaveField("ID", HaveLen(64)), HaveField("Names", ConsistOf(w.token+"-a")), HaveField("State", "exited"),
				HaveField("Labels", HaveKeyWithValue("k", "v")), HaveField("ExitedAt", BeNumerically(">", 0))),
			HaveField("State", "running")), w.name)
	}
})
