package runner

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Latest names the newest edition.
const Latest = "latest"

// namedEdition reads a release, a series such as "0.18", which means its
// newest release, or Latest.
func namedEdition(name string) (string, error) {
	bare := strings.TrimPrefix(name, "v")
	for _, edition := range slices.Backward(spec.Editions()) {
		if name == Latest || edition == bare || edition[:strings.LastIndex(edition, ".")] == bare {
			return edition, nil
		}
	}
	return "", fmt.Errorf("there is no edition %q; the editions are %s and %s", name, strings.Join(spec.Editions(), ", "), Latest)
}

// chooseEdition returns the edition of a run, from --edition or else from the
// handshake. The note is set if the suite does not know the handshake's.
func chooseEdition(flag, declared string) (edition, note string, err error) {
	editions := spec.Editions()
	switch {
	case flag != "":
		edition, err = namedEdition(flag)
		return edition, "", err
	case declared == "":
		return editions[0], "", nil
	}
	if edition, err := namedEdition(declared); err == nil {
		return edition, "", nil
	}
	version := releaseNumbers(declared)
	if version == nil {
		return "", "", fmt.Errorf(`the adapter's handshake has %q in "edition", which takes a Hermes release such as %s; --edition overrides it`,
			declared, editions[0])
	}
	for _, edition := range slices.Backward(editions) {
		if slices.Compare(releaseNumbers(edition), version) <= 0 {
			return edition, "the nearest older edition, since the suite does not know " + declared, nil
		}
	}
	return editions[0], "the oldest edition, since the suite does not know " + declared, nil
}

// releaseNumbers ignores a suffix, as in 0.21.0rc1. It returns nil for no version.
func releaseNumbers(version string) (numbers []int) {
	for i, digits := range regexp.MustCompile(`^v?(\d+)\.(\d+)(?:\.(\d+))?`).FindStringSubmatch(version) {
		if n, _ := strconv.Atoi(digits); i > 0 {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// Editions says in words which editions have the check.
func Editions(c spec.Check) string {
	if c.Until == "" {
		return "from " + c.From
	}
	return "from " + c.From + " until " + c.Until
}
