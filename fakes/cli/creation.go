package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/go-units"
	"github.com/spf13/pflag"

	"github.com/hermes-conformance/hermes-conformance/fakes/internal/api"
)

// A creation collects the flags that run and create share.
type creation struct {
	api.Create
	name, platform, pull string
	detach, quiet        bool

	session                           *session
	environment                       func() ([]string, error)
	labels, labelFiles                []string
	volumes, networks, storageOptions []string
	restart                           string
}

func (s *session) creationFlags(flags *pflag.FlagSet) *creation {
	c := &creation{session: s, environment: s.envFlags(flags)}
	flags.SetInterspersed(false)
	flags.StringVar(&c.name, "name", "", "")
	flags.StringVar(&c.platform, "platform", "", "")
	flags.StringVar(&c.pull, "pull", "missing", "")
	flags.BoolVarP(&c.quiet, "quiet", "q", false, "")
	c.processFlags(flags)
	c.limitFlags(flags)
	c.isolationFlags(flags)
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
	flags.FuncP("label", "l", "", appendTo(&c.labels, checkLabel))
	flags.Func("log-opt", "", putIn(&h.LogConfig.Config, "="))
	flags.Func("entrypoint", "", setTo(&c.Entrypoint, func(text string) (api.Words, error) { return api.Words{text}, nil }))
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
	flags.Func("cpus", "", setTo(&h.NanoCPUs, parseCPUs))
	flags.FuncP("memory", "m", "", setTo(&h.Memory, units.RAMInBytes))
	flags.Func("memory-reservation", "", setTo(&h.MemoryReservation, units.RAMInBytes))
	flags.Func("memory-swap", "", setTo(&h.MemorySwap, parseSwap))
	flags.Func("shm-size", "", setTo(&h.ShmSize, units.RAMInBytes))
	flags.Func("ulimit", "", c.addUlimit)
	flags.Func("gpus", "", appendTo(&h.DeviceRequests, c.session.parseGPUs))
}

func (c *creation) isolationFlags(flags *pflag.FlagSet) {
	h := &c.HostConfig
	flags.BoolVar(&h.Privileged, "privileged", false, "")
	flags.BoolVar(&h.ReadonlyRootfs, "read-only", false, "")
	flags.StringArrayVar((*[]string)(&h.CapAdd), "cap-add", nil, "")
	flags.StringArrayVar((*[]string)(&h.CapDrop), "cap-drop", nil, "")
	flags.StringArrayVar(&h.SecurityOpt, "security-opt", nil, "")
	flags.StringArrayVar(&h.GroupAdd, "group-add", nil, "")
	flags.StringVar(&h.CgroupnsMode, "cgroupns", "", "")
	flags.StringVar(&h.IpcMode, "ipc", "", "")
	flags.StringVar(&h.PidMode, "pid", "", "")
	flags.StringVar(&h.UsernsMode, "userns", "", "")
	flags.StringVar(&h.Runtime, "runtime", "", "")
	flags.Func("sysctl", "", putIn(&h.Sysctls, "="))
	flags.StringArrayVarP(&c.volumes, "volume", "v", nil, "")
	flags.Func("mount", "", appendTo(&h.Mounts, c.session.parseMount))
	flags.Func("tmpfs", "", putIn(&h.Tmpfs, ":"))
	flags.Func("network", "", appendTo(&c.networks, asIs))
	flags.Func("net", "", appendTo(&c.networks, asIs))
	flags.Func("add-host", "", appendTo(&h.ExtraHosts, parseHost))
	flags.Func("dns", "", appendTo(&h.DNS, checkIP))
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
	if c.Env, err = c.environment(); err != nil {
		return err
	}
	return cmp.Or(c.finishLabels(), c.finishVolumes(), c.finishNetwork(), c.finishRestart(), c.finishSecurity(), c.finishStorage())
}

func (c *creation) finishLabels() error {
	labels, err := c.session.readPairs(c.labelFiles, func(string) (string, bool) { return "", false })
	c.Labels = map[string]string{}
	for _, label := range append(labels, c.labels...) {
		key, value, _ := strings.Cut(label, "=")
		c.Labels[key] = value
	}
	return err
}

func (c *creation) finishNetwork() error {
	c.HostConfig.NetworkMode = cmp.Or(append(c.networks, "default")...)
	if len(c.networks) > 1 || strings.Contains(c.HostConfig.NetworkMode, "=") {
		return c.session.unmodelled(c.session.name + " --network with options or more than once")
	}
	return nil
}

func (c *creation) finishRestart() (err error) {
	policy := &c.HostConfig.RestartPolicy
	name, count, hasCount := strings.Cut(c.restart, ":")
	policy.Name = name
	if hasCount {
		if policy.MaximumRetryCount, err = strconv.Atoi(count); err != nil {
			return errors.New("invalid restart policy format: maximum retry count must be an integer")
		}
	}
	if c.HostConfig.AutoRemove && name != "no" && name != "" {
		return errors.New("conflicting options: cannot specify both --restart and --rm")
	}
	return nil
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

func (c *creation) addUlimit(text string) error {
	limit, err := units.ParseUlimit(text)
	if err != nil {
		return err
	}
	limits := slices.DeleteFunc(c.HostConfig.Ulimits, func(u api.Ulimit) bool { return u.Name == limit.Name })
	limits = append(limits, api.Ulimit(*limit))
	slices.SortFunc(limits, func(a, b api.Ulimit) int { return cmp.Compare(a.Name, b.Name) })
	c.HostConfig.Ulimits = limits
	return nil
}

func normalizeCapabilities(names api.Words) api.Words {
	for i, name := range names {
		if names[i] = strings.ToUpper(name); names[i] != "ALL" {
			names[i] = "CAP_" + strings.TrimPrefix(names[i], "CAP_")
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
