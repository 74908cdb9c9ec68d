package cli

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/cli/cli/command/formatter"
	"github.com/docker/cli/opts"
	"github.com/moby/moby/api/types/network"
	"github.com/spf13/pflag"
)

func (s *session) createNetwork(flags *pflag.FlagSet) action {
	d := declareDriver(flags, "bridge")
	internal, attachable := flags.Bool("internal", false, ""), flags.Bool("attachable", false, "")
	subnet := flags.String("subnet", "", "")
	return func(ctx context.Context, names []string) error {
		pools := []object{}
		if *subnet != "" {
			pools = append(pools, object{"Subnet": *subnet})
		}
		var made struct{ ID string }
		err := s.do(ctx, post("/networks/create", nil, object{
			"Name": names[0], "CheckDuplicate": true, "Driver": d.driver, "Options": d.options, "Labels": opts.ConvertKVStringsToMap(d.labels),
			"Internal": *internal, "Attachable": *attachable, "IPAM": object{"Driver": "default", "Config": pools},
		}), &made)
		if err != nil {
			return err
		}
		return s.print(made.ID)
	}
}

func (s *session) removeNetworks(flags *pflag.FlagSet) action {
	force := flags.BoolP("force", "f", false, "")
	return func(ctx context.Context, refs []string) error {
		errs := s.each(ctx, refs, func(ref string) call { return call{method: http.MethodDelete, path: "/networks/" + ref} })
		if err := errors.Join(slices.DeleteFunc(errs, func(err error) bool { return *force && notFound(err) })...); err != nil {
			return errors.Join(err, errors.New("exit status 1"))
		}
		return nil
	}
}

func (s *session) connectNetwork(flags *pflag.FlagSet) action {
	aliases := flags.StringSlice("alias", nil, "")
	return func(ctx context.Context, refs []string) error {
		return s.do(ctx, post("/networks/"+refs[0]+"/connect", nil, object{"Container": refs[1], "EndpointConfig": object{"Aliases": *aliases}}), nil)
	}
}

func (s *session) disconnectNetwork(flags *pflag.FlagSet) action {
	force := flags.BoolP("force", "f", false, "")
	return func(ctx context.Context, refs []string) error {
		return s.do(ctx, post("/networks/"+refs[0]+"/disconnect", nil, object{"Container": refs[1], "Force": *force}), nil)
	}
}

func (s *session) listNetworks(flags *pflag.FlagSet) action {
	o := filterFlags(flags)
	flags.BoolVar(&o.whole, "no-trunc", false, "")
	return func(ctx context.Context, _ []string) error {
		var networks []network.Summary
		if err := s.do(ctx, o.call("/networks"), &networks); err != nil {
			return err
		}
		slices.SortFunc(networks, func(a, b network.Summary) int { return cmp.Compare(a.Name, b.Name) })
		if o.format == "" || o.format == "table" {
			if o.format = "table {{.ID}}\t{{.Name}}\t{{.Driver}}\t{{.Scope}}"; o.quiet {
				o.format = "{{.ID}}"
			}
		}
		header := &networkRow{}
		header.Header = formatter.SubHeaderContext{
			"ID": "NETWORK ID", "Name": "NAME", "Driver": "DRIVER", "Scope": "SCOPE",
			"IPv6": "IPV6", "Internal": "INTERNAL", "Labels": "LABELS", "CreatedAt": "CREATED AT",
		}
		listing := s.listing(formatter.Format(o.format), o)
		return listing.Write(header, func(write func(formatter.SubContext) error) error {
			for _, n := range networks {
				if err := write(&networkRow{n: n, whole: o.whole}); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

// A networkRow has the fields of a template for "network ls".
type networkRow struct {
	formatter.HeaderContext
	n     network.Summary
	whole bool
}

func (r *networkRow) MarshalJSON() ([]byte, error) { return formatter.MarshalJSON(r) }
func (r *networkRow) Name() string                 { return r.n.Name }
func (r *networkRow) Driver() string               { return r.n.Driver }
func (r *networkRow) Scope() string                { return r.n.Scope }
func (r *networkRow) IPv6() string                 { return strconv.FormatBool(r.n.EnableIPv6) }
func (r *networkRow) Internal() string             { return strconv.FormatBool(r.n.Internal) }
func (r *networkRow) CreatedAt() string            { return r.n.Created.String() }
func (r *networkRow) Label(name string) string     { return r.n.Labels[name] }

func (r *networkRow) ID() string {
	if r.whole {
		return r.n.ID
	}
	return formatter.TruncateID(r.n.ID)
}

func (r *networkRow) Labels() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(r.n.Labels)) {
		pairs = append(pairs, name+"="+r.n.Labels[name])
	}
	return strings.Join(pairs, ",")
}
