package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/docker/cli/cli/command/formatter"
	"github.com/docker/cli/opts"
	"github.com/docker/cli/templates"
	"github.com/moby/moby/api/types/container"
	"github.com/spf13/pflag"
)

// listOptions are the flags that listings share.
type listOptions struct {
	all, quiet, whole bool
	format            string
	filters           opts.FilterOpt
}

func listFlags(flags *pflag.FlagSet) *listOptions {
	o := filterFlags(flags)
	flags.BoolVarP(&o.all, "all", "a", false, "")
	flags.BoolVar(&o.whole, "no-trunc", false, "")
	return o
}

func filterFlags(flags *pflag.FlagSet) *listOptions {
	o := &listOptions{filters: opts.NewFilterOpt()}
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "")
	flags.StringVar(&o.format, "format", "", "")
	flags.VarP(&o.filters, "filter", "f", "")
	return o
}

func (o *listOptions) call(path string) call {
	return get(path, params("all", one(o.all), "filters", o.filters.String()))
}

func (s *session) listing(format formatter.Format, o *listOptions) formatter.Context {
	return formatter.Context{Output: s.Stdout, Format: format, Trunc: !o.whole}
}

func (s *session) ps(flags *pflag.FlagSet) action {
	o := listFlags(flags)
	last := flags.IntP("last", "n", -1, "")
	latest := flags.BoolP("latest", "l", false, "")
	return func(ctx context.Context, _ []string) error {
		if o.quiet && o.format != "" && !s.Podman {
			_, _ = fmt.Fprintln(s.Stderr, "WARNING: Ignoring custom format, because both --format and --quiet are set.")
			o.format = ""
		}
		if strings.Contains(o.format, ".Size") {
			return s.unmodelled("ps --format {{.Size}}")
		}
		list := o.call("/containers/json")
		if *latest && *last == -1 {
			*last = 1
		}
		if *last > 0 {
			list.query.Set("limit", strconv.Itoa(*last))
		}
		if s.Podman {
			return s.podmanPS(ctx, list, o)
		}
		return s.dockerPS(ctx, list, o)
	}
}

func (s *session) dockerPS(ctx context.Context, list call, o *listOptions) error {
	// A bad template fails even when there is nothing to list.
	t, err := templates.Parse(o.format)
	if err != nil {
		return fmt.Errorf("failed to parse template: %w", err)
	}
	if err := t.Execute(io.Discard, formatter.NewContainerContext()); err != nil && o.format != "" {
		return fmt.Errorf("failed to execute template: %w", err)
	}
	var containers []container.Summary
	if err := s.do(ctx, list, &containers); err != nil {
		return err
	}
	return formatter.ContainerWrite(s.listing(formatter.NewContainerFormat(o.format, o.quiet, false), o), containers)
}
