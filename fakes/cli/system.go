package cli

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"strings"

	"github.com/docker/cli/cli/command/formatter"
	"github.com/docker/cli/templates"
	"github.com/spf13/pflag"

	"github.com/hermes-conformance/hermes-conformance/fakes/internal/api"
)

const (
	dockerVersion = "28.2.2"
	podmanVersion = "4.3.1"

	dockerVersionText = `Client:
 Version:           {{.Client.Version}}
 API version:       {{.Client.ApiVersion}}
 OS/Arch:           {{.Client.Os}}/{{.Client.Arch}}{{with .Server}}

Server:
 Engine:
  Version:          {{.Version}}
  API version:      {{.ApiVersion}} (minimum version {{.MinAPIVersion}})
  OS/Arch:          {{.Os}}/{{.Arch}}{{end}}`

	podmanVersionText = `Client:       Podman Engine
Version:      {{.Client.Version}}
API Version:  {{.Client.APIVersion}}
OS/Arch:      {{.Client.OsArch}}`

	dockerInfoText = `Server:
 Containers: {{.Containers}}
  Running: {{.ContainersRunning}}
  Paused: {{.ContainersPaused}}
  Stopped: {{.ContainersStopped}}
 Images: {{.Images}}
 Server Version: {{.ServerVersion}}
 Storage Driver: {{.Driver}}
 OSType: {{.OSType}}
 CPUs: {{.NCPU}}`

	podmanInfoText = `host:
  cpus: {{.Host.CPUs}}
  os: {{.Host.OS}}
store:
  graphDriverName: {{.Store.GraphDriverName}}
version:
  Version: {{.Version.Version}}`
)

type object = map[string]any

func (s *session) version(flags *pflag.FlagSet) action {
	format := flags.StringP("format", "f", s.dialect(dockerVersionText, podmanVersionText), "")
	return func(ctx context.Context, _ []string) error {
		var server object
		err := s.do(ctx, get("/version", nil), &server)
		if s.Podman {
			if err != nil {
				return err
			}
			return s.printReport(*format, object{"Client": podmanVersions(), "Server": podmanVersions()})
		}
		client := object{"Version": dockerVersion, "ApiVersion": api.Version, "Os": runtime.GOOS, "Arch": runtime.GOARCH}
		if err != nil && flags.Changed("format") {
			return errors.Join(err, s.print(""))
		}
		if server != nil && strings.Contains(*format, ".APIVersion") {
			client["APIVersion"], server["APIVersion"] = client["ApiVersion"], server["ApiVersion"]
		}
		return errors.Join(err, s.printReport(*format, object{"Client": client, "Server": server}))
	}
}

func podmanVersions() object {
	return object{"Version": podmanVersion, "APIVersion": podmanVersion, "Os": "linux", "OsArch": "linux/" + runtime.GOARCH}
}

func (s *session) info(flags *pflag.FlagSet) action {
	format := flags.StringP("format", "f", s.dialect(dockerInfoText, podmanInfoText), "")
	return func(ctx context.Context, _ []string) error {
		var info object
		if err := s.do(ctx, get("/info", nil), &info); err != nil {
			if !s.Podman {
				_ = s.print("")
			}
			return err
		}
		if !s.Podman {
			for key, value := range info {
				if number, ok := value.(json.Number); ok {
					info[key], _ = number.Int64() // So that a template can compare it.
				}
			}
			return s.printReport(*format, info)
		}
		var report podmanInfo
		report.Host.CPUs, report.Host.MemTotal, report.Host.OS = info["NCPU"], info["MemTotal"], info["OSType"]
		report.Store.GraphDriverName, report.Version = info["Driver"], podmanVersions()
		return s.printReport(*format, report)
	}
}

// podmanInfo has none of Docker's fields, so {{.Driver}} fails as it does in Podman.
type podmanInfo struct {
	Host struct {
		CPUs     any `json:"cpus"`
		MemTotal any `json:"memTotal"`
		OS       any `json:"os"`
	} `json:"host"`
	Store struct {
		GraphDriverName any `json:"graphDriverName"`
	} `json:"store"`
	Version object `json:"version"`
}

// printReport takes a field that it lacks for one that the real report may have.
func (s *session) printReport(format string, report any) error {
	if format == "json" {
		format = formatter.JSONFormat
	}
	t, err := templates.Parse(format)
	if err != nil {
		return s.templateError(err)
	}
	text, err := execute(t, report, "error")
	switch {
	case err == nil:
		return s.print(text)
	case strings.Contains(err.Error(), "in type cli.podmanInfo"):
		return err
	}
	return errors.Join(err, s.unmodelled(s.name+" --format "+format))
}
