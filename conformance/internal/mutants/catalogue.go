// Package mutants proves the suite itself. It builds the reference with small
// bugs, which the checks must catch, and with sound changes, which they must
// accept. The changes reach the compiler as overlays, so impl/ stays as it is.
package mutants

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

//go:embed catalogue
var builtIn embed.FS

// Program is an adapter to build.
type Program struct {
	Name string
	// Main is the folder of another adapter than the reference, from the root of the module.
	Main  string
	Edits []Edit
}

// Mutant is the reference with one bug.
type Mutant struct {
	Program `yaml:",inline"`
	Bug     string
	// Historic marks a kind of bug that Hermes Agent has had.
	Historic bool
	// CaughtBy has globs for the checks that must each find their promise broken.
	CaughtBy []string `yaml:"caught-by"`
	// HoldsUp has globs for checks that the bug leaves nothing to judge. They
	// must fail at their setup or control, and not pass.
	HoldsUp []string `yaml:"holds-up"`
	// Spares has globs for neighbours, which must pass unless named above. A
	// whole id is spared even if a glob of CaughtBy matches it.
	Spares []string
	// Docker is set when only a real daemon shows the bug, although the checks
	// run on the fake too.
	Docker bool
	// Each makes an entry a family: one mutant for each row, with the row's
	// values in place of <name>.
	Each []map[string]string
}

// Variant is a sound implementation that differs from the reference.
type Variant struct {
	Program    `yaml:",inline"`
	Difference string
	// Areas are those that the difference can touch.
	Areas []string
	// Edition is the one that it follows. The default is the newest.
	Edition string
	// Docker is set when the checks that the fake can run are to be repeated on
	// a real daemon.
	Docker bool
}

// Catalogue is what there is to prove.
type Catalogue struct {
	// Base is what every mutant and variant starts from: the reference, with
	// whatever it needs for every check to apply to it.
	Base     Program
	Mutants  []Mutant
	Variants []Variant

	checks []spec.Check
}

// Load returns the catalogue that is built in.
func Load() (Catalogue, error) {
	var checks []spec.Check
	for _, c := range spec.Catalogue() {
		checks = append(checks, c.Expand(sampleInventory())...)
	}
	return Read(builtIn, checks)
}

// sampleInventory is the part of the reference's that the open-world checks are proven on.
func sampleInventory() *spec.Inventory {
	return &spec.Inventory{
		EntryPoints: []string{protocol.EntryCLI, protocol.EntryGateway},
		Tools:       []string{protocol.ToolTerminal, protocol.ToolFile, protocol.ToolCode},
		Settings:    []protocol.Setting{{Key: "terminal.docker_shm_size", Variable: "TERMINAL_DOCKER_SHM_SIZE"}},
		Routes:      []protocol.Route{{Path: "/api/auth/me"}, {Path: "/api/model/info"}},
	}
}

// Read reads base.yaml, mutants/*.yaml and variants.yaml in the folder catalogue.
func Read(files fs.FS, checks []spec.Check) (Catalogue, error) {
	base, baseErr := readLists[Edit](files, "catalogue/base.yaml")
	families, mutantsErr := readLists[Mutant](files, "catalogue/mutants/*.yaml")
	variants, variantsErr := readLists[Variant](files, "catalogue/variants.yaml")
	c := Catalogue{Base: Program{Name: "reference", Edits: base}, Variants: variants, checks: checks}
	for _, family := range families {
		c.Mutants = append(c.Mutants, family.members()...)
	}
	return c, errors.Join(baseErr, mutantsErr, variantsErr, c.validate())
}

func readLists[T any](files fs.FS, glob string) ([]T, error) {
	names, err := fs.Glob(files, glob)
	if err != nil {
		return nil, err
	}
	var all []T
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		decoder := yaml.NewDecoder(bytes.NewReader(text))
		decoder.KnownFields(true)
		var list []T
		if err := decoder.Decode(&list); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, list...)
	}
	return all, nil
}

// mustCatch says whether the check has to find its promise broken.
func (m Mutant) mustCatch(c spec.Check) bool {
	return anyMatches(m.CaughtBy, c) && !slices.Contains(m.Spares, c.ID)
}

// globs name every check that is run on the mutant.
func (m Mutant) globs() []string { return slices.Concat(m.CaughtBy, m.HoldsUp, m.Spares) }

