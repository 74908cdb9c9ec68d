package engine_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("An added image shows its entrypoint, and hands it to a container that names none", func() {
	d := newDaemon(false)
	d.AddImage("supervised", "/init")
	d.plant("inherits", `{"Image":"supervised","Cmd":["true"]}`)
	d.plant("clears", `{"Image":"supervised","Cmd":["true"],"Entrypoint":[""]}`)
	entrypoint := func(path string) []string {
		return read[struct{ Config struct{ Entrypoint []string } }](d.call("GET " + path + "/json")).Config.Entrypoint
	}

	Expect(entrypoint("/images/supervised")).To(ConsistOf("/init"))
	Expect(entrypoint("/containers/inherits")).To(ConsistOf("/init"))
	Expect(entrypoint("/containers/clears")).To(BeEmpty())
})
