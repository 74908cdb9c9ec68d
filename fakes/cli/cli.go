// Package cli is a stand-in for the docker command. It turns arguments into
// Engine API calls, with the flags, templates, messages and exit statuses of
// Docker 28, or those of Podman 4. It works against the fake engine and against
// a real daemon.
//
// It finds the engine by -H or DOCKER_HOST (CONTAINER_HOST for Podman), over
// unix:// or plain tcp://. It has no default socket, and reads no configuration,
// contexts or credentials. When its context ends it passes no signal on; exec
// then exits 0, and other commands 130.
//
// # Flags
//
// Short flags and the container and image forms work too. Any other subcommand
// or flag fails, and is reported to [Options.Unmodelled].
//
//	version, info        format, with fewer fields than Docker's
//	ps, images           all quiet no-trunc filter format; for ps, last latest
//	inspect              format type
//	run, create          add-host cap-add cap-drop cgroupns cidfile cpu-shares cpus cpuset-cpus detach dns
//	                     entrypoint env env-file gpus group-add health-cmd health-interval health-retries
//	                     health-start-period health-timeout hostname init interactive ipc label label-file
//	                     log-driver log-opt memory memory-reservation memory-swap mount name network network-alias
//	                     no-healthcheck oom-score-adj pid pids-limit platform privileged pull quiet read-only
//	                     restart rm runtime security-opt shm-size stop-signal stop-timeout storage-opt sysctl tmpfs
//	                     tty ulimit user userns volume workdir
//	exec                 detach env env-file interactive privileged tty user workdir
//	stop, restart, kill  signal; for the first two, timeout
//	rm                   force volumes
//	pull                 quiet platform
//	logs                 follow since tail timestamps until
//	events               filter format since until
//	cp                   archive quiet
//	volume, network      create: driver label opt; for a network, attachable internal subnet
//	                     ls: filter format quiet; inspect: format; rm: force
//	network              connect: alias; disconnect: force
//
// # Podman
//
// The dialect copies Podman 4.3 where a client of both would trip, and lacks its
// own subcommands, flags and localhost/ image names, and events, volume and network.
//
//   - ps lists oldest first, and paused containers only with -a or a status filter. {{.State}} is prose, one
//     label is {{index .Labels "k"}}, and {{json .}} gives one array.
//   - inspect prints a time as 2026-05-28 13:45:00.5 +0000 UTC. The driver is {{.Store.GraphDriverName}}.
//   - The status is 125 for a missing container (for rm, 1), 2 for rm of a running one, and 255 for exec in a stopped one.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/pflag"
)

// Options are the surroundings of one command.
type Options struct {
	// Podman selects Podman's output, messages and exit statuses.
	Podman bool
	// Env is the whole environment, as NAME=VALUE; the last entry for a name
	// wins. DOCKER_HOST, or CONTAINER_HOST for Podman, names the engine.
	Env []string
	// Dir is where relative paths start. Empty means the working directory.
	Dir string
	// Stdin may be nil. As with the real command, Run does not wait for it to
	// end, so one Read may still be pending when Run returns.
	Stdin io.Reader
	// Stdout and Stderr may be nil.
	Stdout, Stderr io.Writer
	// Unmodelled, if set, is told of each subcommand, flag or API call that the
	// fakes do not model.
	Unmodelled func(what string)
	// Dial, if set, connects to the engine in place of any address.
	Dial func(ctx context.Context) (net.Conn, error)
}

// Exit statuses, besides 0, 1 and a command's own.
const (
	statusTemplate    = 64
	statusUsage       = 125
	statusCannotRun   = 126
	statusNotFound    = 127
	statusInterrupted = 130
)

// Run runs one command, given without the program's name, and returns its exit
// status. The end of ctx acts as a signal to the real command does.
func Run(ctx context.Context, args []string, opts Options) int {
	opts.Stdout = cmp.Or(opts.Stdout, io.Discard)
	opts.Stderr = cmp.Or(opts.Stderr, io.Discard)
	s := &session{Options: opts}
	defer s.disconnect()
	err := s.dispatch(ctx, args)
	switch {
	case err == nil:
		return 0
	case ctx.Err() == nil:
		return s.report(err)
	case s.name == "exec" && !s.Podman:
		return 0
	}
	return statusInterrupted
}