func (m Mutant) members() []Mutant {
	if m.Each == nil {
		return []Mutant{m}
	}
	var members []Mutant
	for _, row := range m.Each {
		var pairs []string
		for name, value := range row {
			pairs = append(pairs, "<"+name+">", value)
		}
		fill := strings.NewReplacer(pairs...).Replace
		// A row's value may hold several globs.
		globs := func(list []string) []string { return strings.Fields(fill(strings.Join(list, " "))) }
		member := m
		member.Name, member.Bug, member.Each, member.Edits = fill(m.Name), fill(m.Bug), nil, nil
		member.CaughtBy, member.HoldsUp, member.Spares = globs(m.CaughtBy), globs(m.HoldsUp), globs(m.Spares)
		for _, e := range m.Edits {
			member.Edits = append(member.Edits, Edit{fill(e.In), fill(e.Old), fill(e.New)})
		}
		members = append(members, member)
	}
	return members
}

// plainName suits a file, as which a program is started.
var plainName = regexp.MustCompile(`^[\w-]+$`)

func (c Catalogue) validate() error {
	var errs []error
	require := func(holds bool, p Program, complaint string) {
		if !holds {
			errs = append(errs, fmt.Errorf("%q %s", p.Name, complaint))
		}
	}
	taken := map[string]bool{c.Base.Name: true}
	common := func(p Program, globs []string) {
		require(!taken[p.Name] && plainName.MatchString(p.Name), p, "needs a name of its own, of letters, digits, _ and -")
		require(len(p.Edits) > 0 || p.Main != "", p, "has no edits")
		taken[p.Name] = true
		for _, glob := range globs {
			require(len(named(c.checks, glob)) > 0, p, "names "+glob+", which is no check, contract or area")
		}
	}
	for _, m := range c.Mutants {
		common(m.Program, m.globs())
		require(m.Bug != "" && slices.ContainsFunc(c.checks, m.mustCatch), m.Program, "needs a bug and a caught-by")
	}
	for _, v := range c.Variants {
		common(v.Program, v.Areas)
		require(v.Difference != "" && len(v.Areas) > 0, v.Program, "needs a difference and areas")
		require(v.Edition == "" || slices.Contains(spec.Editions(), v.Edition), v.Program, "names an unknown edition")
	}
	return errors.Join(errs...)
}

func anyMatches(globs []string, c spec.Check) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return runner.Matches(glob, c) })
}

// named returns the checks whose id, contract or area a glob matches.
func named(checks []spec.Check, globs ...string) []spec.Check {
	return slices.DeleteFunc(slices.Clone(checks), func(c spec.Check) bool { return !anyMatches(globs, c) })
}

// Unnamed returns the ids of the checks that no mutant names.
func (c Catalogue) Unnamed() []string {
	return runner.IDs(slices.DeleteFunc(slices.Clone(c.checks), func(check spec.Check) bool {
		return slices.ContainsFunc(c.Mutants, func(m Mutant) bool { return m.mustCatch(check) })
	}))
}

// SelectMutants returns the mutants for which a glob matches the name, or the
// id, contract or area of a check that must catch it. No globs means all.
func (c Catalogue) SelectMutants(globs []string) ([]Mutant, error) {
	return choose(c.Mutants, globs, func(glob string, m Mutant) bool {
		return matches(glob, m.Name) || slices.ContainsFunc(named(c.checks, glob), m.mustCatch)
	})
}

// SelectVariants returns the variants whose name a glob matches. No globs means all.
func (c Catalogue) SelectVariants(globs []string) ([]Variant, error) {
	return choose(c.Variants, globs, func(glob string, v Variant) bool { return matches(glob, v.Name) })
}

func matches(glob, name string) bool {
	matched, _ := path.Match(glob, name) // A malformed glob matches nothing, which choose reports.
	return matched
}

func choose[T any](all []T, globs []string, match func(glob string, item T) bool) ([]T, error) {
	for _, glob := range globs {
		if !slices.ContainsFunc(all, func(item T) bool { return match(glob, item) }) {
			return nil, fmt.Errorf("%q matches nothing in the catalogue", glob)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool {
		return len(globs) > 0 && !slices.ContainsFunc(globs, func(glob string) bool { return match(glob, item) })
	}), nil
}
