//go:build e2e

package testenv

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/ory/dockertest/v3"
	dc "github.com/ory/dockertest/v3/docker"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/dockercli"
	"github.com/hermes-conformance/hermes-conformance/fakes/hostimage"
)

// Image builds the host image, and returns its random tag. The cleanup of any
// image also removes the containers that are still made from it.
func Image() string {
	GinkgoHelper()
	folder := GinkgoT().TempDir()
	Expect(os.WriteFile(filepath.Join(folder, "root.tar"), hostFiles(), 0o644)).To(Succeed())
	return BuildImage(folder, "FROM scratch", "ADD root.tar /")
}

// BuildImage builds the lines of a Dockerfile with the files in folder.
func BuildImage(folder string, lines ...string) string {
	GinkgoHelper()
	pool, err := dockertest.NewPool(Docker())
	Expect(err).NotTo(HaveOccurred())
	Expect(os.WriteFile(filepath.Join(folder, "Dockerfile"), []byte(strings.Join(lines, "\n")), 0o644)).To(Succeed())
	tag := newTag()
	// Without the cache the image has an id of its own, so that the ancestor filter finds no one else's containers.
	Expect(pool.Client.BuildImage(dc.BuildImageOptions{
		Name: tag, ContextDir: folder, NoCache: true, ForceRmTmpContainer: true, NetworkMode: "none", OutputStream: GinkgoWriter,
	})).To(Succeed())
	removeLater(tag)
	return tag
}

// BareImage imports the host image. Like the fake engine's images it has no
// settings, whereas a build always adds a PATH.
func BareImage() string {
	GinkgoHelper()
	tag := newTag()
	// The message gives the image an id of its own.
	_, err := docker(hostFiles(), "import", "--message", tag, "-", tag)
	Expect(err).NotTo(HaveOccurred())
	removeLater(tag)
	return tag
}

func hostFiles() []byte {
	GinkgoHelper()
	var root bytes.Buffer
	Need("REQUIRE_DOCKER", "a test image", hostimage.Write(&root))
	return root.Bytes()
}

func newTag() string { return "hermes-conformance-e2e:" + dockercli.Random() }

func removeLater(tag string) {
	DeferCleanup(func() {
		Eventually(removeImage, dockerTimeout, 200*time.Millisecond).WithArguments(tag).Should(Succeed())
	})
}

func removeImage(tag string) error {
	ids, err := docker(nil, "ps", "--all", "--quiet", "--filter", "ancestor="+tag)
	if err == nil && ids != "" {
		_, err = docker(nil, append([]string{"rm", "--force", "--volumes"}, strings.Fields(ids)...)...)
	}
	if err == nil {
		_, err = docker(nil, "rmi", "--force", tag)
	}
	return err
}
