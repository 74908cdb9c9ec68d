package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/docker/cli/templates"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/image"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/api/types/volume"
	"github.com/spf13/pflag"
)

// inspector declares an inspect command for one kind of object, or for any.
func inspector(kind string) func(*session, *pflag.FlagSet) action {
	return func(s *session, flags *pflag.FlagSet) action {
		format := flags.StringP("format", "f", "", "")
		if kind == "" {
			flags.StringVar(&kind, "type", "", "")
		}
		return func(ctx context.Context, refs []string) error {
			if kind != "" && !slices.Contains(s.kinds(), kind) {
				return s.unmodelled("inspect --type " + kind)
			}
			if s.Podman && *format == "json" {
				*format = ""
			} else if s.Podman {
				*format = strings.NewReplacer(`\t`, "\t", `\n`, "\n").Replace(*format)
			}
			t, err := templates.Parse(*format)
			if err != nil {
				return s.templateError(err)
			}
			var errs []error
			found := []json.RawMessage{}
			for _, ref := range refs {
				if document, err := s.fetch(ctx, kind, ref); err != nil {
					errs = append(errs, err)
				} else {
					found = append(found, document)
				}
			}
			return errors.Join(append(errs, s.printInspected(found, *format, t))...)
		}
	}
}

func (s *session) templateError(err error) error {
	if s.Podman {
		return err
	}
	return exit(statusTemplate, fmt.Errorf("template parsing error: %w", err))
}

// kinds are what a bare inspect tries, in order.
func (s *session) kinds() []string {
	return strings.Fields(s.dialect("container image network volume", "container image"))
}

func (s *session) fetch(ctx context.Context, kind, ref string) (document json.RawMessage, err error) {
	paths := map[string]string{
		"container": containerPath(ref, "/json"), "image": "/images/" + strings.TrimPrefix(ref, "/") + "/json",
		"network": "/networks/" + strings.TrimPrefix(ref, "/"), "volume": "/volumes/" + strings.TrimPrefix(ref, "/"),
	}
	for _, each := range s.kinds() {
		if kind == "" || kind == each {
			if err = s.do(ctx, get(paths[each], nil), &document); !notFound(err) {
				break
			}
		}
	}
	switch {
	case notFound(err) && s.Podman:
		return nil, podmanNotInspected(kind, ref)
	case notFound(err) && kind == "":
		return nil, message("Error: No such object: " + ref)
	}
	return document, err
}

func (s *session) printInspected(found []json.RawMessage, format string, t *template.Template) error {
	if s.Podman {
		return s.printPodmanInspected(found, format, t)
	}
	switch format {
	case "":
		return s.printJSON(found, "    ")
	case "json":
		return s.printJSON(found, "")
	}
	var errs []error
	var lines []string
	for _, document := range found {
		if line, err := render(t, document); err != nil {
			errs = append(errs, fmt.Errorf("template parsing error: %w", err))
		} else {
			lines = append(lines, line)
		}
	}
	return errors.Join(append(errs, s.print(strings.Join(lines, "\n")))...)
}

// render tries a template as the real command does: on its Go types, and
// failing that on the plain JSON.
func render(t *template.Template, document []byte) (string, error) {
	var plain object
	if err := decode(document, &plain); err != nil {
		return "", err
	}
	var typed any = new(image.InspectResponse)
	switch {
	case plain["State"] != nil:
		typed = new(container.InspectResponse)
	case plain["IPAM"] != nil:
		typed = new(network.Inspect)
	case plain["Mountpoint"] != nil:
		typed = new(volume.Volume)
	}
	if decode(document, typed) == nil {
		if line, err := execute(t, typed, "default"); err == nil {
			return line, nil
		}
	}
	return execute(t, plain, "error")
}

func (s *session) printJSON(value any, indent string) error {
	e := json.NewEncoder(s.Stdout)
	e.SetEscapeHTML(false)
	e.SetIndent("", indent)
	return e.Encode(value)
}

func execute(t *template.Template, value any, missingKey string) (string, error) {
	var out bytes.Buffer
	err := t.Option("missingkey="+missingKey).Execute(&out, value)
	return out.String(), err
}
