// Package harness gives one check its surroundings: a folder, a tap in front of
// the fake or the real engine, and adapter processes. It implements spec.Harness.
package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/cliproxy"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/dockerapi"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/tap"
	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
	"github.com/hermes-conformance/hermes-conformance/fakes/idp"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// Config is what the checks of a run have in common. It travels to the workers as JSON.
type Config struct {
	Run string
	// Command starts the adapter, and Env is the user's addition to its environment.
	Command []string
	Env     map[string]string
	// ForkServer, if set, is the socket at which the same adapter starts sooner.
	ForkServer string
	// Secrets are kept out of reports.
	Secrets []string
	// WorkDir holds the checks' folders. SocketDir has a path short enough for sockets.
	WorkDir, SocketDir string
	// BinDir holds the suite's docker and podman commands.
	BinDir            string
	Image, OtherImage string
	// Daemon and DockerCLI, the real command, are empty on the fake engine.
	Daemon    *dockerapi.Address
	DockerCLI string
	// Podman says that the daemon is Podman's service.
	Podman       bool
	TimeoutScale float64
	// Edition is what each handshake asks for, and Features what the first one declared.
	Edition  string
	Features []string
}

// Scaled stretches one of the suite's own waits.
func (c Config) Scaled(d time.Duration) time.Duration {
	return time.Duration(float64(d) * c.TimeoutScale)
}

const (
	engineSocket = "docker.sock"
	// probeImage is what implementations create to find out whether quotas work.
	probeImage = "hello-world"
)

// Harness is the surroundings of one check.
type Harness struct {
	*tap.Tap
	config    Config
	socketDir string
	began     time.Time
	commands  *cliproxy.Server
	// fake is nil on a real daemon.
	fake *engine.Engine
	// unplug stops the tap's server, and closers the other servers.
	unplug  func()
	closers []func()

	mu      sync.Mutex
	agents  []*agent
	events  []event
	secrets []string
	// adapterErrors are what went wrong outside the contract, in order.
	adapterErrors []error
	// sealed is what Unmodelled returned at Seal.
	sealed *[]string
}

// New prepares the check with this number, which is unique in its run.
func New(config Config, number int, needs spec.Needs) (*Harness, error) {
	if needs.Fake {
		config.Daemon, config.DockerCLI, config.Podman = nil, "", false
	}
	name := fmt.Sprint(number)
	h := &Harness{config: config, socketDir: filepath.Join(config.SocketDir, name), began: time.Now(), secrets: config.Secrets}
	options := tap.Options{
		Run: config.Run, Check: config.Run + "-" + name, Dir: filepath.Join(config.WorkDir, name),
		Images: map[string]string{config.Image: config.Image, config.OtherImage: config.OtherImage, spec.DefaultImage: config.Image},
	}
	if err := errors.Join(os.Mkdir(options.Dir, 0o755), os.Mkdir(h.socketDir, 0o700)); err != nil {
		return nil, err
	}
	var err error
	if options.Engine, err = h.connect(needs, options.Images); err != nil {
		return nil, err
	}
	h.Tap = tap.New(options)
	if h.commands, err = cliproxy.Listen(h.socketDir, config.DockerCLI, h.noteFailedCommand); err != nil {
		return nil, err
	}
	h.unplug, err = serve(filepath.Join(h.socketDir, engineSocket), h.Tap)
	return h, err
}

// connect returns a client of the real engine, or of a new fake one.
func (h *Harness) connect(needs spec.Needs, images map[string]string) (*dockerapi.Client, error) {
	if h.config.Daemon != nil {
		return dockerapi.NewClient(*h.config.Daemon)
	}
	options := engine.Options{Images: []string{h.config.Image, h.config.OtherImage}, Quota: needs.Quota}
	// The test image of a real daemon has no default command. A check that only the fake can stage has no such twin.
	if !needs.Fake {
		options.Bare = []string{h.config.Image}
	}
	if needs.Quota {
		options.Images, images[probeImage] = append(options.Images, probeImage), probeImage
	}
	fake := engine.New(options)
	socket := filepath.Join(h.socketDir, "fake.sock")
	stop, err := serve(socket, fake)
	if err != nil {
		return nil, err
	}
	h.fake, h.closers = fake, append(h.closers, fake.Close, stop)
	return dockerapi.NewClient(dockerapi.Address{Host: "unix://" + socket})
}

func serve(socket string, handler http.Handler) (stop func(), err error) {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
	return func() { server.Close() }, nil
}

// Facts describes the harness to the specs.
func (h *Harness) Facts() spec.Facts {
	return spec.Facts{
		Dir: h.Dir, Image: h.config.Image, OtherImage: h.config.OtherImage,
		Podman: filepath.Join(h.config.BinDir, "podman"),
		Shell:  h.config.Daemon != nil, TimeoutScale: h.config.TimeoutScale,
		Raw:      slices.Contains(h.config.Features, protocol.FeatureRaw),
		Sessions: slices.Contains(h.config.Features, protocol.FeatureSessions),
	}
}

// Disconnect leaves nothing listening at the engine's address.
func (h *Harness) Disconnect() {
	h.note(suite, "take the engine away")
	h.unplug()
}

// Reconnect undoes Disconnect.
func (h *Harness) Reconnect() error {
	h.note(suite, "bring the engine back")
	unplug, err := serve(filepath.Join(h.socketDir, engineSocket), h.Tap)
	if err == nil {
		h.unplug = unplug
	}
	return err
}

// Invocations returns the docker and podman command lines so far.
func (h *Harness) Invocations() [][]string { return h.commands.Invocations() }

// IdentityProvider starts an issuer that lasts as long as the check.
func (h *Harness) IdentityProvider() (protocol.Provider, func(bool), error) {
	issuer, err := idp.Start()
	if err != nil {
		return protocol.Provider{}, nil, err
	}
	h.closers = append(h.closers, issuer.Close)
	provider := protocol.Provider{Issuer: issuer.Issuer(), ClientID: issuer.ClientID(), ClientSecret: issuer.ClientSecret(), User: issuer.User()}
	if slices.Contains(h.config.Features, protocol.FeatureBundledProviders) {
		provider.PublicClientID = issuer.PublicClientID()
	}
	return provider, func(down bool) {
		h.note(suite, "the issuer is down: %t", down)
		issuer.SetDown(down)
	}, nil
}

// Stop ends the adapters and their children, and cuts them off from the engine.
// What they did can still be read.
func (h *Harness) Stop() {
	for _, a := range h.launched() {
		a.Kill()
	}
	h.commands.Close()
	h.unplug()
	h.Close()
}

// Remove follows Stop and removes all that the check made. What it cannot
// remove is left to the end of the run, which has more means and reports it.
func (h *Harness) Remove(ctx context.Context) {
	if h.config.Daemon != nil {
		_ = h.Engine.RemoveContainers(ctx, dockerapi.CheckLabel, h.Check)
		volumes, networks := h.Made()
		if volumes {
			_ = h.Engine.RemoveVolumes(ctx, h.Check)
		}
		// A daemon has addresses for about 30 networks, so these cannot wait for the end of the run.
		if networks {
			_ = h.Engine.RemoveNetworks(ctx, h.Check)
		}
	}
	for _, stop := range h.closers {
		stop()
	}
	h.Engine.Transport.CloseIdleConnections()
	os.RemoveAll(h.Dir)
	os.RemoveAll(h.socketDir)
}
