// Package adapter lets the conformance suite drive the reference
// implementation. It only forwards: every behaviour is the library's.
package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
	"github.com/hermes-conformance/hermes-conformance/impl/dashboard"
	"github.com/hermes-conformance/hermes-conformance/impl/internal/edition"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// Run answers the suite's requests until stdin ends, ctx ends, or the process
// gets SIGINT, SIGTERM or SIGHUP. It then takes the library's exit path. version is
// that of the calling program, for the handshake.
func Run(ctx context.Context, version string, stdin io.Reader, stdout, stderr io.Writer) error {
	return RunEdition(ctx, version, "", stdin, stdout, stderr)
}

// RunEdition is Run with the edition to follow if the handshake asks for none.
func RunEdition(ctx context.Context, version, edition string, stdin io.Reader, stdout, stderr io.Writer) error {
	// A reader that has gone must be an error, and not the end of the process.
	pipes := make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE)
	defer signal.Stop(pipes)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	a := &agent{version: version, edition: edition, log: slog.New(slog.NewTextHandler(stderr, nil)), progress: stderr}
	defer a.shutdown()

	served := make(chan error, 1)
	go func() { served <- protocol.Serve(ctx, stdin, stdout, a.operations()) }()
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
		return nil
	}
}

// agent is one agent process.
type agent struct {
	version  string
	log      *slog.Logger
	progress io.Writer

	mu sync.Mutex
	// edition is settled by the handshake, before any other request.
	edition string
	gateway bool
	cfg     config.Config
	// manager is nil until the settings have been loaded.
	manager *sandbox.Manager
	// served is the latest dashboard.
	served *dashboard.Server
}

func (a *agent) operations() protocol.Adapter {
	return protocol.Adapter{
		Greet:     a.greet,
		Start:     a.start,
		Turn:      a.turn,
		Open:      a.open,
		Exec:      a.exec,
		Close:     a.close,
		Settle:    a.settle,
		IdleSweep: a.idleSweep,
		ConfigGet: a.configGet,
		ConfigSet: a.configSet,
		Serve:     a.serve,
		Settings:  listSettings,
		Routes:    a.routes,

		ConfigCommand: a.configCommand,
	}
}

func (a *agent) greet(_ context.Context, p protocol.HandshakeParams) (protocol.Handshake, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.edition = cmp.Or(p.Edition, a.edition)
	followed, err := edition.Parse(a.edition)
	return protocol.Handshake{
		Name:    "hermes-sandbox",
		Version: a.version,
		Edition: followed.Name,
		Areas: []string{"label", "reuse", "cleanup", "reaper", "config", "container", "exec",
			"dashboard", "identity", "race", "leak", "recover", "secret", "session"},
		Features:    []string{protocol.FeatureRaw, protocol.FeatureSessions, protocol.FeatureOwnImage, protocol.FeatureInsecureFlag, protocol.FeatureSettings, protocol.FeatureConfigCommands, protocol.FeatureRoutes, protocol.FeaturePasswordLogin},
		EntryPoints: []string{protocol.EntryCLI, protocol.EntryGateway},
		Tools:       []string{protocol.ToolTerminal, protocol.ToolFile},
		CloseWays:   []string{protocol.WayClose},
		Transport:   protocol.TransportCLI,
	}, err
}

// load reads the settings. The caller holds the lock.
func (a *agent) load() error {
	cfg, err := config.Load(config.Options{Edition: a.edition})
	if err != nil {
		return err
	}
	a.cfg = cfg
	if a.manager != nil {
		a.manager.Reconfigure(cfg)
		return nil
	}
	options := sandbox.Options{Logger: a.log, Progress: a.progress, Edition: a.edition}
	if !a.gateway {
		options.LaunchDir, _ = os.Getwd() // A folder that has gone is not mounted.
	}
	a.manager = sandbox.New(cfg, options)
	return nil
}

// loaded returns the manager and its settings, which it loads at first need.
func (a *agent) loaded() (*sandbox.Manager, config.Config, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.manager == nil {
		if err := a.load(); err != nil {
			return nil, config.Config{}, err
		}
	}
	return a.manager, a.cfg, nil
}

// ifLoaded calls f unless nothing can have been opened yet.
func (a *agent) ifLoaded(f func(*sandbox.Manager) error) error {
	a.mu.Lock()
	manager := a.manager
	a.mu.Unlock()
	if manager == nil {
		return nil
	}
	return f(manager)
}

func (a *agent) start(_ context.Context, p protocol.StartParams) error {
	if p.EntryPoint != protocol.EntryCLI && p.EntryPoint != protocol.EntryGateway {
		return fmt.Errorf("%w: entry point %q", errors.ErrUnsupported, p.EntryPoint)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.gateway = p.EntryPoint == protocol.EntryGateway
	return a.load()
}

func (a *agent) turn(context.Context) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.load()
}

func (a *agent) settle(ctx context.Context) error {
	return a.ifLoaded(func(m *sandbox.Manager) error { return m.Settle(ctx) })
}

func (a *agent) idleSweep(ctx context.Context) error {
	return a.ifLoaded(func(m *sandbox.Manager) error { return m.CloseIdle(ctx) })
}

func (a *agent) shutdown() {
	_ = a.ifLoaded(func(m *sandbox.Manager) error { m.Shutdown(); return nil })
}

func (a *agent) setting(key string) (config.Setting, error) {
	_, cfg, err := a.loaded()
	if err != nil {
		return config.Setting{}, err
	}
	return cfg.Get(key)
}

func (a *agent) configGet(_ context.Context, p protocol.ConfigGetParams) (protocol.ConfigGetResult, error) {
	setting, err := a.setting(p.Key)
	return protocol.ConfigGetResult{Value: setting.Value}, err
}

func (a *agent) configCommand(ctx context.Context, p protocol.ConfigCommandParams) (protocol.ConfigCommandResult, error) {
	switch p.Verb {
	case "set":
		return protocol.ConfigCommandResult{}, config.Set(ctx, config.Options{}, p.Key, p.Value)
	case "unset":
		return protocol.ConfigCommandResult{}, config.Unset(ctx, config.Options{}, p.Key)
	}
	setting, err := a.setting(p.Key)
	return protocol.ConfigCommandResult{Output: setting.Text()}, err
}

func (a *agent) configSet(ctx context.Context, p protocol.ConfigSetParams) error {
	return config.Set(ctx, config.Options{}, p.Key, p.Value)
}

func listSettings(context.Context) (result protocol.SettingsResult, err error) {
	for _, key := range config.Keys() {
		if key.Name == "terminal.backend" {
			continue
		}
		setting, err := config.Default().Get(key.Name)
		if err != nil {
			return result, err
		}
		result.Settings = append(result.Settings, protocol.Setting{Key: key.Name, Variable: key.Variable, Default: setting.Value})
	}
	return result, nil
}