// A session is one run of the command.
type session struct {
	Options
	name string // the subcommand, without "container"
	connection
	reporting sync.Mutex
}

// path resolves a path in the arguments.
func (s *session) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

// A command declares its flags and returns what to do once they are parsed.
type command struct {
	usage    string
	min, max int // operands
	declare  func(*session, *pflag.FlagSet) action
}

type action func(ctx context.Context, operands []string) error

const unlimited = -1

func lookup(name string) (command, bool) {
	const many = "CONTAINER [CONTAINER...]"
	c, ok := map[string]command{
		"version":            {"", 0, 0, (*session).version},
		"info":               {"", 0, 0, (*session).info},
		"ps":                 {"", 0, 0, (*session).ps},
		"inspect":            {"NAME|ID [NAME|ID...]", 1, unlimited, inspector("")},
		"container inspect":  {many, 1, unlimited, inspector("container")},
		"image inspect":      {"IMAGE [IMAGE...]", 1, unlimited, inspector("image")},
		"images":             {"[REPOSITORY[:TAG]]", 0, 1, (*session).images},
		"pull":               {"NAME[:TAG|@DIGEST]", 1, 1, (*session).pull},
		"run":                {"IMAGE [COMMAND] [ARG...]", 1, unlimited, (*session).run},
		"create":             {"IMAGE [COMMAND] [ARG...]", 1, unlimited, (*session).create},
		"exec":               {"CONTAINER COMMAND [ARG...]", 2, unlimited, (*session).exec},
		"start":              {many, 1, unlimited, (*session).start},
		"stop":               {many, 1, unlimited, (*session).stopOrRestart},
		"restart":            {many, 1, unlimited, (*session).stopOrRestart},
		"kill":               {many, 1, unlimited, (*session).kill},
		"pause":              {many, 1, unlimited, (*session).pauseOrUnpause},
		"unpause":            {many, 1, unlimited, (*session).pauseOrUnpause},
		"wait":               {many, 1, unlimited, (*session).wait},
		"rm":                 {many, 1, unlimited, (*session).rm},
		"rename":             {"CONTAINER NEW_NAME", 2, 2, (*session).rename},
		"logs":               {"CONTAINER", 1, 1, (*session).logs},
		"events":             {"", 0, 0, (*session).events},
		"cp":                 {"CONTAINER:SRC_PATH DEST_PATH|-", 2, 2, (*session).cp},
		"volume create":      {"[VOLUME]", 0, 1, (*session).createVolume},
		"volume ls":          {"", 0, 0, (*session).listVolumes},
		"volume inspect":     {"VOLUME [VOLUME...]", 1, unlimited, inspector("volume")},
		"volume rm":          {"VOLUME [VOLUME...]", 1, unlimited, (*session).removeVolumes},
		"network create":     {"NETWORK", 1, 1, (*session).createNetwork},
		"network ls":         {"", 0, 0, (*session).listNetworks},
		"network inspect":    {"NETWORK [NETWORK...]", 1, unlimited, inspector("network")},
		"network rm":         {"NETWORK [NETWORK...]", 1, unlimited, (*session).removeNetworks},
		"network connect":    {"NETWORK CONTAINER", 2, 2, (*session).connectNetwork},
		"network disconnect": {"NETWORK CONTAINER", 2, 2, (*session).disconnectNetwork},
	}[name]
	return c, ok
}

// shortName turns "container ls" into "ps", and so on.
func shortName(name string) string {
	switch group, sub, _ := strings.Cut(name, " "); {
	case name == "container ls", name == "container list":
		return "ps"
	case name == "container remove":
		return "rm"
	case name == "image ls", name == "image list":
		return "images"
	case (group == "volume" || group == "network") && sub == "list":
		return group + " ls"
	case (group == "volume" || group == "network") && sub == "remove":
		return group + " rm"
	case name == "image pull", name == "system info", name == "system events",
		group == "container" && !slices.Contains([]string{"", "inspect", "version", "info", "images", "pull", "events"}, sub):
		return sub
	}
	return name
}

