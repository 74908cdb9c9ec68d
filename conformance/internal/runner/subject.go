package runner

import (
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/harness"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/survey"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Subject is the implementation of a prepared run, to be observed outside any check.
func (r *Run) Subject() survey.Subject {
	return survey.Subject{Handshake: r.handshake, Harness: func(needs spec.Needs) (*harness.Harness, error) {
		return harness.New(r.fixtures.Config, int(r.numbers.Add(1)), needs)
	}}
}
