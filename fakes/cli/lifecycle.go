package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/moby/moby/api/types/container"
	"github.com/spf13/pflag"
)

// maxParallel is how many containers the real command works on at once.
const maxParallel = 50

// each makes one call per container, all at once, so that one that hangs holds
// back no other. It prints their names in order.
func (s *session) each(ctx context.Context, refs []string, callFor func(ref string) call) []error {
	results := make([]chan error, len(refs))
	slots := make(chan struct{}, maxParallel)
	for i, ref := range refs {
		results[i] = make(chan error, 1)
		go func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			results[i] <- s.do(ctx, callFor(ref), nil)
		}()
	}
	errs := make([]error, len(refs))
	for i, ref := range refs {
		if errs[i] = <-results[i]; errs[i] == nil {
			errs[i] = s.print(ref)
		}
	}
	return errs
}

// postEach sends each container the call that has the subcommand's name.
func (s *session) postEach(ctx context.Context, refs []string, query url.Values) error {
	return errors.Join(s.each(ctx, refs, func(ref string) call { return post(containerPath(ref, "/"+s.name), query, nil) })...)
}

func (s *session) pauseOrUnpause(*pflag.FlagSet) action {
	return func(ctx context.Context, refs []string) error { return s.postEach(ctx, refs, nil) }
}

func (s *session) kill(flags *pflag.FlagSet) action {
	signal := flags.StringP("signal", "s", "", "")
	return func(ctx context.Context, refs []string) error {
		return s.postEach(ctx, refs, params("signal", *signal))
	}
}

func (s *session) stopOrRestart(flags *pflag.FlagSet) action {
	signal := flags.StringP("signal", "s", "", "")
	grace := flags.IntP("timeout", "t", 0, "")
	flags.IntVar(grace, "time", 0, "")
	return func(ctx context.Context, refs []string) error {
		query := params("signal", *signal)
		if flags.Changed("time") && !s.Podman {
			_ = s.print("Flag --time has been deprecated, use --timeout instead")
		}
		if flags.Changed("timeout") || flags.Changed("time") {
			query.Set("t", strconv.Itoa(*grace))
		}
		return s.postEach(ctx, refs, query)
	}
}

func (s *session) rm(flags *pflag.FlagSet) action {
	force := flags.BoolP("force", "f", false, "")
	volumes := flags.BoolP("volumes", "v", false, "")
	return func(ctx context.Context, refs []string) error {
		query := params("force", one(*force), "v", one(*volumes))
		errs := s.each(ctx, refs, func(ref string) call {
			return call{method: http.MethodDelete, path: containerPath(ref, ""), query: query}
		})
		for i, err := range errs {
			if *force && notFound(err) {
				errs[i] = nil
				if !s.Podman {
					s.report(err)
				}
			}
		}
		return errors.Join(errs...)
	}
}

func (s *session) start(*pflag.FlagSet) action {
	return func(ctx context.Context, refs []string) error {
		var errs []error
		var failed []string
		for _, ref := range refs {
			if err := s.startOne(ctx, ref); err != nil {
				errs, failed = append(errs, err), append(failed, ref)
			}
		}
		if len(failed) > 0 && !s.Podman {
			errs = append(errs, message("Error: failed to start containers: "+strings.Join(failed, ", ")))
		}
		return errors.Join(errs...)
	}
}

func (s *session) startOne(ctx context.Context, ref string) error {
	resp, err := s.open(ctx, post(containerPath(ref, "/start"), nil, nil))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if s.Podman && resp.StatusCode == http.StatusNotModified {
		return nil
	}
	return s.print(ref)
}

func (s *session) rename(*pflag.FlagSet) action {
	return func(ctx context.Context, names []string) error {
		err := s.do(ctx, post(containerPath(names[0], "/rename"), params("name", strings.TrimSpace(names[1])), nil), nil)
		if err != nil && !s.Podman {
			return errors.Join(err, message("Error: failed to rename container named "+names[0]))
		}
		return err
	}
}

func (s *session) wait(*pflag.FlagSet) action {
	return func(ctx context.Context, refs []string) error {
		var errs []error
		for _, ref := range refs {
			errs = append(errs, s.waitOne(ctx, ref))
		}
		return errors.Join(errs...)
	}
}

func (s *session) waitOne(ctx context.Context, ref string) error {
	resp, err := s.open(ctx, post(containerPath(ref, "/wait"), nil, nil))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	code, err := exitCode(resp.Body)
	if err != nil {
		return err
	}
	return s.print(code)
}

// exitCode reads the answer to a wait.
func exitCode(body io.Reader) (int, error) {
	var result container.WaitResponse
	if err := json.NewDecoder(body).Decode(&result); err != nil {
		return 0, fmt.Errorf("error waiting for container: %w", err)
	}
	if result.Error != nil {
		return 0, fmt.Errorf("error waiting for container: %s", result.Error.Message)
	}
	return int(result.StatusCode), nil
}

// params builds a query from names and values, without the empty ones.
func params(pairs ...string) url.Values {
	query := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return query
}

func one(on bool) string {
	if on {
		return "1"
	}
	return ""
}
