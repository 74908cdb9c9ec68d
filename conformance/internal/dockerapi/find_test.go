package dockerapi

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("finding an engine", func() {
	BeforeEach(func() {
		for _, name := range []string{"DOCKER_HOST", "DOCKER_TLS_VERIFY", "CONTAINER_HOST"} {
			GinkgoT().Setenv(name, "")
		}
		GinkgoT().Setenv("XDG_RUNTIME_DIR", "/run/user/7")
	})

	DescribeTable("tries Docker's sockets, and then Podman's", func(ctx SpecContext, variable string, hosts ...string) {
		GinkgoT().Setenv(variable, "unix:///chosen")
		all, err := candidates(ctx, "")
		Expect(err).NotTo(HaveOccurred())
		var tried []string
		for _, c := range all {
			tried = append(tried, c.Host)
		}
		Expect(tried).To(Equal(hosts))
	},
		Entry(nil, "UNRELATED", defaultHost, "unix:///run/user/7/docker.sock", "unix:///run/user/7/podman/podman.sock", rootPodman),
		Entry(nil, "CONTAINER_HOST", defaultHost, "unix:///run/user/7/docker.sock", "unix:///chosen"),
		Entry(nil, "DOCKER_HOST", "unix:///chosen"),
	)

	DescribeTable("tells the products and their commands apart", func(ctx SpecContext, component, cliSays, product, cli string) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"Version": "1.2", "Components": [{"Name": %q}]}`, component)
		}))
		DeferCleanup(server.Close)
		bin := GinkgoT().TempDir()
		if cliSays != "" {
			Expect(os.WriteFile(filepath.Join(bin, "docker"), []byte("#!/bin/sh\necho "+cliSays), 0o755)).To(Succeed())
		}
		GinkgoT().Setenv("PATH", bin)
		GinkgoT().Setenv("DOCKER_HOST", "tcp://"+server.Listener.Addr().String())

		d, err := Find(ctx)
		Expect(d, err).To(And(HaveField("Product", product), HaveField("Version", "1.2")))
		Expect(fmt.Sprint(d.DescribeCLI())).To(MatchRegexp(cli))
	},
		Entry(nil, "Engine", "Docker version 28.2.2", Docker, "^/.*/docker<nil>$"),
		Entry(nil, "Engine", "", Docker, "install Docker's CLI"),
		Entry(nil, "Podman Engine", "Docker version 28.2.2", Podman, "^/.*/docker<nil>$"),
		Entry(nil, "Podman Engine", "podman version 5.4.2", Podman, "^the suite's own.*<nil>$"),
		Entry(nil, "Podman Engine", "docker version 5.4.2", Podman, "^the suite's own.*<nil>$"),
		Entry(nil, "Podman Engine", "", Podman, "^the suite's own.*<nil>$"),
	)
})
