package tap

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/spec"
)

const (
	// defaultGrace is what an engine allows a stop that names no time.
	defaultGrace   = 10 * time.Second
	defaultNetwork = "default"
)

// reach is the part of a create request that can lead out of the check.
type reach struct {
	Binds, VolumesFrom, Links     []string
	NetworkMode, PidMode, IpcMode string
	VolumeDriver                  string
	Mounts                        []struct {
		Type, Source  string
		VolumeOptions struct {
			DriverConfig struct {
				Name    string
				Options map[string]string
			}
		}
	}
}

// words is a list of strings, which the API also takes as one string.
type words []string

func (w *words) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil && one != "" {
		*w = words{one}
		return nil
	}
	_ = json.Unmarshal(data, (*[]string)(w))
	return nil
}

type createRequest struct {
	Image, WorkingDir string
	Entrypoint, Cmd   words
	Env               []string
	Labels            map[string]string
	StopTimeout       *int
	HostConfig        reach
	// Old engines also read the host configuration from the top level.
	reach
}

func (t *Tap) routeCreate(x *exchange) {
	x.entry.Verb = spec.Create
	var request createRequest
	body, ok := x.readBody(&request)
	if !ok {
		return
	}
	x.entry.Image, x.entry.Labels, x.entry.Request = request.Image, request.Labels, string(body)
	x.entry.Command = slices.Concat(request.Entrypoint, request.Cmd)
	x.entry.Env, x.entry.WorkingDir = request.Env, request.WorkingDir
	x.entry.Probe = request.Labels["hermes-agent"] != "1" && !bytes.Contains(body, []byte("/workspace"))

	image, allowed := t.image(request.Image)
	if !allowed {
		x.refuse(http.StatusNotFound, "No such image: %s", request.Image)
		return
	}
	for _, r := range []reach{request.HostConfig, request.reach} {
		if escape := t.escape(r); escape != "" {
			x.forbid("%s, which is outside this check", escape)
			return
		}
	}

	document, _ := decode(body)
	config := object(document)
	set(config, "Image", image)
	set(config, "Labels", t.Mark(request.Labels))
	for _, host := range hostConfigs(config) {
		t.scopeVolumes(host)
	}
	name := strings.TrimPrefix(x.query("name"), "/")
	t.scopeNetworks(config, name)
	// A check that has made a network may go on to connect the container to it.
	unplugged := !t.madeNetwork.Load() && unplug(config)
	x.creates = true
	x.setJSON(config)
	if name != "" {
		x.setQuery("name", t.Name(name))
	}

	grace := defaultGrace
	if request.StopTimeout != nil {
		grace = time.Duration(*request.StopTimeout) * time.Second
	}
	x.edit = func(document any) any {
		x.entry.Container = text(object(document)["Id"])
		t.update(x.entry.Container, func(c *owned) {
			c.name, c.network = name, request.HostConfig.NetworkMode
			c.grace, c.unplugged, c.probe = grace, unplugged, x.entry.Probe
			c.noteForFaults(object(config["HostConfig"]))
		})
		return document
	}
}

// hostConfigs returns the places of a create that can hold the host configuration.
func hostConfigs(config map[string]any) []map[string]any {
	return []map[string]any{object(field(config, "HostConfig")), config}
}

// unplug takes a container off the default network unless it publishes a port.
// No contract needs a network, a check's commands should reach none, and
// joining one is much of the cost of a start.
func unplug(config map[string]any) bool {
	host := object(config["HostConfig"])
	mode := text(host["NetworkMode"])
	if host == nil || mode != "" && mode != defaultNetwork || len(object(host["PortBindings"])) > 0 || host["PublishAllPorts"] == true {
		return false
	}
	host["NetworkMode"] = "none"
	delete(config, "NetworkingConfig")
	// Even the network "none" makes the daemon run a hook, which is nearly half of a
	// start. Without it there is no hosts file, so one that asks for names keeps it.
	if text(config["Hostname"]) == "" && len(array(host["ExtraHosts"])) == 0 {
		config["NetworkDisabled"] = true
	}
	return true
}

// Network returns the network that the implementation asked for, given the engine's.
func (t *Tap) Network(id, actual string) string {
	if t.own(id).unplugged {
		return defaultNetwork
	}
	if t.owns(actual) {
		return cmp.Or(t.own(id).network, t.shownName(actual))
	}
	return actual
}

func (t *Tap) showAskedNetwork(id string, description map[string]any) {
	if host := object(description["HostConfig"]); host != nil {
		host["NetworkMode"] = t.Network(id, text(host["NetworkMode"]))
	}
	if t.own(id).unplugged {
		delete(object(description["Config"]), "NetworkDisabled")
	}
}

// escape names what a container would reach beyond the check, if anything.
func (t *Tap) escape(r reach) string {
	for _, bind := range r.Binds {
		if source, _, bound := strings.Cut(bind, ":"); bound && filepath.IsAbs(source) && !t.inside(source) {
			return "a mount of " + source
		}
	}
	for _, m := range r.Mounts {
		if m.Type == "bind" && !t.inside(m.Source) {
			return "a mount of " + m.Source
		}
		if m.Type == "image" || m.Type == "cluster" {
			return "a mount of the " + m.Type + " " + m.Source
		}
		if escape := t.volumeEscape(m.VolumeOptions.DriverConfig.Name, m.VolumeOptions.DriverConfig.Options); escape != "" {
			return escape
		}
	}
	if escape := t.volumeEscape(r.VolumeDriver, nil); escape != "" {
		return escape
	}
	others := slices.Concat(r.VolumesFrom, r.Links)
	for _, mode := range []string{r.NetworkMode, r.PidMode, r.IpcMode} {
		if other, shared := strings.CutPrefix(mode, "container:"); shared {
			others = append(others, other)
		}
	}
	for _, other := range others {
		// Only an id means the same container to the engine as to the implementation.
		reference, _, _ := strings.Cut(other, ":")
		if c := t.resolve(reference); c == nil || !strings.HasPrefix(c.id, reference) {
			return "a use of the container " + reference
		}
	}
	return ""
}

// inside follows links as far as the path exists, since the engine makes the rest.
func (t *Tap) inside(path string) bool {
	for existing := filepath.Clean(path); filepath.IsAbs(existing); existing = filepath.Dir(existing) {
		if resolved, err := filepath.EvalSymlinks(existing); err == nil {
			return strings.HasPrefix(resolved+"/", t.Dir+"/")
		}
	}
	return false
}
