package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// createGrace lets a cancelled create tell its id, so that it can be removed.
	createGrace = 2 * time.Second
	// awaitSleep ends when an entrypoint has reached our command, or with the
	// container. One that lasts 5 s is taken to stay.
	awaitSleep = `i=0; while [ $((i+=1)) -le 50 ]; do for p in /proc/[0-9]*; do
read -r c <$p/cmdline; [ "$c" != sleepinfinity ] || exit 0; done; sleep 0.1; done`
	// openFolders makes $0, and opens root's folders among its arguments to every user.
	// It trusts neither PATH nor a link. Docker may give it no capability to chown.
	openFolders = `PATH=/usr/bin:/bin; set -e; mkdir -p "$0"; for d; do cd -P "$d"; [ "$PWD" != "$d" ] || [ ! -O . ] || chmod a+rwx .; done`
)

// launch makes and starts a container, and leaves none behind if it cannot.
func (m *Manager) launch(ctx context.Context, p plan, name string, warn func(string)) (string, error) {
	for _, folder := range p.folders {
		if err := os.MkdirAll(folder, 0o755); errors.Is(err, syscall.ENOSPC) {
			return "", fmt.Errorf("%w: free some space, or move terminal.sandbox_dir (%w)", ErrDiskFull, err)
		} else if err != nil {
			return "", fmt.Errorf("making the task's folders (see terminal.sandbox_dir): %w", err)
		}
	}
	q := m.engine.quirks(ctx)
	q.noQuota = p.cfg.DiskMB == 0 || m.noQuota.Load()
	q.ownInit = m.engine.hasOwnInit(ctx, p)
	// Only trying shows the other quirks, and each is tried once.
	for {
		id, err := m.create(ctx, p.createArgs(name, q), warn)
		switch {
		case q.registry == "" && err != nil && strings.Contains(err.Error(), "short-name"):
			q.registry = "docker.io/" // Podman does not assume it, as Docker does.
			continue
		case !q.noQuota && refusesQuota(err):
			q.noQuota = true
			continue
		case err != nil:
			return "", fmt.Errorf("making a container: %w", err)
		}
		m.noQuota.Store(q.noQuota && p.cfg.DiskMB > 0)
		if err = m.start(ctx, p, patientLimit, id, stateCreated, warn); err == nil {
			return id, nil
		}
		err = errors.Join(err, m.discard(context.WithoutCancel(ctx), id))
		switch {
		case lacksCgroups(err) && (!q.noCPU || !q.noMemory || !q.noPids):
			q.noCPU, q.noMemory, q.noPids = true, true, true // The review of the container warns.
		case !errors.Is(err, errEntrypoint) || q.noEntrypoint || p.extra.has("entrypoint"):
			return "", err
		case !q.ownInit && m.engine.hasOwnInit(ctx, p): // The create has just pulled the image.
			q.ownInit = true
		default:
			warn("the entrypoint of " + p.cfg.Image + " ended at once, so the container runs without it")
			q.noEntrypoint, q.ownInit = true, false
		}
	}
}

// start makes a container in the given state run and, if it did not, readies it.
func (m *Manager) start(ctx context.Context, p plan, limit time.Duration, id, state string, warn func(string)) error {
	if err := m.engine.wake(ctx, limit, id, state); err != nil || state == stateRunning || state == statePaused {
		return err
	}
	c, _, err := m.engine.examine(ctx, id)
	if errors.Is(err, errGone) { // With --rm, one that ends leaves nothing.
		return errEntrypoint
	} else if err != nil {
		warn(fmt.Sprintf("container %s could not be prepared for its user: %v", short(id), err))
		return context.Cause(ctx)
	}
	if entrypoint := strings.Trim(string(c.Config.Entrypoint), "[]\" \n"); entrypoint != "" && entrypoint != "null" {
		if _, err := m.engine.call(ctx, findLimit, "exec", "--workdir", "/", id, "sh", "-c", awaitSleep); err != nil {
			// The engine may learn of the container's end a moment after the exec's.
			if _, err := m.engine.call(ctx, examineLimit, "wait", id); err == nil || errors.Is(err, errGone) {
				return errEntrypoint
			}
		}
	}
	if err := m.share(ctx, p, c); err != nil {
		warn(fmt.Sprintf("the folders of container %s may not be writable for its user: %v", short(id), err))
	}
	return nil
}

