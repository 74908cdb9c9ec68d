// Package survey observes what no contract covers, so that two revisions can be
// compared in it: the default container, the settings and the open routes.
package survey

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/harness"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// Subject is an implementation, and the way to fresh surroundings for it.
type Subject struct {
	Handshake protocol.Handshake
	Harness   func(spec.Needs) (*harness.Harness, error)
}

// values are observations by name. None is "".
type values map[string]string

// Compare observes each topic on both sides.
func Compare(ctx context.Context, base, head Subject) []report.Topic {
	compare := func(name string, observe func(Subject, context.Context) (values, error)) report.Topic {
		topic := report.Topic{Name: name, Items: []report.Item{}}
		before, baseErr := observe(base, ctx)
		after, headErr := observe(head, ctx)
		switch {
		case baseErr != nil && headErr != nil && baseErr.Error() == headErr.Error():
			topic.Missing = "on both sides " + baseErr.Error()
		case baseErr != nil:
			topic.Missing = "on the base " + baseErr.Error()
		case headErr != nil:
			topic.Missing = "on the head " + headErr.Error()
		default:
			either := maps.Clone(before)
			maps.Copy(either, after)
			for _, name := range slices.Sorted(maps.Keys(either)) {
				if before[name] != after[name] {
					topic.Items = append(topic.Items, report.Item{Name: name, Base: before[name], Head: after[name]})
				}
			}
			topic.Same = len(either) - len(topic.Items)
		}
		return topic
	}
	return []report.Topic{compare("container", Subject.container), compare("settings", Subject.settings), compare("routes", Subject.openRoutes)}
}

func (s Subject) declares(feature string) error {
	if !slices.Contains(s.Handshake.Features, feature) {
		return fmt.Errorf("the adapter does not declare the feature %q", feature)
	}
	return nil
}

// visit is one agent process, with no setting but the backend.
type visit struct {
	*harness.Harness
	agent spec.Process
}

const visitWait = 2 * time.Minute

// observe starts an agent for look, and words what that finds as any other run would.
func (s Subject) observe(ctx context.Context, look func(context.Context, visit) (values, error)) (values, error) {
	// The fake engine shows the same on any machine, and takes a disk limit.
	h, err := s.Harness(spec.Needs{Fake: !s.Handshake.NeedsShell, Quota: true})
	if err != nil {
		return nil, err
	}
	defer h.Remove(context.WithoutCancel(ctx))
	defer h.Stop()
	facts := h.Facts()
	ctx, cancel := context.WithTimeout(ctx, time.Duration(float64(visitWait)*facts.TimeoutScale))
	defer cancel()

	profile := "hc-" + strings.ToLower(rand.Text()[:10])
	home, user := filepath.Join(facts.Dir, "profiles", profile), filepath.Join(facts.Dir, "user")
	if err := errors.Join(os.MkdirAll(home, 0o755), os.Mkdir(user, 0o755)); err != nil {
		return nil, err
	}
	general := strings.NewReplacer(home, "$HERMES_HOME", user, "$HOME", facts.Dir+"/tmp", "$TMPDIR", facts.Dir, "…", profile, "PROFILE")
	agent, err := h.Launch(ctx, spec.Launch{Dir: user, Env: map[string]string{"HOME": user, "HERMES_HOME": home, "TERMINAL_ENV": "docker"}})
	var found values
	if err == nil {
		found, err = look(ctx, visit{h, agent})
	}
	if err != nil {
		return nil, errors.New(h.Redact(general.Replace(err.Error())))
	}
	worded := values{}
	for name, value := range found {
		worded[h.Redact(general.Replace(name))] = h.Redact(general.Replace(value))
	}
	return worded, nil
}

// settings has the default of each key.
func (s Subject) settings(ctx context.Context) (values, error) {
	if err := s.declares(protocol.FeatureSettings); err != nil {
		return nil, err
	}
	return s.observe(ctx, func(ctx context.Context, v visit) (values, error) {
		listed, err := v.listSettings(ctx)
		if err != nil {
			return nil, err
		}
		found := values{}
		for _, setting := range listed {
			if found[setting.Key] = asJSON(setting.Default); setting.Default == nil {
				found[setting.Key] = "(no default)"
			}
		}
		return found, nil
	})
}

func asJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	return strings.TrimSpace(text.String())
}
