package engine

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	docker "github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
)

const localDriver = "local"

// A volume has the fields of its inspection.
type volume struct {
	CreatedAt, Driver, Mountpoint, Name, Scope string
	Labels, Options                            map[string]string
}

func volumePath(name string) string { return "/var/lib/docker/volumes/" + name + "/_data" }

// ensureVolume leaves a volume that exists as it is.
func (e *Engine) ensureVolume(name string, labels, options map[string]string) *volume {
	if e.volumes[name] == nil {
		e.volumes[name] = &volume{time.Now().UTC().Format(time.RFC3339), localDriver, volumePath(name), name, "local", labels, options}
	}
	e.emit("volume", "create", name, nil, "driver", localDriver)
	return e.volumes[name]
}

func (e *Engine) createVolume(r request) reply {
	var asked struct {
		Name, Driver       string
		Labels, DriverOpts map[string]string
	}
	if err := json.Unmarshal(r.body, &asked); err != nil {
		return refuse(http.StatusBadRequest, "invalid JSON: %v", err)
	}
	name := cmp.Or(asked.Name, newID())
	if cmp.Or(asked.Driver, localDriver) != localDriver {
		return unmodelled("the volume driver " + asked.Driver)
	}
	if !validName.MatchString(name) {
		return refuse(http.StatusBadRequest, `create %s: %[1]q includes invalid characters for a local volume name, only "[a-zA-Z0-9][a-zA-Z0-9_.-]" `+
			"are allowed. If you intended to pass a host directory, use absolute path", name)
	}
	for option := range asked.DriverOpts {
		if !slices.Contains([]string{"type", "o", "device", "size"}, option) {
			return refuse(http.StatusBadRequest, "create %s: invalid option: %q", name, option)
		}
	}
	return answer(http.StatusCreated, e.ensureVolume(name, asked.Labels, asked.DriverOpts))
}

func (e *Engine) inspectVolume(r request) reply {
	if v := e.volumes[r.PathValue("name")]; v != nil {
		return answer(http.StatusOK, v)
	}
	return refuse(http.StatusNotFound, "get %s: no such volume", r.PathValue("name"))
}

func (e *Engine) listVolumes(r request) reply {
	f, refusal := parseFilters(r.param("filters"), "dangling driver label name", "")
	if refusal != nil {
		return refusal
	}
	rows := []*volume{}
	for _, name := range slices.Sorted(maps.Keys(e.volumes)) {
		if v := e.volumes[name]; f.labels(v.Labels) && f.pattern("name", name) && f.pattern("driver", v.Driver) &&
			f.truth("dangling", len(e.users(name)) == 0) {
			rows = append(rows, v)
		}
	}
	return answer(http.StatusOK, object{"Volumes": rows, "Warnings": nil})
}

// users returns the ids of the containers that mount a volume, running or not.
func (e *Engine) users(name string) (ids []string) {
	for _, c := range e.containers {
		if slices.ContainsFunc(c.volumes(), func(m docker.MountPoint) bool { return m.Name == name }) {
			ids = append(ids, c.id)
		}
	}
	return ids
}

func (e *Engine) removeVolume(r request) reply {
	name := r.PathValue("name")
	switch users := e.users(name); {
	case len(users) > 0:
		return refuse(http.StatusConflict, "remove %s: volume is in use - [%s]", name, strings.Join(users, ", "))
	case e.volumes[name] != nil:
		e.forgetVolume(name)
	case !r.flag("force"):
		return e.inspectVolume(r)
	}
	return empty(http.StatusNoContent)
}

func (e *Engine) forgetVolume(name string) {
	delete(e.volumes, name)
	e.deleteFiles(volumePath(name))
	e.emit("volume", "destroy", name, nil, "driver", localDriver)
}

func (c *container) volumes() []docker.MountPoint {
	return slices.DeleteFunc(slices.Clone(c.mounts), func(m docker.MountPoint) bool { return m.Type != "volume" })
}

// makeVolumes makes those that a new container mounts.
func (e *Engine) makeVolumes(c *container) {
	for _, point := range c.volumes() {
		options := &mount.VolumeOptions{}
		for _, m := range c.spec.HostConfig.Mounts {
			if m.Target == point.Destination {
				options = cmp.Or(m.VolumeOptions, options)
			}
		}
		e.ensureVolume(point.Name, options.Labels, cmp.Or(options.DriverConfig, &mount.Driver{}).Options)
	}
}

// removeAnonymous removes the volumes that a forgotten container did not ask for by name.
func (e *Engine) removeAnonymous(c *container) {
	host := c.spec.HostConfig
	for _, point := range c.volumes() {
		named := slices.ContainsFunc(host.Binds, func(bind string) bool { return strings.HasPrefix(bind, point.Name+":") }) ||
			slices.ContainsFunc(host.Mounts, func(m mount.Mount) bool { return m.Source == point.Name })
		if !named && len(e.users(point.Name)) == 0 {
			e.forgetVolume(point.Name)
		}
	}
}

func (e *Engine) mountVolumes(c *container) {
	for _, m := range c.volumes() {
		e.emit("volume", "mount", m.Name, nil, "driver", localDriver, "container", c.id,
			"destination", m.Destination, "propagation", "", "read/write", strconv.FormatBool(m.RW))
	}
}

func (e *Engine) unmountVolumes(c *container) {
	for _, m := range c.volumes() {
		e.emit("volume", "unmount", m.Name, nil, "driver", localDriver, "container", c.id)
	}
}
