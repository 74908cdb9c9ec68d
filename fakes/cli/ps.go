package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/hermes-conformance/hermes-conformance/fakes/internal/api"
)

const (
	psTable   = `table {{.ID}}\t{{.Image}}\t{{.Command}}\t{{.RunningFor}}\t{{.Status}}\t{{.Ports}}\t{{.Names}}`
	psColumns = "ID=CONTAINER ID,Image,Command,RunningFor=CREATED,CreatedAt=CREATED AT,Status,State,Ports,Names,Labels," +
		"Mounts,Networks,LocalVolumes=LOCAL VOLUMES"
)

// listOptions are the flags that ps and images share.
type listOptions struct {
	all, quiet, whole bool
	format            string
	filters           map[string]map[string]bool
}

func listFlags(flags *pflag.FlagSet) *listOptions {
	o := &listOptions{filters: map[string]map[string]bool{}}
	flags.BoolVarP(&o.all, "all", "a", false, "")
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "")
	flags.BoolVar(&o.whole, "no-trunc", false, "")
	flags.StringVar(&o.format, "format", "", "")
	flags.FuncP("filter", "f", "", o.addFilter)
	return o
}

func (o *listOptions) addFilter(text string) error {
	if text == "" {
		return nil
	}
	key, value, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("bad format of filter (expected name=value)")
	}
	key = strings.ToLower(strings.TrimSpace(key))
	if o.filters[key] == nil {
		o.filters[key] = map[string]bool{}
	}
	o.filters[key][strings.TrimSpace(value)] = true
	return nil
}

func (o *listOptions) call(path string) call {
	query := params("all", one(o.all))
	if len(o.filters) > 0 {
		encoded, _ := json.Marshal(o.filters) // Maps of strings always encode.
		query.Set("filters", string(encoded))
	}
	return get(path, query)
}

func (o *listOptions) listing(table string) (listing, error) {
	switch {
	case o.format != "" && o.format != "table":
		return newListing(o.format)
	case o.quiet:
		return newListing("{{.ID}}")
	}
	return newListing(table)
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
	l, err := o.listing(psTable)
	if err != nil {
		return err
	}
	// A bad template fails even when there is nothing to list.
	if err := l.print(io.Discard, newHeading(psColumns), []any{psRow{}}); err != nil {
		return err
	}
	var containers []api.Summary
	if err := s.do(ctx, list, &containers); err != nil {
		return err
	}
	rows := make([]any, len(containers))
	for i, c := range containers {
		rows[i] = newPSRow(c, o.whole)
	}
	return l.print(s.Stdout, newHeading(psColumns), rows)
}

type psRow struct {
	Command, CreatedAt, ID, Image, Labels, LocalVolumes, Mounts, Names, Networks string
	Ports, RunningFor, State, Status                                             string

	labels map[string]string
}

// Label is for templates: {{.Label "name"}}.
func (r psRow) Label(name string) string { return r.labels[name] }

func newPSRow(c api.Summary, whole bool) psRow {
	var labels, mounts []string
	for _, key := range slices.Sorted(maps.Keys(c.Labels)) {
		labels = append(labels, key+"="+c.Labels[key])
	}
	volumes := 0
	for _, m := range c.Mounts {
		mounts = append(mounts, ellipsis(cmp.Or(m.Name, m.Source), 15, whole))
		if m.Driver == "local" {
			volumes++
		}
	}
	return psRow{
		ID: shortID(c.ID, whole), Names: strings.Join(names(c), ","), Image: imageName(c, whole),
		Command:   strconv.Quote(ellipsis(c.Command, 20, whole)),
		CreatedAt: time.Unix(c.Created, 0).String(), RunningFor: ago(c.Created), State: c.State, Status: c.Status,
		Labels: strings.Join(labels, ","), labels: c.Labels,
		Mounts: strings.Join(mounts, ","), LocalVolumes: strconv.Itoa(volumes),
		Networks: strings.Join(slices.Sorted(maps.Keys(c.NetworkSettings.Networks)), ","),
	}
}

func names(c api.Summary) []string {
	names := make([]string, len(c.Names))
	for i, name := range c.Names {
		names[i] = strings.TrimPrefix(name, "/")
	}
	return names
}

func imageName(c api.Summary, whole bool) string {
	if whole {
		return c.Image
	}
	if short := shortID(c.Image, false); short == shortID(c.ImageID, false) {
		return short
	}
	name, _, _ := strings.Cut(c.Image, "@")
	ref, err := api.ParseReference(name)
	switch {
	case err != nil:
		return c.Image
	case strings.HasSuffix(name, ref.Suffix()):
		return ref.String()
	}
	return ref.Repository()
}
