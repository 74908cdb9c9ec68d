package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/distribution/reference"
	"github.com/docker/cli/cli/command/formatter"
	"github.com/moby/moby/api/types/image"
	"github.com/spf13/pflag"
)

func (s *session) images(flags *pflag.FlagSet) action {
	o := listFlags(flags)
	return func(ctx context.Context, patterns []string) error {
		if strings.Contains(o.format, ".Digest") || (s.Podman && strings.Contains(o.format, "json")) {
			return s.unmodelled("images --format " + o.format)
		}
		for _, pattern := range patterns {
			o.filters.Value().Add("reference", pattern)
		}
		var images []image.Summary
		if err := s.do(ctx, o.call("/images/json"), &images); err != nil {
			return err
		}
		format := formatter.NewImageFormat(cmp.Or(o.format, "table"), o.quiet, false)
		return formatter.ImageWrite(formatter.ImageContext{Context: s.listing(format, o)}, images)
	}
}

func (s *session) pull(flags *pflag.FlagSet) action {
	quiet := flags.BoolP("quiet", "q", false, "")
	platform := flags.String("platform", "", "")
	return func(ctx context.Context, operands []string) error {
		ref, err := reference.ParseDockerRef(operands[0])
		if err != nil {
			return err
		}
		progress := s.Stdout
		if *quiet || s.Podman {
			progress = io.Discard
		}
		if !strings.ContainsAny(path.Base(operands[0]), ":@") {
			_, _ = fmt.Fprintln(progress, "Using default tag: latest")
		}
		if err := s.pullImage(ctx, ref, *platform, progress); err != nil {
			return err
		}
		return s.print(ref)
	}
}

func (s *session) pullImage(ctx context.Context, ref reference.Named, platform string, progress io.Writer) error {
	tag := strings.TrimLeft(strings.TrimPrefix(ref.String(), ref.Name()), ":@")
	resp, err := s.open(ctx, post("/images/create", params("fromImage", ref.Name(), "tag", tag, "platform", platform), nil))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	for events := json.NewDecoder(resp.Body); ; {
		var event struct {
			ID, Status, Progress string
			ErrorDetail          *struct{ Message string }
		}
		switch err := events.Decode(&event); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("reading the progress of a pull: %w", err)
		case event.ErrorDetail != nil:
			return errors.New(event.ErrorDetail.Message)
		case event.Progress == "":
			_, _ = fmt.Fprintln(progress, strings.TrimPrefix(event.ID+": "+event.Status, ": "))
		}
	}
}