// share makes the working directory, and opens the sandbox's own folders to a
// user other than root: the engine makes them root's, a tmpfs at each start.
// It goes by what the container has, so that it never touches a user's folder.
func (m *Manager) share(ctx context.Context, p plan, c inspected) error {
	user, _, _ := strings.Cut(c.Config.User, ":")
	ordinary := user != "" && user != "0" && user != "root"
	ours := map[string]bool{}
	for _, dir := range []string{homeDir, workspaceDir, "/tmp", "/var/tmp"} {
		if c.HostConfig.Tmpfs[dir] != "" {
			ours[dir] = ordinary
		}
	}
	for _, bind := range c.Mounts {
		i := slices.IndexFunc(p.folders, func(folder string) bool { return ordinary && sameFolder(folder, bind.Source) })
		ours[bind.Destination] = ours[bind.Destination] || i >= 0
		if i >= 0 && c.Config.User != p.user() {
			// The folder above keeps the host's other users out.
			if err := errors.Join(os.Chmod(filepath.Dir(p.folders[i]), 0o700), os.Chmod(p.folders[i], 0o777)); err != nil {
				return err
			}
		}
	}
	// The way to the working directory goes with the mount that it lies in.
	var dir string
	for part := range strings.SplitSeq(strings.Trim(path.Clean(p.dir), "/"), "/") {
		dir += "/" + part
		if _, mounted := ours[dir]; !mounted {
			ours[dir] = ours[path.Dir(dir)]
		}
	}
	maps.DeleteFunc(ours, func(_ string, own bool) bool { return !own })
	if len(ours) == 0 && c.Config.WorkingDir == p.dir {
		return nil
	}
	args := []string{"exec", "--user", "0", "--workdir", "/", c.ID, "/bin/sh", "-c", openFolders, p.dir}
	_, err := m.engine.call(ctx, findLimit, append(args, slices.Sorted(maps.Keys(ours))...)...)
	return err
}

func refusesQuota(err error) bool { return mentions(err, "storage", "quota", "size") }

// lacksCgroups tells a host that delegates no controller from a limit that is wrong.
func lacksCgroups(err error) bool {
	return mentions(err, "cgroup") && mentions(err, "no such file", "not available", "not mounted", "permission denied", "read-only")
}

func mentions(err error, phrases ...string) bool {
	return err != nil && slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(strings.ToLower(err.Error()), p) })
}

// create shows the progress of a pull, and lets a pull take as long as it takes.
func (m *Manager) create(caller context.Context, args []string, warn func(string)) (string, error) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(caller))
	defer cancel(nil)
	defer context.AfterFunc(caller, func() { time.AfterFunc(createGrace, func() { cancel(context.Cause(caller)) }) })()
	limit := time.AfterFunc(patientLimit, func() { cancel(fmt.Errorf("%w within %s", errNoAnswer, patientLimit)) })
	defer limit.Stop()

	var stdout bytes.Buffer
	stderr := &pullWatcher{limit: limit, progress: cmp.Or(m.options.Progress, io.Discard)}
	status, err := m.engine.Run(ctx, args, nil, nil, &stdout, stderr)
	if err := outcome(ctx, status, err, stderr.said.String()); err != nil {
		return "", err
	}
	for line := range strings.Lines(stderr.said.String()) {
		if strings.Contains(line, "discarded") || strings.Contains(line, "ignored") {
			warn("the engine says: " + strings.TrimSpace(line))
		}
	}
	words := strings.Fields(stdout.String())
	if len(words) == 0 {
		return "", errors.New("the CLI printed no container id")
	}
	return words[len(words)-1], nil
}

// pullWatcher collects the CLI's stderr, and passes it on during a pull.
type pullWatcher struct {
	said     bytes.Buffer
	limit    *time.Timer
	progress io.Writer
	pulling  bool
}

func (w *pullWatcher) Write(p []byte) (int, error) {
	w.said.Write(p)
	if bytes.Contains(p, []byte("Unable to find image")) || bytes.Contains(p, []byte("Trying to pull")) {
		w.pulling = true
		w.limit.Stop()
	}
	if w.pulling {
		_, _ = w.progress.Write(p)
	}
	return len(p), nil
}
