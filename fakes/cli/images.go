package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/docker/go-units"
	"github.com/spf13/pflag"

	"github.com/hermes-conformance/hermes-conformance/fakes/internal/api"
)

const (
	imagesTable   = `table {{.Repository}}\t{{.Tag}}\t{{.ID}}\t{{.CreatedSince}}\t{{.Size}}`
	imagesColumns = "ID=IMAGE ID,Repository,Tag,CreatedSince=CREATED,CreatedAt=CREATED AT,Size"
)

type imageRow struct{ CreatedAt, CreatedSince, ID, Repository, Size, Tag string }

func (s *session) images(flags *pflag.FlagSet) action {
	o := listFlags(flags)
	return func(ctx context.Context, patterns []string) error {
		if strings.Contains(o.format, ".Digest") || (s.Podman && strings.Contains(o.format, "json")) {
			return s.unmodelled("images --format " + o.format)
		}
		l, err := o.listing(imagesTable)
		for _, pattern := range patterns {
			err = errors.Join(err, o.addFilter("reference="+pattern))
		}
		if err != nil {
			return err
		}
		var images []api.ImageSummary
		if err := s.do(ctx, o.call("/images/json"), &images); err != nil {
			return err
		}
		var rows []any
		for _, img := range images {
			if len(img.RepoTags) == 0 {
				img.RepoTags = []string{"<none>:<none>"}
			}
			for _, name := range img.RepoTags {
				colon := max(0, strings.LastIndexByte(name, ':'))
				rows = append(rows, imageRow{
					ID: shortID(img.ID, o.whole), Repository: name[:colon], Tag: strings.TrimPrefix(name[colon:], ":"),
					CreatedAt: time.Unix(img.Created, 0).String(), CreatedSince: ago(img.Created),
					Size: units.HumanSizeWithPrecision(float64(img.Size), 3),
				})
			}
		}
		return l.print(s.Stdout, newHeading(imagesColumns), rows)
	}
}

func (s *session) pull(flags *pflag.FlagSet) action {
	quiet := flags.BoolP("quiet", "q", false, "")
	platform := flags.String("platform", "", "")
	return func(ctx context.Context, operands []string) error {
		ref, err := api.ParseReference(operands[0])
		if err != nil {
			return err
		}
		progress := s.Stdout
		if *quiet || s.Podman {
			progress = io.Discard
		}
		if !strings.HasSuffix(operands[0], ref.Suffix()) {
			_, _ = fmt.Fprintln(progress, "Using default tag: latest")
		}
		if err := s.pullImage(ctx, ref, *platform, progress); err != nil {
			return err
		}
		return s.print(ref.Name + ref.Suffix())
	}
}

func (s *session) pullImage(ctx context.Context, ref api.Reference, platform string, progress io.Writer) error {
	resp, err := s.open(ctx, post("/images/create", params("fromImage", ref.Name, "tag", ref.Tag, "platform", platform), nil))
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
