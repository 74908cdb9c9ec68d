package adapter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// Handshake greets the adapter, and returns its answer with the defaults filled
// in. edition is the one to ask for, if any.
func (p *Process) Handshake(ctx context.Context, wait time.Duration, edition string) (protocol.Handshake, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, wait, limit(wait))
	defer cancel()
	var h protocol.Handshake
	if err := p.Call(ctx, protocol.OpHandshake, protocol.HandshakeParams{Protocol: protocol.Version, Edition: edition}, &h); err != nil {
		return h, err
	}
	switch {
	case h.Protocol == 0:
		return h, fmt.Errorf(`the adapter's handshake lacks "protocol": %d`, protocol.Version)
	case h.Protocol != protocol.Version:
		return h, fmt.Errorf("the adapter speaks protocol %d, and this suite speaks %d", h.Protocol, protocol.Version)
	case h.Name == "" || h.Version == "":
		return h, errors.New(`the adapter's handshake needs a "name" and a "version"`)
	}
	h.Name, h.Version = clip(h.Name, maxQuote), clip(h.Version, maxQuote)
	h.Edition, h.Commit = clip(h.Edition, maxQuote), clip(h.Commit, maxQuote)

	var areas []string
	for _, c := range spec.Catalogue() {
		areas = append(areas, c.Area)
	}
	var transport []string
	if h.Transport != "" {
		transport = []string{h.Transport}
	}
	err := errors.Join(
		choose("areas", &h.Areas, slices.Compact(areas), "label", "reuse", "cleanup", "reaper", "identity", "race", "leak"),
		choose("entry_points", &h.EntryPoints, []string{protocol.EntryCLI, protocol.EntryGateway, protocol.EntryTUI}, protocol.EntryCLI),
		choose("tools", &h.Tools, []string{protocol.ToolTerminal, protocol.ToolFile, protocol.ToolCode}, protocol.ToolTerminal),
		choose("close_ways", &h.CloseWays, []string{protocol.WayClose, protocol.WayAgent, protocol.WayTurn}, protocol.WayClose),
		choose("transport", &transport, []string{protocol.TransportCLI, protocol.TransportAPI}, protocol.TransportCLI),
	)
	h.Transport = transport[0]
	return h, err
}

// choose refuses an unknown value, because a typo would silently skip checks.
func choose(field string, values *[]string, known []string, defaults ...string) error {
	if len(*values) == 0 {
		*values = defaults
	}
	for _, value := range *values {
		if !slices.Contains(known, value) {
			return fmt.Errorf("the adapter's handshake has %q in %q, which takes: %s",
				clip(value, maxQuote), field, strings.Join(known, ", "))
		}
	}
	return nil
}
