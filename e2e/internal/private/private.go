// Package private runs a container engine as root in namespaces of its own, with
// which its mounts and processes end. The machine's daemon is untouched.
package private

import (
	"context"
	_ "embed" // for the script
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/dockercli"
)

const engineLimit = time.Minute

//go:embed enter.sh
var enter string

// Engine is a dockerd, or Podman's service. Its network has loopback alone.
type Engine struct {
	dockercli.Client
	// Root, if set, is the system that has the engine. Of the host it then sees
	// only its own folder.
	Root string

	dir, cgroup string
	command     []string

	cmd   *exec.Cmd
	stdin io.Closer
	ended chan struct{}
}

// newEngine writes the engine's one file of settings in dir, whose path must be short enough for a socket.
func newEngine(dir, settings string) (*Engine, error) {
	e := &Engine{dir: dir, cgroup: "hc-private-" + dockercli.Random()}
	e.Client = dockercli.Client{Host: "unix://" + e.path("engine.sock"), Home: e.path("home")}
	return e, errors.Join(os.Mkdir(e.Home, 0o700), os.WriteFile(e.path("settings"), []byte(settings), 0o600))
}

// Docker prepares a dockerd. Without flags it picks its own storage driver.
func Docker(dir string, env []string, flags ...string) (*Engine, error) {
	e, err := newEngine(dir, "{}")
	e.command = slices.Concat(env, []string{
		"dockerd", "--host", e.Host, "--config-file", e.path("settings"),
		"--data-root", e.path("data"), "--exec-root", "/run/docker", "--pidfile", "/run/docker.pid",
		"--exec-opt", "native.cgroupdriver=cgroupfs", "--cgroup-parent", "/" + e.cgroup, "--log-level", "warn",
		"--iptables=false", "--ip-forward=false", "--ip-masq=false",
	}, flags)
	return e, err
}

// podmanSettings let Podman run inside another container: crun refuses hybrid
// cgroups there, systemd is absent, and the default limits are too high to be set.
const podmanSettings = `[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]

[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"

[network]
firewall_driver = "none"
`

// Podman prepares Podman's Docker API.
func Podman(dir string) (*Engine, error) {
	e, err := newEngine(dir, podmanSettings)
	e.command = []string{
		"CONTAINERS_CONF=" + e.path("settings"), "podman", "--root", e.path("data"), "--network-config-dir", e.path("networks"),
		"system", "service", "--time", "0", e.Host,
	}
	return e, err
}

func (e *Engine) path(name string) string { return filepath.Join(e.dir, name) }

// Start returns when the engine answers. It may follow a Stop.
func (e *Engine) Start(ctx context.Context) error {
	log, err := os.Create(e.path("engine.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command("unshare", append([]string{"--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child",
		"sh", "-c", enter, "enter.sh", e.Root, e.dir}, e.command...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + e.Home}, log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if e.stdin, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting a private engine: %w", err)
	}
	ended := make(chan struct{})
	e.cmd, e.ended = cmd, ended
	go func() { _ = cmd.Wait(); close(ended) }()
	return e.await(ctx)
}

// InNetwork returns the words that make a command share the running engine's loopback.
func (e *Engine) InNetwork() []string {
	return []string{"nsenter", "--net", "--target", strconv.Itoa(e.cmd.Process.Pid)}
}

func (e *Engine) await(ctx context.Context) error {
	limit := time.After(engineLimit)
	for {
		_, err := e.Run(ctx, "version")
		if err == nil || ctx.Err() != nil {
			return err
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-e.ended:
		case <-limit:
		}
		log, _ := os.ReadFile(e.path("engine.log"))
		return fmt.Errorf("the private engine did not start: %w\n%s", err, log[max(0, len(log)-2000):])
	}
}

// Stop ends the engine and its containers, by force if they take too long.
func (e *Engine) Stop() {
	if e.cmd == nil {
		return
	}
	_ = e.stdin.Close()
	select {
	case <-e.ended:
	case <-time.After(engineLimit):
		_ = e.cmd.Process.Kill()
		<-e.ended
	}
}

// RemoveCgroups removes the one thing that outlives the namespaces.
func (e *Engine) RemoveCgroups() error {
	roots, _ := filepath.Glob("/sys/fs/cgroup/*/" + e.cgroup) // Version 1 has a tree for each controller.
	var errs []error
	for _, root := range append(roots, "/sys/fs/cgroup/"+e.cgroup) {
		var groups []string
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				groups = append(groups, path)
			}
			return err
		})
		for _, group := range slices.Backward(groups) {
			errs = append(errs, os.Remove(group))
		}
	}
	return errors.Join(errs...)
}
