package stage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/daemon"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/proctree"
)

const (
	// claimRoot is not TMPDIR: a socket's path has about 100 bytes at most, and
	// the next run must find this one's claim whatever its own TMPDIR.
	claimRoot   = "/tmp"
	claimPrefix = "hermes-conformance-run-"
	workPrefix  = "hermes-conformance-"
	recordFile  = "run.json"
	runIDLength = 10
	clearWait   = 2 * time.Minute
)

// record says what a run may have left.
type record struct {
	Run, WorkDir, Image string
	// Host is the real daemon, if the run used one.
	Host string
}

// claim is a run's folder in claimRoot. It is locked for as long as the run lives.
type claim struct {
	record
	dir  string
	lock *flock.Flock
}

func claimAt(dir string) *claim { return &claim{dir: dir, lock: flock.New(filepath.Join(dir, "lock"))} }

func newClaim(r record) (*claim, error) {
	c := claimAt(filepath.Join(claimRoot, claimPrefix+r.Run))
	c.record = r
	encoded, err := json.Marshal(r)
	if err == nil {
		err = os.Mkdir(c.dir, 0o700)
	}
	if err == nil {
		err = c.lock.Lock()
	}
	// Other runs ignore a claim until it has a record, so that comes after the lock.
	if err == nil {
		err = os.WriteFile(filepath.Join(c.dir, recordFile), encoded, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("making the run's folder for sockets: %w", err)
	}
	return c, nil
}

// clear removes what the run made. If the daemon fails, the claim stays for a
// later run to try again.
func (c *claim) clear(ctx context.Context, d *daemon.Daemon) error {
	ctx, cancel := context.WithTimeout(ctx, clearWait)
	defer cancel()
	defer c.lock.Close()
	proctree.Kill(0, c.Run+"-")

	var err error
	if c.Host != "" {
		err = d.RemoveContainers(ctx, daemon.RunLabel, c.Run)
		if os.RemoveAll(c.WorkDir) != nil {
			// What a container's root wrote, only a container's root can remove.
			err = errors.Join(err, d.RunScript(ctx, c.Run, c.Image, c.WorkDir, "rm -rf "+daemon.MountPoint+"/*"))
		}
		err = errors.Join(err, d.RemoveVolumes(ctx, c.Run), d.RemoveImages(ctx, c.Run))
	}
	if err = errors.Join(err, os.RemoveAll(c.WorkDir)); err != nil {
		return fmt.Errorf("removing what the run made, which the next run will try again: %w", err)
	}
	return os.RemoveAll(c.dir)
}

// clearAbandoned clears this user's runs that were killed. Those on another
// daemon wait for a run that uses it.
func clearAbandoned(ctx context.Context, d *daemon.Daemon, log io.Writer) {
	dirs, _ := filepath.Glob(filepath.Join(claimRoot, claimPrefix+"*"))
	for _, dir := range dirs {
		c := claimAt(dir)
		if !c.read() || c.Host != "" && (d == nil || d.Address.Host != c.Host) {
			continue
		}
		if free, _ := c.lock.TryLock(); !free {
			continue
		}
		if err := c.clear(ctx, d); err != nil {
			fmt.Fprintf(log, "Could not clear the interrupted run %s: %v\n", c.Run, err)
		}
	}
}

// read loads the record, if it is this user's and names only a run's own folder.
func (c *claim) read() bool {
	info, err := os.Lstat(c.dir)
	if err != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return false
	}
	encoded, err := os.ReadFile(filepath.Join(c.dir, recordFile))
	return err == nil && json.Unmarshal(encoded, &c.record) == nil &&
		len(c.Run) == runIDLength && strings.HasSuffix(c.dir, claimPrefix+c.Run) && filepath.Base(c.WorkDir) == workPrefix+c.Run
}
