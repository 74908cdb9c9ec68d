package sandbox

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("finding the CLI", func(chosen string, present []string, want string) {
	env := map[string]string{binaryVariable: chosen, "HOME": "/Users/u"}
	path, err := findCLI(
		func(name string) (string, bool) { return env[name], true },
		func(name string) (string, error) {
			if slices.Contains(present, name) {
				return name, nil
			}
			return "", exec.ErrNotFound
		})
	Expect(path).To(Equal(want))
	if want == "" {
		Expect(err).To(MatchError(ErrNoCLI))
	}
},
	Entry("a chosen path", "/x/cli", []string{"docker", "/x/cli"}, "/x/cli"),
	Entry("a chosen name", "podman", []string{"docker", "podman"}, "podman"),
	Entry("no other for a choice that is missing", "nerdctl", []string{"docker"}, ""),
	Entry("docker first", "", []string{"podman", "docker"}, "docker"),
	Entry("then podman", "", []string{"/usr/local/bin/docker", "podman"}, "podman"),
	Entry("Docker Desktop's link", "", []string{"/opt/homebrew/bin/docker", "/usr/local/bin/docker"}, "/usr/local/bin/docker"),
	Entry("Homebrew", "", []string{"/opt/homebrew/bin/docker"}, "/opt/homebrew/bin/docker"),
	Entry("the app bundle", "", []string{"/Applications/Docker.app/Contents/Resources/bin/docker"}, "/Applications/Docker.app/Contents/Resources/bin/docker"),
	Entry("an install for one user", "", []string{"/Users/u/.docker/bin/docker"}, "/Users/u/.docker/bin/docker"),
	Entry("none", "", nil, ""),
)

var _ = Describe("the CLI as a process", func() {
	sh := newProcessRunner(func(string) (string, bool) { return "sh", true })

	It("gets arguments, variables and streams, and returns its status", func(ctx SpecContext) {
		var out bytes.Buffer
		Expect(sh.Run(ctx, []string{"-c", "cat; echo $A; exit 3"}, []string{"A=b"}, bytes.NewBufferString("a"), &out, io.Discard)).To(Equal(3))
		Expect(out.String()).To(Equal("ab\n"))
	})

	It("finds the helpers beside it, also through a link", func(ctx SpecContext) {
		bundle, links := GinkgoT().TempDir(), GinkgoT().TempDir()
		Expect(os.WriteFile(bundle+"/cli", []byte("#!/bin/sh\ncredential-helper"), 0o700)).To(Succeed())
		Expect(os.WriteFile(bundle+"/credential-helper", []byte("#!/bin/sh\nexit 7"), 0o700)).To(Succeed())
		Expect(os.Symlink(bundle+"/cli", links+"/cli")).To(Succeed())
		cli := newProcessRunner(func(string) (string, bool) { return links + "/cli", true })
		Expect(cli.Run(ctx, nil, nil, nil, io.Discard, io.Discard)).To(Equal(7))
	})

	It("ends with its context", func() {
		ctx, cancel := context.WithCancel(context.Background())
		output, stdout := io.Pipe()
		go func() { _, _ = output.Read(make([]byte, 8)); cancel() }()
		Expect(sh.Run(ctx, []string{"-c", "echo up; sleep 300"}, nil, nil, stdout, io.Discard)).Error().To(MatchError(context.Canceled))
	})
})
