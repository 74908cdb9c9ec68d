package sandbox

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// stateDir, in the home, holds each task's lock and lastFile. No
	// container has it mounted.
	stateDir = ".sandbox-state"
	// lockLimit outlasts several processes ahead that each meet a hung call.
	lockLimit = 3 * time.Minute
	lockPoll  = 10 * time.Millisecond
)

// lock keeps other processes from choosing, making or removing the task's
// containers. Tasks with one label share a lock, as they can adopt one container.
func (m *Manager) lock(ctx context.Context, id identity) (unlock func(), err error) {
	if id.optOut {
		return func() {}, nil
	}
	file := flock.New(filepath.Join(id.home, stateDir, digest(sanitize(id.task))+".lock"))
	wait, cancel := context.WithTimeout(ctx, lockLimit)
	defer cancel()
	if err = os.MkdirAll(filepath.Dir(file.Path()), 0o700); err == nil {
		_, err = file.TryLockContext(wait, lockPoll)
	}
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("another process has held %s for %s, perhaps to pull the image: try again when it is done", file.Path(), lockLimit)
	default: // A home that cannot be written is no reason to have no sandbox.
		m.log.WarnContext(ctx, "going on without the task's lock", "error", err)
	}
	return func() { _ = file.Close() }, nil
}

// lastFile is what a process leaves for the next: the container, the configured
// directory and the current one, parted by NULs.
func (p plan) lastFile() string {
	return filepath.Join(p.home, stateDir, digest(p.home, p.profile, p.task)+".last")
}

func (p plan) dirPrefix(container string) string { return container + "\x00" + p.dir + "\x00" }

func (p plan) readLast() string {
	if p.optOut {
		return ""
	}
	saved, _ := os.ReadFile(p.lastFile())
	return string(saved)
}

// lastContainer returns the id of the container that the last process used, or "".
func (p plan) lastContainer() string {
	id, _, _ := strings.Cut(p.readLast(), "\x00")
	if raw, err := hex.DecodeString(id); err != nil || len(raw) != sha256.Size {
		return ""
	}
	return id
}

// loadDir returns the directory that the last process left, if it still applies.
// Otherwise it starts the record anew.
func (p plan) loadDir(container string) string {
	if dir, ok := strings.CutPrefix(p.readLast(), p.dirPrefix(container)); ok {
		return dir
	}
	if p.saveDir(container, p.dir) != nil {
		_ = os.Remove(p.lastFile())
	}
	return p.dir
}

func (p plan) saveDir(container, dir string) error {
	if p.optOut {
		return nil
	}
	draft := p.lastFile() + "." + rand.Text()
	if err := os.WriteFile(draft, []byte(p.dirPrefix(container)+dir), 0o600); err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return os.Rename(draft, p.lastFile())
}
