package hostimage_test

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"io"
	"path"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/fakes/hostimage"
)

func TestHostImage(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "fakes/hostimage")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("the disk is full") }

var _ = Describe("Write", func() {
	if runtime.GOOS != "linux" {
		It("says why this host cannot give an image", func() {
			Expect(hostimage.Write(io.Discard)).To(MatchError(ContainSubstring(runtime.GOOS)))
		})
		return
	}

	It("holds a shell with its libraries, each entry after its folder", func() {
		var image bytes.Buffer
		Expect(hostimage.Write(&image)).To(Succeed())
		modes, bases := map[string]int64{".": 0}, map[string]bool{}
		var bash []byte
		for archive := tar.NewReader(&image); ; {
			h, err := archive.Next()
			if errors.Is(err, io.EOF) {
				break
			}
			Expect(err).NotTo(HaveOccurred())
			name := strings.TrimSuffix(h.Name, "/")
			Expect(modes).To(And(HaveKey(path.Dir(name)), Not(HaveKey(name))))
			modes[name], bases[path.Base(name)] = h.Mode, true
			if name == "usr/bin/bash" {
				bash, err = io.ReadAll(archive)
				Expect(err).NotTo(HaveOccurred())
			}
		}

		Expect(modes).To(And(HaveKeyWithValue("tmp", int64(0o1777)), HaveKey("root"), HaveKey("etc/passwd"),
			HaveKey("bin"), HaveKey("usr/bin/sh"), HaveKey("usr/bin/env"), HaveKey("usr/bin/sleep")))
		program, err := elf.NewFile(bytes.NewReader(bash))
		Expect(err).NotTo(HaveOccurred())
		Expect(program.ImportedLibraries()).To(Or(BeEmpty(), HaveEach(BeKeyOf(bases))))
	})

	It("gives the same bytes each time", func() {
		first, second := sha256.New(), sha256.New()
		Expect(hostimage.Write(first)).To(Succeed())
		Expect(hostimage.Write(second)).To(Succeed())
		Expect(first.Sum(nil)).To(Equal(second.Sum(nil)))
	})

	It("reports a failed write", func() {
		Expect(hostimage.Write(fullDisk{})).To(MatchError(ContainSubstring("the disk is full")))
	})
})
