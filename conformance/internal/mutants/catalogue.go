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
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

//go:embed catalogue
var builtIn embed.FS

// Program is an adapter to build. The zero value is the reference.
type Program struct {
	Name string
	// Main is the folder of another adapter, from the root of the module.
	Main  string
	Edits []Edit
}

// Mutant is the reference with one bug.
type Mutant struct {
	Program `yaml:",inline"`
	Bug     string
	// Historic marks a kind of bug that Hermes Agent has had.
	Historic bool
	// CaughtBy names checks, which must each fail, and contracts, of which some
	// check must.
	CaughtBy []string `yaml:"caught-by"`
	// Docker is set when only a real daemon shows the bug, although the checks
	// run on the fake too.
	Docker bool
}

// Variant is a sound implementation that differs from the reference.
type Variant struct {
	Program    `yaml:",inline"`
	Difference string
	// Areas are those that the difference can touch.
	Areas []string
	// Docker is set when the checks that the fake can run are to be repeated on
	// a real daemon.
	Docker bool
}

// Catalogue is what there is to prove.
type Catalogue struct {
	Mutants  []Mutant
	Variants []Variant
}

// Load returns the catalogue that is built in.
func Load() (Catalogue, error) { return Read(builtIn) }

// Read reads catalogue/mutants/*.yaml and catalogue/variants.yaml.
func Read(files fs.FS) (Catalogue, error) {
	mutants, mutantsErr := readLists[Mutant](files, "catalogue/mutants/*.yaml")
	variants, variantsErr := readLists[Variant](files, "catalogue/variants.yaml")
	c := Catalogue{mutants, variants}
	return c, errors.Join(mutantsErr, variantsErr, c.validate())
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

func (c Catalogue) validate() error {
	var errs []error
	require := func(holds bool, p Program, complaint string) {
		if !holds {
			errs = append(errs, fmt.Errorf("%q %s", p.Name, complaint))
		}
	}
	taken := map[string]bool{"": true}
	distinct := func(p Program) {
		require(!taken[p.Name], p, "needs a name of its own")
		require(len(p.Edits) > 0 || p.Main != "", p, "has no edits")
		taken[p.Name] = true
	}
	checks, areas := spec.Checks(), spec.Areas()
	for _, m := range c.Mutants {
		distinct(m.Program)
		require(m.Bug != "" && len(m.CaughtBy) > 0, m.Program, "needs a bug and a caught-by")
		for _, name := range m.CaughtBy {
			require(len(named(checks, name)) > 0, m.Program, "names "+name+", which is no check or contract")
		}
	}
	for _, v := range c.Variants {
		distinct(v.Program)
		require(v.Difference != "" && len(v.Areas) > 0, v.Program, "needs a difference and areas")
		for _, area := range v.Areas {
			require(slices.Contains(areas, area), v.Program, "names "+area+", which is no area")
		}
	}
	return errors.Join(errs...)
}

// named returns the checks whose id or contract is among the names.
func named(checks []spec.Check, names ...string) []spec.Check {
	return slices.DeleteFunc(slices.Clone(checks), func(c spec.Check) bool {
		return !slices.Contains(names, c.ID) && !slices.Contains(names, c.Contract)
	})
}

// SelectMutants returns the mutants for which a glob matches the name, or the
// id, contract or area of a check that must catch it. No globs means all.
func (c Catalogue) SelectMutants(globs []string) ([]Mutant, error) {
	checks := spec.Checks()
	return choose(c.Mutants, globs, func(glob string, m Mutant) bool {
		return matches(glob, m.Name) ||
			slices.ContainsFunc(named(checks, m.CaughtBy...), func(c spec.Check) bool { return runner.Matches(glob, c) })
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
