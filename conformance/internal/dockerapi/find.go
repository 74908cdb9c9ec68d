package dockerapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	defaultHost = "unix:///var/run/docker.sock"
	pingWait    = 10 * time.Second
)

// Daemon is the real engine that the user's docker command reaches.
type Daemon struct {
	*Client
	Address Address
	Version string
}

// FindCLI returns the absolute path of the user's docker command.
func FindCLI() (string, error) {
	path, err := exec.LookPath("docker")
	if err != nil {
		return "", errors.New("there is no docker command on PATH: install Docker's CLI, or use --engine fake")
	}
	return filepath.Abs(path)
}

// Find connects to the daemon. Its error lists what it tried.
func Find(ctx context.Context) (*Daemon, error) {
	candidates, err := candidates(ctx)
	if err != nil {
		return nil, err
	}
	var tried strings.Builder
	advice := "Start Docker, or point DOCKER_HOST at it."
	for _, c := range candidates {
		d, err := connect(ctx, c.Address)
		if err == nil {
			return d, nil
		}
		fmt.Fprintf(&tried, "\n  tried %s (%s): %v", c.Host, c.origin, err)
		if errors.Is(err, fs.ErrPermission) {
			advice = "Get access to the socket, for instance by joining the docker group."
		}
	}
	return nil, fmt.Errorf("no Docker daemon answered%s\n%s", &tried, advice)
}

type candidate struct {
	Address
	origin string
}

func candidates(ctx context.Context) ([]candidate, error) {
	if host := os.Getenv("DOCKER_HOST"); host != "" {
		return []candidate{{Address{host, certificatesFromEnv()}, "DOCKER_HOST"}}, nil
	}
	current, err := currentContext(ctx)
	if err != nil || current.Host != defaultHost {
		return []candidate{current}, err
	}
	all := []candidate{current}
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
		all = append(all, candidate{Address{Host: "unix://" + filepath.Join(dir, "docker.sock")}, "rootless Docker"})
	}
	return all, nil
}

func certificatesFromEnv() string {
	if os.Getenv("DOCKER_TLS_VERIFY") == "" {
		return ""
	}
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("DOCKER_CERT_PATH"), os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker"))
}

// currentContext leaves the rules for contexts to the CLI.
func currentContext(ctx context.Context) (candidate, error) {
	if cli, _ := FindCLI(); cli == "" {
		return candidate{Address{Host: defaultHost}, "the default socket"}, nil
	}
	output, err := exec.CommandContext(ctx, "docker", "context", "inspect").Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	var contexts []struct {
		Name        string
		Endpoints   struct{ Docker struct{ Host string } }
		TLSMaterial struct{ Docker []string }
		Storage     struct{ TLSPath string }
	}
	if err == nil {
		err = json.Unmarshal(output, &contexts)
	}
	if err != nil || len(contexts) == 0 {
		return candidate{}, fmt.Errorf("asking docker for its current context (DOCKER_HOST would override it): %w",
			cmp.Or(err, errors.New("it named none")))
	}
	c := contexts[0]
	found := candidate{Address{Host: c.Endpoints.Docker.Host}, "the context " + c.Name}
	if len(c.TLSMaterial.Docker) > 0 {
		found.Certificates = filepath.Join(c.Storage.TLSPath, "docker")
	}
	return found, nil
}

func connect(ctx context.Context, a Address) (*Daemon, error) {
	client, err := NewClient(a)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, pingWait)
	defer cancel()
	var version struct{ Version string }
	if err := client.do(ctx, http.MethodGet, "/version", nil, &version); err != nil {
		return nil, err
	}
	return &Daemon{client, a, version.Version}, nil
}
