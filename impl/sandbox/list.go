package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

const (
	// A call for many containers gets batchLimit, and batchShare for each.
	batchLimit = 3 * time.Second
	batchShare = 50 * time.Millisecond
	// batchSize keeps a command line far below any system's limit.
	batchSize = 1000
	// maxSingles bounds the calls at once for containers that a batch missed.
	maxSingles  = 8
	singleLimit = 7 * time.Second
)

// Container describes a sandbox container.
type Container struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Task and Profile are the labels' values, so unusual characters are "_".
	Task    string `json:"task"`
	Profile string `json:"profile"`
	// State is the engine's word, such as "running", "paused" or "exited".
	State   string    `json:"state"`
	Image   string    `json:"image"`
	Created time.Time `json:"created"`
	// Finished is the time of its last exit, or zero if that is unknown.
	Finished time.Time `json:"finished,omitzero"`
}

// ListOptions choose what List returns.
type ListOptions struct {
	// AllProfiles includes the containers of every profile and home.
	AllProfiles bool
}

// List returns the profile's sandbox containers in any state, newest first,
// whichever process made them. With an error, it returns those it could describe.
func (m *Manager) List(ctx context.Context, options ListOptions) ([]Container, error) {
	found, err := m.survey(ctx, m.config(), options.AllProfiles)
	if err != nil {
		return nil, err
	}
	containers, err := m.describe(ctx, found)
	slices.SortStableFunc(containers, func(a, b Container) int { return b.Created.Compare(a.Created) })
	return containers, err
}

// survey lists the sandbox containers of this profile and home, or of all.
func (m *Manager) survey(ctx context.Context, cfg config.Config, all bool, filters ...string) ([]listed, error) {
	filters = append(filters, markerFilter)
	if all {
		return m.engine.list(ctx, filters...)
	}
	found, err := m.engine.list(ctx, append(filters, profileFilter(cfg.Profile))...)
	return slices.DeleteFunc(found, func(c listed) bool { return !sameHome(c.labels, cfg.Home) }), err
}

func (m *Manager) describe(ctx context.Context, found []listed) ([]Container, error) {
	ids := make([]string, len(found))
	for i, c := range found {
		ids[i] = c.id
	}
	return inBatches(ids, func(limit time.Duration, ids []string) (map[string]Container, error) {
		details, err := m.engine.inspect(ctx, limit, ids...)
		described := map[string]Container{}
		for _, c := range details {
			described[c.ID] = Container{
				ID: c.ID, Name: strings.TrimPrefix(c.Name, "/"), State: parseState(c.State.Status), Image: c.Config.Image,
				Task: c.Config.Labels[labelTask], Profile: c.Config.Labels[labelProfile],
				Created: parseTime(c.Created), Finished: parseTime(c.State.FinishedAt),
			}
		}
		return described, err
	})
}

// inBatches makes one call for many containers, and returns the results in the
// order of ids. One container can hang or fail a whole call, so each that the
// call missed gets a call of its own. One that has gone is no error.
func inBatches[T any](ids []string, call func(limit time.Duration, ids []string) (map[string]T, error)) ([]T, error) {
	results := make([]T, 0, len(ids))
	var errs []error
	for batch := range slices.Chunk(ids, batchSize) {
		together, _ := call(batchLimit+time.Duration(len(batch))*batchShare, batch)
		answers, failures := make([]map[string]T, len(batch)), make([]error, len(batch))
		var singles errgroup.Group
		singles.SetLimit(maxSingles)
		for i, id := range batch {
			answers[i] = together
			if _, ok := together[id]; !ok {
				singles.Go(func() error { answers[i], failures[i] = call(singleLimit, []string{id}); return nil })
			}
		}
		_ = singles.Wait()
		for i, id := range batch {
			if answer, ok := answers[i][id]; ok {
				results = append(results, answer)
			}
			if err := failures[i]; err != nil && !errors.Is(err, errGone) {
				errs = append(errs, fmt.Errorf("container %s: %w", short(id), err))
			}
		}
	}
	return results, errors.Join(errs...)
}
