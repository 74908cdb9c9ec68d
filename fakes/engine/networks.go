package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A network has the fields of its inspection, but for its containers.
type network struct {
	Name                             string
	ID                               string `json:"Id"`
	Created                          time.Time
	Scope, Driver                    string
	EnableIPv6, Internal, Attachable bool
	IPAM                             struct {
		Driver string
		Config []object
	}
	Options, Labels map[string]string
}

// An endpoint is a container's wish to be on a network, which a start fulfils.
type endpoint struct {
	Aliases              []string
	NetworkID, IPAddress string
}

func predefined(name string) bool { return name == "bridge" || name == "host" || name == "none" }

func (e *Engine) addNetwork(n *network) {
	n.ID, n.Created, n.Scope, n.IPAM.Driver = newID(), time.Now().UTC(), "local", "default"
	if len(n.IPAM.Config) == 0 {
		n.IPAM.Config = []object{}
		if n.Driver == "bridge" {
			base := fmt.Sprintf("172.%d.0.", 17+e.bridges%15)
			n.IPAM.Config = []object{{"Subnet": base + "0/16", "Gateway": base + "1"}}
			e.bridges++
		}
	}
	for _, m := range []*map[string]string{&n.Options, &n.Labels} {
		if *m == nil {
			*m = map[string]string{}
		}
	}
	e.networks = append(e.networks, n)
}

// findNetwork resolves a name, or else the start of an id.
func (e *Engine) findNetwork(ref string) *network {
	i := slices.IndexFunc(e.networks, func(n *network) bool { return n.Name == ref })
	if i < 0 && ref != "" {
		i = slices.IndexFunc(e.networks, func(n *network) bool { return strings.HasPrefix(n.ID, ref) })
	}
	if i < 0 {
		return nil
	}
	return e.networks[i]
}

func noNetwork(ref string) reply { return refuse(http.StatusNotFound, "network %s not found", ref) }

func (e *Engine) onNetwork(h func(*network) reply) handler {
	return func(r request) reply {
		if n := e.findNetwork(r.PathValue("id")); n != nil {
			return h(n)
		}
		return noNetwork(r.PathValue("id"))
	}
}

func (e *Engine) tellNetwork(n *network, action string, pairs ...string) {
	e.emit("network", action, n.ID, nil, append(pairs, "name", n.Name, "type", n.Driver)...)
}

// createNetwork refuses a name that is taken, as API 1.44 does whatever CheckDuplicate says.
func (e *Engine) createNetwork(r request) reply {
	n := &network{}
	if err := json.Unmarshal(r.body, n); err != nil {
		return refuse(http.StatusBadRequest, "invalid JSON: %v", err)
	}
	switch n.Driver = cmp.Or(n.Driver, "bridge"); {
	case n.Driver != "bridge":
		return unmodelled("the network driver " + n.Driver)
	case strings.TrimSpace(n.Name) == "":
		return refuse(http.StatusBadRequest, "invalid name: %s", n.Name)
	case predefined(n.Name) || n.Name == "default":
		return refuse(http.StatusForbidden, "operation is not permitted on predefined %s network ", n.Name)
	case slices.ContainsFunc(e.networks, func(other *network) bool { return other.Name == n.Name }):
		return refuse(http.StatusConflict, "network with name %s already exists", n.Name)
	}
	e.addNetwork(n)
	e.tellNetwork(n, "create")
	return answer(http.StatusCreated, object{"Id": n.ID, "Warning": ""})
}

// members describes the running containers on a network, by id.
func (e *Engine) members(n *network) object {
	members := object{}
	for _, c := range e.containers {
		if c.alive() && c.endpoints[n.Name] != nil {
			members[c.id] = object{"Name": c.name, "IPv4Address": "", "IPv6Address": ""}
		}
	}
	return members
}

type networkInspection struct {
	*network
	Containers object
}

func (e *Engine) inspectNetwork(n *network) reply {
	return answer(http.StatusOK, networkInspection{n, e.members(n)})
}

func (e *Engine) listNetworks(r request) reply {
	f, refusal := parseFilters(r.param("filters"), "dangling driver id label name scope type", "")
	if refusal != nil {
		return refusal
	}
	rows := []networkInspection{}
	for _, n := range e.networks {
		if f.labels(n.Labels) && f.pattern("name", n.Name) && f.pattern("id", n.ID) && f.pattern("driver", n.Driver) &&
			f.pattern("scope", n.Scope) && f.truth("dangling", !predefined(n.Name) && len(e.members(n)) == 0) &&
			f.any("type", func(kind string) bool { return (kind == "builtin") == predefined(n.Name) }) {
			rows = append(rows, networkInspection{n, object{}})
		}
	}
	return answer(http.StatusOK, rows)
}

