package config_test

import (
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

var _ = It("docs/config.md has the current table of keys", func() {
	const path, begin, end = "../../docs/config.md", "<!-- keys: generated -->\n", "<!-- end of keys -->\n"
	table := "| Key | Default | Meaning |\n|---|---|---|\n"
	for _, k := range config.Keys() {
		table += fmt.Sprintf("| `%s` | `%s` | %s |\n", strings.TrimPrefix(k.Name, "terminal."), k.Default, k.Help)
	}
	page, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	before, rest, _ := strings.Cut(string(page), begin)
	current, after, found := strings.Cut(rest, end)
	Expect(found).To(BeTrue(), "the page has lost its markers")
	if os.Getenv("UPDATE_DOCS") == "1" {
		Expect(os.WriteFile(path, []byte(before+begin+table+end+after), 0o644)).To(Succeed())
		return
	}
	Expect(current).To(Equal(table), "run: UPDATE_DOCS=1 go test ./impl/config")
})
