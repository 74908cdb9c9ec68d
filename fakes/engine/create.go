package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/docker/go-units"
	docker "github.com/moby/moby/api/types/container"
)

const (
	minMemory    = 6 << 20
	capabilities = `ALL AUDIT_CONTROL AUDIT_READ AUDIT_WRITE BLOCK_SUSPEND BPF CHECKPOINT_RESTORE CHOWN DAC_OVERRIDE
		DAC_READ_SEARCH FOWNER FSETID IPC_LOCK IPC_OWNER KILL LEASE LINUX_IMMUTABLE MAC_ADMIN MAC_OVERRIDE MKNOD NET_ADMIN
		NET_BIND_SERVICE NET_BROADCAST NET_RAW PERFMON SETFCAP SETGID SETPCAP SETUID SYS_ADMIN SYS_BOOT SYS_CHROOT SYS_MODULE
		SYS_NICE SYS_PACCT SYS_PTRACE SYS_RAWIO SYS_RESOURCE SYS_TIME SYS_TTY_CONFIG SYSLOG WAKE_ALARM`
)

// validName is the daemon's rule for the name of a container or a volume.
var validName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_.-]+$`)

type createRequest struct {
	docker.Config
	Cmd, Entrypoint  words
	HostConfig       hostConfig
	NetworkingConfig struct {
		EndpointsConfig map[string]struct{ Aliases []string }
	}
}

type hostConfig struct {
	docker.HostConfig
	CapAdd, CapDrop words
}

// words is a list of strings, which the API also accepts as a single string.
type words []string

func (w *words) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*w = words{""}
		return json.Unmarshal(data, &(*w)[0])
	}
	return json.Unmarshal(data, (*[]string)(w))
}

func (e *Engine) create(r request) reply {
	c := &container{id: newID(), status: created, createdAt: time.Now().UTC(), nextExit: newEvent(), removal: newEvent()}
	if err := json.Unmarshal(r.body, &c.spec); err != nil {
		return refuse(http.StatusBadRequest, "invalid JSON: %v", err)
	}
	if c.spec.Image == "" {
		return refuse(http.StatusBadRequest, "Config cannot be empty in order to create a container")
	}
	var refusal reply
	if c.image, refusal = e.findImage(c.spec.Image); refusal != nil {
		return refusal
	}
	var err error
	c.mounts, err = mountPoints(c.spec)
	if err = cmp.Or(err, c.complete(r.body), checkConfig(c.spec.Config), checkHost(c.spec.HostConfig)); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	name := cmp.Or(r.param("name"), "fake_"+c.id[:12])
	if refusal := e.checkName(name, ""); refusal != nil {
		return refusal
	}
	if err := e.checkStorage(c.spec.HostConfig.StorageOpt); err != nil {
		return refuse(http.StatusInternalServerError, "%v", err)
	}
	if _, known := probeStatus(c.probe()); c.probe() != nil && !known {
		return unmodelled("a health check other than true or false")
	}
	c.name = strings.TrimPrefix(name, "/")
	e.containers = append(e.containers, c)
	e.makeVolumes(c)
	e.planEndpoints(c)
	e.tell(c, "create")
	return answer(http.StatusCreated, object{"Id": c.id, "Warnings": []string{}})
}

// complete fills in what the request left to the daemon, and keeps for inspect
// every setting that was sent, known to the engine or not.
func (c *container) complete(body []byte) error {
	s := &c.spec
	if s.Entrypoint == nil {
		s.Entrypoint = c.image.entrypoint
	}
	if len(s.Entrypoint) == 0 && len(s.Cmd) == 0 {
		s.Cmd = c.image.command()
	}
	if slices.Equal(s.Entrypoint, words{""}) {
		s.Entrypoint = nil
	}
	if len(c.command()) == 0 {
		return daemonError("No command specified")
	}
	if s.Labels == nil {
		s.Labels = map[string]string{}
	}
	known, err := json.Marshal(s)
	if err != nil {
		return err
	}
	var hosts struct{ HostConfig object }
	for _, layer := range [][]byte{known, body} {
		if err := cmp.Or(decode(layer, &c.config), decode(layer, &hosts)); err != nil {
			return err
		}
		if hosts.HostConfig != nil {
			c.host = hosts.HostConfig
		}
	}
	delete(c.config, "HostConfig")
	delete(c.config, "NetworkingConfig")
	c.config["Cmd"], c.config["Entrypoint"], c.config["Labels"] = s.Cmd, s.Entrypoint, s.Labels
	c.config["Hostname"] = cmp.Or(s.Hostname, c.id[:12])
	c.host["NetworkMode"] = cmp.Or(string(s.HostConfig.NetworkMode), "default")
	return nil
}

// decode adds to what the target's maps already hold, and keeps numbers exact.
func decode(data []byte, target any) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	return d.Decode(target)
}

func (e *Engine) checkName(name, context string) reply {
	if !validName.MatchString(strings.TrimPrefix(name, "/")) {
		return refuse(http.StatusBadRequest, "%sInvalid container name (%s), only [a-zA-Z0-9][a-zA-Z0-9_.-] are allowed", context, name)
	}
	if other := e.named(name); other != nil {
		return refuse(http.StatusConflict, "%sConflict. The container name %q is already in use by container %q. "+
			"You have to remove (or rename) that container to be able to reuse that name.", context, "/"+other.name, other.id)
	}
	return nil
}

func (e *Engine) checkStorage(options map[string]string) error {
	for key, value := range options {
		if !e.quota {
			return errors.New("--storage-opt is not supported")
		}
		if !strings.EqualFold(key, "size") {
			return fmt.Errorf("unknown option %s", key)
		}
		if _, err := units.RAMInBytes(value); err != nil {
			return err
		}
	}
	return nil
}

func checkConfig(c docker.Config) error {
	if c.WorkingDir != "" && !path.IsAbs(c.WorkingDir) {
		return fmt.Errorf("the working directory '%s' is invalid, it needs to be an absolute path", c.WorkingDir)
	}
	for _, entry := range c.Env {
		if entry == "" || entry[0] == '=' {
			return fmt.Errorf("invalid environment variable: %s", entry)
		}
	}
	_, err := parseSignal(c.StopSignal, sigterm)
	return cmp.Or(err, checkHealth(c.Healthcheck))
}

func checkHost(h hostConfig) error {
	restart := cmp.Or(string(h.RestartPolicy.Name), "no")
	switch {
	case h.Memory != 0 && h.Memory < minMemory:
		return daemonError("Minimum memory limit allowed is 6MB")
	case h.Memory == 0 && h.MemorySwap > 0:
		return daemonError("You should always set the Memory limit when using Memoryswap limit, see usage")
	case h.MemorySwap > 0 && h.MemorySwap < h.Memory:
		return daemonError("Minimum memoryswap limit should be larger than memory limit, see usage")
	case h.NanoCPUs < 0 || h.NanoCPUs > hostCPUs*1e9:
		return daemonError(fmt.Sprintf("Range of CPUs is from 0.01 to %d.00, as there are only %[1]d CPUs available", hostCPUs))
	case !slices.Contains([]string{"no", "always", "unless-stopped", "on-failure"}, restart):
		return fmt.Errorf("invalid restart policy '%s'", restart)
	case h.AutoRemove && restart != "no":
		return errors.New("can't create 'AutoRemove' container with restart policy")
	}
	for _, option := range h.SecurityOpt {
		key, _, _ := strings.Cut(strings.Replace(option, ":", "=", 1), "=")
		if !slices.Contains([]string{"no-new-privileges", "label", "apparmor", "seccomp", "disable"}, key) {
			return fmt.Errorf("invalid --security-opt 2: %q", option)
		}
	}
	return cmp.Or(checkCapabilities("CapAdd", h.CapAdd), checkCapabilities("CapDrop", h.CapDrop))
}

func checkCapabilities(field string, names []string) error {
	for _, name := range names {
		name = strings.TrimPrefix(strings.ToUpper(name), "CAP_")
		if !slices.Contains(strings.Fields(capabilities), name) {
			return fmt.Errorf("invalid %s: unknown capability: %q", field, "CAP_"+name)
		}
	}
	return nil
}

// A daemonError keeps the daemon's own wording, capital letter included.
type daemonError string

func (e daemonError) Error() string { return string(e) }
