//go:build e2e

package fidelity_test

import (
	"context"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// These scenarios rest on something that Podman does in another way than Docker.
var _ = BeforeEach(func() {
	why := map[string]string{
		"health":                           "runs health checks only through systemd",
		"volumes":                          "lists a volume that passes any one filter",
		"an image with no command":         "accepts a container with nothing to run",
		"settings that the daemon refuses": "accepts many of them",
		"calls in the wrong state":         "has no one status for a container that never ran",
	}[CurrentSpecReport().LeafNodeText]
	if onPodman && why != "" {
		Skip("Podman " + why)
	}
})

// podmanVariables are those that Podman adds to a container, in any order.
var podmanVariables = regexp.MustCompile(` ` + podmanVariable + `|\b` + podmanVariable + ` `)

const podmanVariable = `(container=podman|TERM=xterm|PATH=[^\s\]]+)`

// awaitCleanup waits out the state that Podman shows between an exit and its cleanup.
func (w *way) awaitCleanup(ctx context.Context) {
	if onPodman {
		Eventually(w.containers).WithArguments(ctx).ShouldNot(ContainElement(HaveField("State.Status", BeEquivalentTo("stopped"))))
	}
}

var _ = It("four ways agree on a storage option that no driver has", func(ctx SpecContext) {
	if strings.Contains(realCLI(ctx, realHost, nil, "info", "--format", "{{.DriverStatus}}").Stdout, "io.containerd.snapshotter") || onPodman {
		Skip("the fake refuses it as Docker's own drivers do, and the containerd store ignores every option")
	}
	agree(ctx, fourWays(), parseScript("~1: create --storage-opt odd=1m SLEEPER"))
})
