package tap

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/dockerapi"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// predefined says whether every engine has a network of this name. A check can
// see and join those, but not change them.
func predefined(name string) bool { return name == "bridge" || name == "host" || name == "none" }

func (t *Tap) showsNetwork(name string) bool { return t.owns(name) || predefined(name) }

// networkName returns the engine's name for a network that the implementation
// gives by name or id. Another's network gets a name that nothing has.
func (t *Tap) networkName(reference string) string {
	if predefined(reference) {
		return reference
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, name := range t.networks {
		if len(reference) >= shortID && strings.HasPrefix(id, reference) {
			return name
		}
	}
	return t.Name(reference)
}

func (t *Tap) learnNetwork(id, name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// The id of a network that is gone must not lead to its successor.
	maps.DeleteFunc(t.networks, func(_, other string) bool { return other == name })
	t.networks[id] = name
}

func (t *Tap) routeNetwork(x *exchange, rest string) {
	reference, action, _ := strings.Cut(rest, "/")
	switch method := x.request.Method; {
	case method == http.MethodGet && rest == "":
		x.entry.Verb = "list networks"
		shown := t.sieve(x, t.showsNetwork)
		x.edit = func(document any) any {
			networks := shown(document)
			for _, network := range networks {
				t.editNetwork(network)
			}
			return networks
		}
	case method == http.MethodPost && rest == "create":
		t.routeNetworkCreate(x)
	case method == http.MethodGet:
		x.entry.Verb, x.entry.Detail, x.entry.Routine, x.mayMiss = "inspect network", rest, true, true
		x.path, x.edit = "/networks/"+t.networkName(rest), t.editNetwork
	case method == http.MethodDelete && t.owns(t.networkName(rest)):
		x.entry.Verb, x.entry.Detail = "remove network", rest
		x.path = "/networks/" + t.networkName(rest)
	case method == http.MethodPost && (action == "connect" || action == "disconnect"):
		x.entry.Verb, x.entry.Detail = spec.Verb(action), reference
		t.routeConnection(x, t.networkName(reference), action)
	default:
		x.forbid("%s %s", method, x.path)
	}
}

// editNetwork hides the containers of others.
func (t *Tap) editNetwork(document any) any {
	network := object(document)
	t.learnNetwork(text(network["Id"]), text(network["Name"]))
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(object(network["Containers"]), func(id string, _ any) bool { return t.containers[id] == nil })
	return document
}

type networkRequest struct {
	Name, Driver, Scope string
	Options             map[string]string
	Ingress, ConfigOnly bool
	ConfigFrom          struct{ Network string }
	IPAM                struct {
		Driver string
		Config []struct{ Subnet string }
	}
}

// escape names what makes the network more than a private bridge, if anything.
func (r networkRequest) escape() string {
	switch {
	case r.Driver != "" && r.Driver != "bridge":
		return "the driver " + r.Driver
	case r.Scope != "" && r.Scope != "local" || r.Ingress:
		return "a swarm's scope"
	case r.ConfigOnly || r.ConfigFrom.Network != "":
		return "a shared configuration"
	case r.IPAM.Driver != "" && r.IPAM.Driver != "default":
		return "the address driver " + r.IPAM.Driver
	}
	// The host would route a chosen subnet to the bridge, and parallel checks would fight for it.
	for _, pool := range r.IPAM.Config {
		if pool.Subnet != "" {
			return "the chosen subnet " + pool.Subnet
		}
	}
	harmless := []string{"driver.mtu", "bridge.enable_icc", "bridge.enable_ip_masquerade", "bridge.host_binding_ipv4", "bridge.inhibit_ipv4"}
	for _, option := range slices.Sorted(maps.Keys(r.Options)) {
		short := strings.TrimPrefix(option, "com.docker.network.")
		isolates := strings.HasPrefix(short, "bridge.gateway_mode_") && r.Options[option] == "isolated"
		if !isolates && !slices.Contains(harmless, short) {
			return "the option " + option
		}
	}
	return ""
}

func (t *Tap) routeNetworkCreate(x *exchange) {
	var request networkRequest
	x.entry.Verb = "create network"
	body, ok := x.readBody(&request)
	if !ok {
		return
	}
	x.entry.Detail = request.Name
	if escape := request.escape(); escape != "" {
		x.forbid("a network with %s, but only a private bridge", escape)
		return
	}
	if request.Name == "" || request.Name == defaultNetwork || predefined(request.Name) {
		x.forbid("a network with the name %q", request.Name)
		return
	}
	document, _ := decode(body)
	config, name := object(document), t.Name(request.Name)
	set(config, "Name", name)
	// Engines before 25 let two networks share a name, unless they are asked to
	// check and get one create at a time.
	set(config, "CheckDuplicate", true)
	x.creates, x.turn = true, &t.networkTurn
	x.setJSON(config)
	t.madeNetwork.Store(true)
	x.edit = func(document any) any {
		t.learnNetwork(text(object(document)["Id"]), name)
		return document
	}
}

func (t *Tap) routeConnection(x *exchange, network, action string) {
	var request struct {
		Container      string
		Force          bool           `json:",omitempty"`
		EndpointConfig map[string]any `json:",omitempty"`
	}
	if _, ok := x.readBody(&request); !ok {
		return
	}
	c := t.resolve(request.Container)
	if c == nil {
		x.refuse(http.StatusNotFound, "No such container: %s", request.Container)
		return
	}
	x.entry.Container, request.Container = c.id, c.id
	// The engine would join an unplugged container to no effect, and then never let go of the network.
	if c.unplugged {
		x.answer = &answer{http.StatusOK, struct{}{}}
		if dockerapi.IsNotFound(t.Engine.Do(t.life, http.MethodGet, "/networks/"+url.PathEscape(network), nil, nil)) {
			x.refuse(http.StatusNotFound, "network %s not found", x.entry.Detail)
		}
		return
	}
	if action == "connect" {
		request.EndpointConfig = t.scopeEndpoint(request.EndpointConfig, network, c.name)
	}
	x.path = "/networks/" + network + "/" + action
	x.setJSON(request)
}

// scopeNetworks gives the networks of a container's create the engine's names.
func (t *Tap) scopeNetworks(config map[string]any, container string) {
	networking := object(field(config, "NetworkingConfig"))
	endpoints := map[string]any{}
	for reference, endpoint := range object(field(networking, "EndpointsConfig")) {
		if reference != defaultNetwork {
			reference = t.networkName(reference)
		}
		endpoints[reference] = t.scopeEndpoint(object(endpoint), reference, container)
	}
	for _, host := range hostConfigs(config) {
		mode := cmp.Or(text(field(host, "NetworkMode")), defaultNetwork)
		if mode == defaultNetwork || strings.HasPrefix(mode, "container:") {
			continue
		}
		network := t.networkName(mode)
		host["NetworkMode"] = network
		if len(endpoints) == 0 && t.owns(network) {
			endpoints[network] = t.scopeEndpoint(nil, network, container)
		}
	}
	if len(endpoints) > 0 {
		config["NetworkingConfig"] = map[string]any{"EndpointsConfig": endpoints}
	}
}

// scopeEndpoint lets a container's peers find it by the name that they know.
func (t *Tap) scopeEndpoint(endpoint map[string]any, network, container string) map[string]any {
	if endpoint == nil {
		endpoint = map[string]any{}
	}
	// An id here would win over the network's name.
	if field(endpoint, "NetworkID") != nil {
		delete(endpoint, "NetworkID")
	}
	if aliases := array(field(endpoint, "Aliases")); t.owns(network) && container != "" && !slices.Contains(aliases, any(container)) {
		endpoint["Aliases"] = append(aliases, container)
	}
	return endpoint
}
