package config_test

import (
	"os"
	"path/filepath"
	"testing"
	"unicode/utf16"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

func TestConfig(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Config")
}

// home is a Hermes home in a temporary folder.
type home string

func newHome() home {
	GinkgoHelper()
	dir, err := filepath.EvalSymlinks(GinkgoT().TempDir())
	Expect(err).NotTo(HaveOccurred())
	return home(dir)
}

func (h home) path(name string) string { return filepath.Join(string(h), name) }

func (h home) with(name, text string) home {
	GinkgoHelper()
	Expect(os.WriteFile(h.path(name), []byte(text), 0o644)).To(Succeed())
	return h
}

func (h home) read(name string) string {
	GinkgoHelper()
	data, err := os.ReadFile(h.path(name))
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func (h home) options(environ ...string) config.Options {
	return config.Options{Home: string(h), Environ: append([]string{"HOME=/home/me"}, environ...)}
}

func (h home) load(environ ...string) config.Config {
	GinkgoHelper()
	c, err := config.Load(h.options(environ...))
	Expect(err).NotTo(HaveOccurred())
	return c
}

func (h home) loadError(environ ...string) error {
	_, err := config.Load(h.options(environ...))
	return err
}

// values has each setting as text, by its key.
func values(c config.Config) map[string]string {
	all := map[string]string{}
	for _, s := range c.Settings() {
		all[s.Key] = s.Text()
	}
	return all
}

func inUTF16(s string, bigEndian bool) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		b = append(b, byte(unit), byte(unit>>8))
	}
	return string(b)
}
