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
	rootPodman  = "unix:///run/podman/podman.sock"
	pingWait    = 10 * time.Second
)

// Daemon is the real engine that the user's docker command reaches.
type Daemon struct {
	*Client
	Address Address
	// Product is Docker or Podman.
	Product, Version string
	// CLI is the absolute path of Docker's own command, if PATH has it.
	CLI string
}

// The products that serve the Docker API.
const (
	Docker = "Docker"
	Podman = "Podman"
)

// DescribeCLI says which docker command a run gives the implementation. Podman's
// users seldom have Docker's, so there the suite's own stands in.
func (d *Daemon) DescribeCLI() (string, error) {
	switch {
	case d.CLI != "":
		return d.CLI, nil
	case d.Product == Podman:
		return "the suite's own, since Docker's is not on PATH", nil
	}
	return "", errors.New("there is no docker command of Docker's own on PATH: install Docker's CLI, or use --engine fake")
}

// findCLI passes over a docker that is Podman under that name, whose calls the tap does not know.
func findCLI(ctx context.Context) string {
	path, err := exec.LookPath("docker")
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return ""
	}
	// Podman begins with the name that it was called by, and Docker with a capital.
	said, _ := exec.CommandContext(ctx, path, "--version").Output()
	if name, _, _ := strings.Cut(string(said), " "); name == "docker" || strings.HasPrefix(name, "podman") {
		return ""
	}
	return path
}

// Find connects to the daemon. Its error lists what it tried.
func Find(ctx context.Context) (*Daemon, error) {
	cli := findCLI(ctx)
	candidates, err := candidates(ctx, cli)
	if err != nil {
		return nil, err
	}
	var tried strings.Builder
	advice := "Start Docker, or Podman's socket (systemctl --user start podman.socket), or point DOCKER_HOST at one."
	for _, c := range candidates {
		d, err := connect(ctx, c.Address)
		if err == nil {
			d.CLI = cli
			return d, nil
		}
		fmt.Fprintf(&tried, "\n  tried %s (%s): %v", c.Host, c.origin, err)
		// Root's Podman is closed to other users, whether or not it runs.
		if errors.Is(err, fs.ErrPermission) && c.Host != rootPodman {
			advice = "Get access to the socket, for instance by joining the docker group."
		}
	}
	return nil, fmt.Errorf("no Docker daemon answered%s\n%s", &tried, advice)
}

type candidate struct {
	Address
	origin string
}

func candidates(ctx context.Context, cli string) ([]candidate, error) {
	if host := os.Getenv("DOCKER_HOST"); host != "" {
		return []candidate{{Address{host, certificatesFromEnv()}, "DOCKER_HOST"}}, nil
	}
	current, err := currentContext(ctx, cli)
	if err != nil || current.Host != defaultHost {
		return []candidate{current}, err
	}
	all := []candidate{current}
	add := func(host, origin string) { all = append(all, candidate{Address{Host: host}, origin}) }
	dir := os.Getenv("XDG_RUNTIME_DIR")
	if dir != "" {
		add("unix://"+filepath.Join(dir, "docker.sock"), "rootless Docker")
	}
	if host := os.Getenv("CONTAINER_HOST"); host != "" {
		add(host, "CONTAINER_HOST")
		return all, nil
	}
	if dir != "" {
		add("unix://"+filepath.Join(dir, "podman", "podman.sock"), "rootless Podman")
	}
	add(rootPodman, "Podman")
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
func currentContext(ctx context.Context, cli string) (candidate, error) {
	if cli == "" {
		return candidate{Address{Host: defaultHost}, "the default socket"}, nil
	}
	output, err := exec.CommandContext(ctx, cli, "context", "inspect").Output()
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
	var version struct {
		Version    string
		Components []struct{ Name string }
	}
	if err := client.do(ctx, http.MethodGet, "/version", nil, &version); err != nil {
		return nil, err
	}
	d := &Daemon{Client: client, Address: a, Product: Docker, Version: version.Version}
	if len(version.Components) > 0 && strings.HasPrefix(version.Components[0].Name, Podman) {
		d.Product = Podman
	}
	return d, nil
}