func (e *Engine) removeNetwork(n *network) reply {
	if predefined(n.Name) {
		return refuse(http.StatusForbidden, "%s is a pre-defined network and cannot be removed", n.Name)
	}
	if len(e.members(n)) > 0 {
		return refuse(http.StatusForbidden, "error while removing network: network %s id %s has active endpoints", n.Name, n.ID)
	}
	e.networks = slices.DeleteFunc(e.networks, func(other *network) bool { return other == n })
	e.tellNetwork(n, "destroy")
	return empty(http.StatusNoContent)
}

// endpointName is the key of a container's endpoint. The network need not exist yet.
func (e *Engine) endpointName(ref string) string {
	if ref == "" || ref == "default" {
		return "bridge"
	}
	if n := e.findNetwork(ref); n != nil {
		return n.Name
	}
	return ref
}

// planEndpoints notes the networks that a new container asks for.
func (e *Engine) planEndpoints(c *container) {
	c.endpoints = map[string]*endpoint{}
	mode := c.spec.HostConfig.NetworkMode
	if c.spec.NetworkDisabled || mode.IsContainer() {
		return
	}
	for ref, settings := range c.spec.NetworkingConfig.EndpointsConfig {
		c.endpoints[e.endpointName(ref)] = &endpoint{Aliases: settings.Aliases}
	}
	if len(c.endpoints) == 0 {
		c.endpoints[e.endpointName(string(mode))] = &endpoint{}
	}
}

// joinNetworks is the part of a start that can fail.
func (e *Engine) joinNetworks(c *container) reply {
	names := slices.Sorted(maps.Keys(c.endpoints))
	for _, name := range names {
		if e.findNetwork(name) == nil {
			c.exitCode = 128
			return noNetwork(name)
		}
	}
	for _, name := range names {
		e.join(c, e.findNetwork(name), c.endpoints[name])
	}
	return nil
}

func (e *Engine) join(c *container, n *network, p *endpoint) {
	p.NetworkID = n.ID
	e.tellNetwork(n, "connect", "container", c.id)
}

func (e *Engine) leaveNetworks(c *container) {
	for _, name := range slices.Sorted(maps.Keys(c.endpoints)) {
		if n := e.findNetwork(name); n != nil {
			e.tellNetwork(n, "disconnect", "container", c.id)
		}
	}
}

func (e *Engine) onConnection(h func(c *container, name string, asked *endpoint) reply) handler {
	return func(r request) reply {
		var asked struct {
			Container      string
			EndpointConfig struct{ Aliases []string }
		}
		if err := json.Unmarshal(r.body, &asked); err != nil {
			return refuse(http.StatusBadRequest, "invalid JSON: %v", err)
		}
		c, refusal := e.find(asked.Container)
		if refusal != nil {
			return refusal
		}
		name := e.endpointName(r.PathValue("id"))
		switch {
		case !c.alive():
		case e.findNetwork(name) == nil:
			return noNetwork(name)
		case name == "host" || c.endpoints["host"] != nil:
			return refuse(http.StatusBadRequest, "container cannot be disconnected from host network or connected to host network")
		}
		return h(c, name, &endpoint{Aliases: asked.EndpointConfig.Aliases})
	}
}

func (e *Engine) connect(c *container, name string, asked *endpoint) reply {
	switch {
	case !c.alive():
	case c.endpoints[name] != nil:
		return refuse(http.StatusForbidden, "endpoint with name %s already exists in network %s", c.name, name)
	case c.endpoints["none"] != nil || name == "none" && len(c.endpoints) > 0:
		return refuse(http.StatusBadRequest, "container cannot be connected to multiple networks with one of the networks in private (none) mode")
	default:
		e.join(c, e.findNetwork(name), asked)
	}
	c.endpoints[name] = asked
	return empty(http.StatusOK)
}

func (e *Engine) disconnect(c *container, name string, _ *endpoint) reply {
	switch {
	case c.endpoints[name] == nil && c.alive():
		return refuse(http.StatusInternalServerError, "container %s is not connected to network %s", c.id, name)
	case c.endpoints[name] == nil:
		return refuse(http.StatusInternalServerError, "container %s is not connected to the network %s", c.id, name)
	case c.alive():
		e.tellNetwork(e.findNetwork(name), "disconnect", "container", c.id)
	}
	delete(c.endpoints, name)
	return empty(http.StatusOK)
}
