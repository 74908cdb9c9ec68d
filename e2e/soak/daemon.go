package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/dockercli"
)

const daemonLimit = time.Minute

// supervise is process 1 of the daemon's namespaces. It stops the daemon when
// stdin ends, so also when the soak is killed. Its own /run hides the machine's
// containerd, which dockerd would otherwise share.
const supervise = `mount -t tmpfs tmpfs /run || exit
exec 3<&0
dockerd "$@" & daemon=$!
{ read -r _ <&3; kill $daemon; } &
wait $daemon`

// daemon is a dockerd in namespaces of its own, with which its mounts and
// processes end. In the host's network, --bridge=none would delete docker0.
type daemon struct {
	dockercli.Client
	dir    string
	cgroup string

	cmd   *exec.Cmd
	stdin io.Closer
	ended chan struct{}
}

func newDaemon(dir string) (*daemon, error) {
	d := &daemon{dir: dir, cgroup: "hc-soak-" + dockercli.Random()}
	d.Client = dockercli.Client{Host: "unix://" + d.path("docker.sock"), Home: d.path("home")}
	return d, errors.Join(os.Mkdir(d.Home, 0o700), os.WriteFile(d.path("daemon.json"), []byte("{}"), 0o600))
}

func (d *daemon) path(name string) string { return filepath.Join(d.dir, name) }

// start returns when the daemon answers. It picks its own storage driver.
func (d *daemon) start(ctx context.Context) error {
	log, err := os.Create(d.path("dockerd.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command("unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child",
		"sh", "-c", supervise, "sh", "--host", d.Host, "--config-file", d.path("daemon.json"),
		"--data-root", d.path("data"), "--exec-root", "/run/docker", "--pidfile", "/run/docker.pid",
		"--exec-opt", "native.cgroupdriver=cgroupfs", "--cgroup-parent", "/"+d.cgroup, "--log-level", "warn",
		"--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false")
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if d.stdin, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting a private dockerd: %w", err)
	}
	ended := make(chan struct{})
	d.cmd, d.ended = cmd, ended
	go func() { _ = cmd.Wait(); close(ended) }()
	return d.await(ctx)
}

func (d *daemon) await(ctx context.Context) error {
	limit := time.After(daemonLimit)
	for {
		_, err := d.Run(ctx, "version")
		if err == nil || ctx.Err() != nil {
			return err
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-d.ended:
		case <-limit:
		}
		log, _ := os.ReadFile(d.path("dockerd.log"))
		return fmt.Errorf("the private dockerd did not start: %w\n%s", err, log[max(0, len(log)-2000):])
	}
}

// stop ends the daemon and its containers, by force if they take too long.
func (d *daemon) stop() {
	if d.cmd == nil {
		return
	}
	_ = d.stdin.Close()
	select {
	case <-d.ended:
	case <-time.After(daemonLimit):
		_ = d.cmd.Process.Kill()
		<-d.ended
	}
}

// removeCgroups removes the one thing that outlives the namespaces.
func (d *daemon) removeCgroups() error {
	roots, _ := filepath.Glob("/sys/fs/cgroup/*/" + d.cgroup) // Version 1 has a tree for each controller.
	var errs []error
	for _, root := range append(roots, "/sys/fs/cgroup/"+d.cgroup) {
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
