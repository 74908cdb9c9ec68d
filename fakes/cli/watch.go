package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/docker/cli/cli/command/formatter"
	"github.com/docker/cli/opts"
	"github.com/docker/cli/templates"
	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/events"
	"github.com/spf13/pflag"
)

var unixTime = regexp.MustCompile(`^\d+(\.\d+)?$`)

// periodFlags declares --since and --until, and returns what adds them to a query.
func (s *session) periodFlags(flags *pflag.FlagSet) func(url.Values) error {
	values := map[string]*string{"since": flags.String("since", "", ""), "until": flags.String("until", "", "")}
	return func(query url.Values) error {
		for name, value := range values {
			at, err := time.Parse(time.RFC3339Nano, *value)
			if ago, notDuration := time.ParseDuration(*value); notDuration == nil {
				at, err = time.Now().Add(-ago).Truncate(time.Second), nil
			}
			switch {
			case unixTime.MatchString(*value):
				query.Set(name, *value)
			case err == nil:
				query.Set(name, fmt.Sprintf("%d.%09d", at.Unix(), at.Nanosecond()))
			case *value != "":
				return s.unmodelled(s.name + " --" + name + " " + *value)
			}
		}
		return nil
	}
}

func (s *session) logs(flags *pflag.FlagSet) action {
	follow, stamped := flags.BoolP("follow", "f", false, ""), flags.BoolP("timestamps", "t", false, "")
	tail, addPeriod := flags.StringP("tail", "n", "all", ""), s.periodFlags(flags)
	return func(ctx context.Context, refs []string) error {
		var c struct {
			ID     string
			Config struct{ Tty bool }
		}
		if err := s.do(ctx, get(containerPath(refs[0], "/json"), nil), &c); err != nil {
			return err
		}
		query := params("stdout", "1", "stderr", "1", "follow", one(*follow), "timestamps", one(*stamped), "tail", *tail)
		if err := addPeriod(query); err != nil {
			return err
		}
		resp, err := s.open(ctx, get(containerPath(c.ID, "/logs"), query))
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if c.Config.Tty {
			_, err = io.Copy(s.Stdout, resp.Body)
		} else {
			_, err = stdcopy.StdCopy(s.Stdout, s.Stderr, resp.Body)
		}
		return err
	}
}

// An event has the three old fields that Docker 28 still prints.
type event struct {
	Status string `json:"status,omitempty"`
	ID     string `json:"id,omitempty"`
	From   string `json:"from,omitempty"`
	events.Message
}

func (e event) String() string {
	line := fmt.Sprint(time.Unix(0, e.TimeNano).Format("2006-01-02T15:04:05.000000000Z07:00"), " ", e.Type, " ", e.Action, " ", e.Actor.ID)
	var attributes []string
	for _, name := range slices.Sorted(maps.Keys(e.Actor.Attributes)) {
		attributes = append(attributes, name+"="+e.Actor.Attributes[name])
	}
	if attributes == nil {
		return line
	}
	return line + " (" + strings.Join(attributes, ", ") + ")"
}

func (s *session) events(flags *pflag.FlagSet) action {
	filters, addPeriod := opts.NewFilterOpt(), s.periodFlags(flags)
	flags.VarP(&filters, "filter", "f", "")
	format := flags.String("format", "", "")
	return func(ctx context.Context, _ []string) error {
		switch *format {
		case "":
			*format = "{{.}}"
		case "json":
			*format = formatter.JSONFormat
		}
		t, err := templates.Parse(*format)
		if err == nil {
			err = t.Execute(io.Discard, event{})
		}
		if err != nil {
			return exit(statusTemplate, messagef("Error parsing format: %v", err))
		}
		query := params("filters", filters.String())
		if err := addPeriod(query); err != nil {
			return err
		}
		resp, err := s.open(ctx, get("/events", query))
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		for stream := json.NewDecoder(resp.Body); ; {
			var e event
			if err := stream.Decode(&e); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			line, err := execute(t, e, "default")
			if err == nil {
				err = s.print(line)
			}
			if err != nil {
				return err
			}
		}
	}
}
