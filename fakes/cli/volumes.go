package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/docker/cli/cli/command/formatter"
	"github.com/docker/cli/opts"
	"github.com/moby/moby/api/types/volume"
	"github.com/spf13/pflag"
)

// driverFlags are those that the creates of a volume and a network share.
type driverFlags struct {
	driver  string
	options map[string]string
	labels  []string
}

func declareDriver(flags *pflag.FlagSet, driver string) *driverFlags {
	d := &driverFlags{options: map[string]string{}}
	flags.StringVarP(&d.driver, "driver", "d", driver, "")
	flags.FuncP("opt", "o", "", putIn(&d.options, "="))
	flags.Func("label", "", appendTo(&d.labels, opts.ValidateLabel))
	return d
}

func (s *session) createVolume(flags *pflag.FlagSet) action {
	d, name := declareDriver(flags, "local"), flags.String("name", "", "")
	return func(ctx context.Context, names []string) error {
		var made struct{ Name string }
		body := object{"Name": cmp.Or(append(names, *name)...), "Driver": d.driver, "DriverOpts": d.options, "Labels": opts.ConvertKVStringsToMap(d.labels)}
		if err := s.do(ctx, post("/volumes/create", nil, body), &made); err != nil {
			return err
		}
		return s.print(made.Name)
	}
}

func (s *session) listVolumes(flags *pflag.FlagSet) action {
	o := filterFlags(flags)
	return func(ctx context.Context, _ []string) error {
		var list struct{ Volumes []volume.Volume }
		if err := s.do(ctx, o.call("/volumes"), &list); err != nil {
			return err
		}
		slices.SortFunc(list.Volumes, func(a, b volume.Volume) int { return cmp.Compare(a.Name, b.Name) })
		return formatter.VolumeWrite(s.listing(formatter.NewVolumeFormat(cmp.Or(o.format, "table"), o.quiet), o), list.Volumes)
	}
}

func (s *session) removeVolumes(flags *pflag.FlagSet) action {
	force := flags.BoolP("force", "f", false, "")
	return func(ctx context.Context, names []string) error {
		return errors.Join(s.each(ctx, names, func(name string) call {
			return call{method: http.MethodDelete, path: "/volumes/" + name, query: params("force", one(*force))}
		})...)
	}
}
