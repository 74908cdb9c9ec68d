package survey

import (
	"context"
	"fmt"

	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// List adds what a feature lists to an inventory: the settings, or the routes under both gates.
func (s Subject) List(ctx context.Context, feature string, into *spec.Inventory) error {
	if feature == protocol.FeatureSettings {
		_, err := s.observe(ctx, func(ctx context.Context, v visit) (_ values, err error) {
			into.Settings, err = v.listSettings(ctx)
			return nil, err
		})
		return err
	}
	for _, host := range []string{tokenHost, oauthHost} {
		if _, err := s.observe(ctx, func(ctx context.Context, v visit) (values, error) {
			_, routes, err := v.listRoutes(ctx, host)
			into.Routes = append(into.Routes, routes...)
			return nil, err
		}); err != nil {
			return err
		}
	}
	return nil
}

func (v visit) listSettings(ctx context.Context) ([]protocol.Setting, error) {
	var listed protocol.SettingsResult
	if err := v.agent.Call(ctx, protocol.OpSettings, nil, &listed); err != nil {
		return nil, fmt.Errorf("listing the settings failed: %w", err)
	}
	return listed.Settings, withinLimit("settings", len(listed.Settings))
}

func withinLimit(what string, n int) error {
	if n > spec.MaxListed {
		return fmt.Errorf("the adapter listed %d %s, and the limit is %d", n, what, spec.MaxListed)
	}
	return nil
}