func (s *session) dispatch(ctx context.Context, args []string) error {
	global := newFlags()
	global.SetInterspersed(false)
	global.StringVarP(&s.host, "host", "H", s.getenv(s.hostVariable()), "")
	if s.Podman {
		global.StringVar(&s.host, "url", s.host, "")
	}
	global.StringP("log-level", "l", "", "")
	global.String("config", "", "")
	version := global.BoolP("version", "v", false, "")
	if err := global.Parse(args); err != nil {
		return s.flagError(err, "", "COMMAND [ARG...]")
	}
	if *version {
		return s.print(s.dialect("Docker version "+dockerVersion+", build fake", "podman version "+podmanVersion))
	}
	args = global.Args()
	words := min(1, len(args))
	if len(args) > 1 && slices.Contains([]string{"container", "image", "system", "volume", "network"}, args[0]) {
		words = 2
	}
	return s.runCommand(ctx, strings.Join(args[:words], " "), args[words:])
}

func (s *session) runCommand(ctx context.Context, typed string, args []string) error {
	s.name = shortName(typed)
	c, ok := lookup(s.name)
	// Podman has fields and messages of its own for these.
	if group, _, _ := strings.Cut(s.name, " "); !ok || s.Podman && slices.Contains([]string{"events", "volume", "network"}, group) {
		return s.unmodelled(typed)
	}
	flags := newFlags()
	act := c.declare(s, flags)
	if err := flags.Parse(args); err != nil {
		return s.flagError(err, typed, c.usage)
	}
	if n := flags.NArg(); n < c.min || (c.max != unlimited && n > c.max) {
		return s.operandError(typed, c)
	}
	return act(ctx, flags.Args())
}

func newFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Usage = func() {}
	return flags
}

func (s *session) flagError(err error, typed, usage string) error {
	if errors.Is(err, pflag.ErrHelp) {
		return exit(statusUsage, s.unmodelled(typed+" --help"))
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		dashes := "--"
		if unknown.GetSpecifiedShortnames() != "" {
			dashes = "-"
		}
		return exit(statusUsage, s.unmodelled(typed+" "+dashes+unknown.GetSpecifiedName()))
	}
	return exit(statusUsage, s.withUsage(err.Error(), "Run", typed, usage))
}

func (s *session) operandError(typed string, c command) error {
	want, verb := fmt.Sprintf("requires at least %d argument", c.min), "Run"
	switch c.max {
	case unlimited:
		verb = "See"
	case 0:
		want = "accepts no arguments"
	case c.min:
		want = fmt.Sprintf("requires %d argument", c.min)
	default:
		want = fmt.Sprintf("requires at most %d argument", c.max)
	}
	if c.min > 1 {
		want += "s"
	}
	return s.withUsage(fmt.Sprintf("%s: '%[1]s %s' %s", s.program(), typed, want), verb, typed, c.usage)
}

func (s *session) withUsage(message, verb, typed, usage string) error {
	if s.Podman {
		return fmt.Errorf("%s\nSee 'podman %s --help'", message, typed)
	}
	if !slices.Contains([]string{"rename", "pause", "unpause", "wait"}, s.name) {
		usage = "[OPTIONS] " + usage
	}
	line := strings.TrimSpace("docker " + typed + " " + usage)
	return fmt.Errorf("%s\n\nUsage:  %s\n\n%s 'docker %s --help' for more information", message, line, verb, typed)
}

func (s *session) dialect(docker, podman string) string {
	if s.Podman {
		return podman
	}
	return docker
}

func (s *session) program() string { return s.dialect("docker", "podman") }

func (s *session) hostVariable() string { return s.dialect("DOCKER_HOST", "CONTAINER_HOST") }

func (s *session) lookupEnv(name string) (string, bool) {
	for _, entry := range slices.Backward(s.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

func (s *session) getenv(name string) string {
	value, _ := s.lookupEnv(name)
	return value
}

func (s *session) print(line any) error {
	_, err := fmt.Fprintln(s.Stdout, line)
	return err
}
