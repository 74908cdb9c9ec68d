// Package stage sets up what the checks of one run share, which is folders,
// the docker and podman commands and the test images, and takes it down again.
// It also clears what a killed run left.
package stage

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/daemon"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/harness"
)

// Options describe a stage.
type Options struct {
	// Daemon is nil for the fake engine.
	Daemon *daemon.Daemon
	// Image is the test image, or "" for the default.
	Image string
	// WorkDir is where the checks' folders go, or "" for the temporary folder.
	WorkDir string
	Log     io.Writer
}

// Stage is the shared ground of one run.
type Stage struct {
	// Config still lacks the adapter and the timeout scale.
	Config harness.Config
	daemon *daemon.Daemon
	claim  *claim
}

// Open makes the folders. Images then readies the engine.
func Open(ctx context.Context, o Options) (*Stage, error) {
	clearAbandoned(ctx, o.Daemon, o.Log)

	run := strings.ToLower(rand.Text()[:runIDLength])
	parent, err := resolveFolder(cmp.Or(o.WorkDir, os.TempDir()))
	if err != nil {
		return nil, fmt.Errorf("preparing the work folder (--work-dir chooses another): %w", err)
	}
	image, otherImage := daemon.OwnImages(run)
	if o.Image == "" && o.Daemon != nil && runtime.GOOS != "linux" {
		o.Image = daemon.PulledImage
	}
	s := &Stage{daemon: o.Daemon, Config: harness.Config{
		Run: run, WorkDir: filepath.Join(parent, workPrefix+run), Image: cmp.Or(o.Image, image), OtherImage: otherImage,
	}}
	r := record{Run: run, WorkDir: s.Config.WorkDir, Image: s.Config.Image}
	if o.Daemon != nil {
		s.Config.Daemon, r.Host = &o.Daemon.Address, o.Daemon.Address.Host
		if s.Config.DockerCLI, err = daemon.FindCLI(); err != nil {
			return nil, err
		}
	}
	if s.claim, err = newClaim(r); err != nil {
		return nil, err
	}
	s.Config.SocketDir, s.Config.BinDir = s.claim.dir, filepath.Join(s.claim.dir, "bin")
	if err := errors.Join(os.Mkdir(s.Config.WorkDir, 0o700), linkCommands(s.Config.BinDir)); err != nil {
		return nil, errors.Join(err, s.Close(ctx))
	}
	return s, nil
}

func resolveFolder(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if strings.Contains(path, ":") {
		return "", fmt.Errorf("%s has a colon, which a bind mount cannot express", path)
	}
	if err := os.MkdirAll(path, 0o755); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func linkCommands(dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return errors.Join(os.Mkdir(dir, 0o700),
		os.Symlink(self, filepath.Join(dir, "docker")), os.Symlink(self, filepath.Join(dir, "podman")))
}

// Images makes or pulls the test images on a real daemon.
func (s *Stage) Images(ctx context.Context, log io.Writer) error {
	if s.daemon == nil {
		return nil
	}
	c := s.Config
	// An engine finishes a call whose caller has gone, and might do so after the cleanup.
	steady := context.WithoutCancel(ctx)
	var err error
	if own, _ := daemon.OwnImages(c.Run); c.Image == own {
		err = s.daemon.ImportHostImage(steady, c.Run, c.Image)
	} else {
		err = s.daemon.EnsureImage(ctx, c.Image, log)
	}
	if err == nil {
		err = s.daemon.DeriveImage(steady, c.Run, c.Image, c.OtherImage)
	}
	if err != nil {
		return fmt.Errorf("preparing the test image: %w\n--image NAME chooses another; it needs bash and the usual tools", err)
	}
	return nil
}

// TryMount checks that a real daemon sees this host's folders.
func (s *Stage) TryMount(ctx context.Context) error {
	if s.daemon == nil {
		return nil
	}
	c := s.Config
	if err := os.WriteFile(filepath.Join(c.WorkDir, c.Run), nil, 0o644); err != nil {
		return err
	}
	err := s.daemon.RunScript(context.WithoutCancel(ctx), c.Run, c.Image, c.WorkDir, "test -f "+daemon.MountPoint+"/"+c.Run)
	if err != nil {
		return fmt.Errorf("the daemon at %s cannot run bash on this host's folder %s: %w\n"+
			"Use a local daemon, or name a folder that it shares with --work-dir", s.daemon.Address.Host, c.WorkDir, err)
	}
	return nil
}

// KeepDir is where a run leaves the folders of its failed checks.
func (s *Stage) KeepDir() string { return s.Config.WorkDir + "-kept" }

// Close removes all that the run made, even when ctx has ended.
func (s *Stage) Close(ctx context.Context) error {
	return s.claim.clear(context.WithoutCancel(ctx), s.daemon)
}
