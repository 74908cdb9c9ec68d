package mutants_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/mutants"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/impl/adapter"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

var _ = It("Every check has a mutant, or else needs a feature that the reference lacks and has its revisions in the manual", func(ctx context.Context) {
	catalogue, err := mutants.Load()
	Expect(err).NotTo(HaveOccurred())
	var answer bytes.Buffer
	var reference struct{ Result protocol.Handshake }
	Expect(adapter.Run(ctx, "test", strings.NewReader(`{"id":1,"op":"handshake","params":{"protocol":1}}`+"\n"), &answer, GinkgoWriter)).To(Succeed())
	Expect(json.Unmarshal(answer.Bytes(), &reference)).To(Succeed())
	page, err := os.ReadFile("../../../docs/hermes.md")
	Expect(err).NotTo(HaveOccurred())
	_, table, _ := strings.Cut(string(page), "\n## Checks that the reference does not take\n")
	table, _, _ = strings.Cut(table, "\n## ")
	var globs []string
	for _, row := range regexp.MustCompile("(?m)^\\| (`[^|]+)\\|").FindAllStringSubmatch(table, -1) {
		globs = append(globs, strings.Fields(strings.NewReplacer("`", "", ",", "").Replace(row[1]))...)
	}
	shown, err := runner.Select(runner.Options{Only: globs})
	Expect(err).NotTo(HaveOccurred())

	var unproven []string
	unnamed := catalogue.Unnamed()
	for _, c := range spec.Catalogue() {
		lacked := slices.ContainsFunc(runner.Features(c), func(f string) bool { return !slices.Contains(reference.Result.Features, f) })
		if slices.Contains(unnamed, c.ID) && (!lacked || globs == nil || !slices.Contains(runner.IDs(shown), c.ID)) {
			unproven = append(unproven, c.ID)
		}
	}

	Expect(unproven).To(BeEmpty(), "see docs/mutants.md")
})
