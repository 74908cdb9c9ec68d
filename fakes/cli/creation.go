package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/cli/opts"
	"github.com/moby/moby/api/types/container"
	"github.com/spf13/pflag"
)

type createRequest struct {
	container.Config
	HostConfig       container.HostConfig
	NetworkingConfig object `json:",omitempty"`
}

// A creation collects the flags that run and create share.
type creation struct {
	createRequest
	name, platform, pull string
	detach, quiet        bool

	session                           *session
	environment                       func() ([]string, error)
	labels, labelFiles                []string
	volumes, networks, storageOptions []string
	aliases                           []string
	restart, healthCommand            string
	health                            container.HealthConfig
	noHealth                          bool
	ulimits                           *opts.UlimitOpt
	gpus                              opts.GpuOpts
}

func (s *session) creationFlags(flags *pflag.FlagSet) *creation {
	c := &creation{session: s, environment: s.envFlags(flags), ulimits: opts.NewUlimitOpt(nil)}
	flags.SetInterspersed(false)
	flags.StringVar(&c.name, "name", "", "")
	flags.StringVar(&c.platform, "platform", "", "")
	flags.StringVar(&c.pull, "pull", "missing", "")
	flags.BoolVarP(&c.quiet, "quiet", "q", false, "")
	c.processFlags(flags)
	c.limitFlags(flags)
	c.isolationFlags(flags)
	c.healthFlags(flags)
	return c
}

func (c *creation) processFlags(flags *pflag.FlagSet) {
	h := &c.HostConfig
	flags.BoolVarP(&c.OpenStdin, "interactive", "i", false, "")
	flags.BoolVarP(&c.Tty, "tty", "t", false, "")
	flags.StringVarP(&c.User, "user", "u", "", "")
	flags.StringVarP(&c.WorkingDir, "workdir", "w", "", "")
	flags.StringVarP(&c.Hostname, "hostname", "h", "", "")
	flags.StringVar(&c.StopSignal, "stop-signal", "", "")
	flags.StringVar(&c.restart, "restart", "no", "")
	flags.BoolVar(&h.AutoRemove, "rm", false, "")
	flags.StringVar(&h.ContainerIDFile, "cidfile", "", "")
	flags.StringVar(&h.LogConfig.Type, "log-driver", "", "")
	flags.StringArrayVar(&c.labelFiles, "label-file", nil, "")
	flags.FuncP("label", "l", "", appendTo(&c.labels, opts.ValidateLabel))
	flags.Func("log-opt", "", putIn(&h.LogConfig.Config, "="))
	flags.Func("entrypoint", "", setTo(&c.Entrypoint, func(text string) ([]string, error) { return []string{text}, nil }))
	flags.Func("stop-timeout", "", setTo(&c.StopTimeout, optional(strconv.Atoi)))
	flags.BoolFunc("init", "", setTo(&h.Init, optional(strconv.ParseBool)))
}

func (c *creation) limitFlags(flags *pflag.FlagSet) {
	h := &c.HostConfig
	h.PidsLimit = flags.Int64("pids-limit", 0, "")
	flags.Int64VarP(&h.CPUShares, "cpu-shares", "c", 0, "")
	flags.StringVar(&h.CpusetCpus, "cpuset-cpus", "", "")
	flags.IntVar(&h.OomScoreAdj, "oom-score-adj", 0, "")
	flags.StringArrayVar(&c.storageOptions, "storage-opt", nil, "")
	flags.Var((*opts.NanoCPUs)(&h.NanoCPUs), "cpus", "")
	flags.VarP((*opts.MemBytes)(&h.Memory), "memory", "m", "")
	flags.Var((*opts.MemBytes)(&h.MemoryReservation), "memory-reservation", "")
	flags.Var((*opts.MemSwapBytes)(&h.MemorySwap), "memory-swap", "")
	flags.Var((*opts.MemBytes)(&h.ShmSize), "shm-size", "")
	flags.Var(c.ulimits, "ulimit", "")
	flags.Var(&c.gpus, "gpus", "")
}

func (c *creation) isolationFlags(flags *pflag.FlagSet) {
	h := &c.HostConfig
	flags.BoolVar(&h.Privileged, "privileged", false, "")
	flags.BoolVar(&h.ReadonlyRootfs, "read-only", false, "")
	flags.StringArrayVar(&h.CapAdd, "cap-add", nil, "")
	flags.StringArrayVar(&h.CapDrop, "cap-drop", nil, "")
	flags.StringArrayVar(&h.SecurityOpt, "security-opt", nil, "")
	flags.StringArrayVar(&h.GroupAdd, "group-add", nil, "")
	flags.StringVar((*string)(&h.CgroupnsMode), "cgroupns", "", "")
	flags.StringVar((*string)(&h.IpcMode), "ipc", "", "")
	flags.StringVar((*string)(&h.PidMode), "pid", "", "")
	flags.StringVar((*string)(&h.UsernsMode), "userns", "", "")
	flags.StringVar(&h.Runtime, "runtime", "", "")
	flags.Func("sysctl", "", putIn(&h.Sysctls, "="))
	flags.StringArrayVarP(&c.volumes, "volume", "v", nil, "")
	flags.Func("mount", "", appendTo(&h.Mounts, c.session.parseMount))
	flags.Func("tmpfs", "", putIn(&h.Tmpfs, ":"))
	flags.Var(opts.NewListOptsRef(&c.networks, nil), "network", "")
	flags.Var(opts.NewListOptsRef(&c.networks, nil), "net", "")
	flags.StringArrayVar(&c.aliases, "network-alias", nil, "")
	flags.Func("add-host", "", appendTo(&h.ExtraHosts, opts.ValidateExtraHost))
	flags.Func("dns", "", appendTo(&h.DNS, parseDNS))
}

// finish completes the request from the operands and from the flags that name
// files or depend on each other.
func (c *creation) finish(operands []string) (err error) {
	if !slices.Contains([]string{"always", "missing", "never"}, c.pull) {
		return fmt.Errorf(`invalid pull option: '%s': must be one of "always", "missing" or "never"`, c.pull)
	}
	c.Image = operands[0]
	if len(operands) > 1 {
		c.Cmd = operands[1:]
	}
	c.AttachStdout, c.AttachStderr = !c.detach, !c.detach
	c.AttachStdin = c.OpenStdin && !c.detach
	c.StdinOnce = c.AttachStdin
	h := &c.HostConfig
	h.CapAdd, h.CapDrop = normalizeCapabilities(h.CapAdd), normalizeCapabilities(h.CapDrop)
	h.Ulimits, h.DeviceRequests = c.ulimits.GetList(), c.gpus.Value()
	if c.Env, err = c.environment(); err != nil {
		return err
	}
	return cmp.Or(c.finishLabels(), c.finishVolumes(), c.finishNetwork(), c.finishRestart(), c.finishSecurity(), c.finishStorage(),
		c.finishHealth())
}

func (c *creation) finishLabels() error {
	labels, err := c.session.readPairs(c.labelFiles, nil)
	c.Labels = opts.ConvertKVStringsToMap(append(labels, c.labels...))
	return err
}

func (c *creation) finishNetwork() error {
	network := cmp.Or(append(c.networks, "default")...)
	c.HostConfig.NetworkMode = container.NetworkMode(network)
	if len(c.networks) > 1 || strings.Contains(network, "=") {
		return c.session.unmodelled(c.session.name + " --network with options or more than once")
	}
	if len(c.aliases) > 0 {
		if !c.HostConfig.NetworkMode.IsUserDefined() {
			return errors.New("network-scoped aliases are only supported for user-defined networks")
		}
		c.NetworkingConfig = object{"EndpointsConfig": object{network: object{"Aliases": c.aliases}}}
	}
	return nil
}

func (c *creation) finishRestart() (err error) {
	h := &c.HostConfig
	if h.RestartPolicy, err = opts.ParseRestartPolicy(c.restart); h.AutoRemove && !h.RestartPolicy.IsNone() {
		return errors.New("conflicting options: cannot specify both --restart and --rm")
	}
	return err
}

func (c *creation) finishSecurity() error {
	for _, option := range c.HostConfig.SecurityOpt {
		if !strings.ContainsAny(option, "=:") && option != "no-new-privileges" {
			return messagef("Invalid --security-opt: %q", option)
		}
		key, value, _ := strings.Cut(strings.Replace(option, ":", "=", 1), "=")
		if key == "systempaths" || (key == "seccomp" && value != "unconfined" && value != "builtin") {
			return c.session.unmodelled(c.session.name + " --security-opt " + option)
		}
	}
	return nil
}

func (c *creation) finishStorage() error {
	for _, option := range c.storageOptions {
		if !strings.Contains(option, "=") {
			return errors.New("invalid storage option")
		}
		_ = putIn(&c.HostConfig.StorageOpt, "=")(option)
	}
	return nil
}

func normalizeCapabilities(names []string) []string {
	return slices.Sorted(maps.Keys(opts.CapabilitiesMap(names)))
}
