package tap

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
)

// A volume or a network is the check's by its name alone, since a volume that a
// container's create brings about can have no label.

func (t *Tap) routeVolume(x *exchange, name string) {
	switch method := x.request.Method; {
	case method == http.MethodGet && name == "":
		x.entry.Verb = "list volumes"
		shown := t.sieve(x, t.owns)
		x.edit = func(document any) any {
			return map[string]any{"Volumes": shown(object(document)["Volumes"]), "Warnings": nil}
		}
	case method == http.MethodPost && name == "create":
		t.routeVolumeCreate(x)
	case method == http.MethodGet:
		x.entry.Verb, x.entry.Detail, x.entry.Routine, x.mayMiss = "inspect volume", name, true, true
		x.path, x.edit = "/volumes/"+t.Name(name), namesOnly
	case method == http.MethodDelete:
		x.entry.Verb, x.entry.Detail = "remove volume", name
		x.path = "/volumes/" + t.Name(name)
	default:
		x.forbid("%s %s", method, x.path)
	}
}

// namesOnly is an edit for the sake of what follows each: the check's prefix is taken out.
func namesOnly(document any) any { return document }

func (t *Tap) routeVolumeCreate(x *exchange) {
	var request struct {
		Name, Driver       string
		DriverOpts, Labels map[string]string
	}
	x.entry.Verb = "create volume"
	if _, ok := x.readBody(&request); !ok {
		return
	}
	x.entry.Detail = request.Name
	if escape := t.volumeEscape(request.Driver, request.DriverOpts); escape != "" {
		x.forbid("%s, which is outside this check", escape)
		return
	}
	if request.Name == "" {
		request.Name = randomName()
	}
	request.Name = t.volumeName(request.Name)
	x.creates, x.edit = true, namesOnly
	x.setJSON(request)
}

// volumeName is Name for a volume that the engine may then make.
func (t *Tap) volumeName(name string) string {
	t.madeVolume.Store(true)
	return t.Name(name)
}

// volumeEscape names what a volume would reach beyond the check, if anything.
// The local driver hands its options to mount(2).
func (t *Tap) volumeEscape(driver string, options map[string]string) string {
	kind, device, flags := options["type"], options["device"], strings.Split(options["o"], ",")
	switch {
	case driver != "" && driver != "local":
		return "a volume of the driver " + driver
	case slices.Contains(flags, "bind") || slices.Contains(flags, "rbind"):
		if !t.inside(device) {
			return "a volume that binds " + device
		}
	case kind != "tmpfs" && kind+device != "":
		return "a volume that mounts " + strings.TrimSpace(kind+" "+device)
	}
	return ""
}

// scopeVolumes gives the named volumes of a create the check's own names.
func (t *Tap) scopeVolumes(hostConfig map[string]any) {
	binds := array(field(hostConfig, "Binds"))
	for i, bind := range binds {
		if strings.Contains(text(bind), ":") && !filepath.IsAbs(text(bind)) {
			binds[i] = t.volumeName(text(bind))
		}
	}
	for _, mount := range array(field(hostConfig, "Mounts")) {
		if m := object(mount); field(m, "Type") == "volume" && text(field(m, "Source")) != "" {
			m["Source"] = t.volumeName(text(m["Source"]))
		}
	}
}

// Made says whether the engine may hold volumes, and networks, of this check.
func (t *Tap) Made() (volumes, networks bool) { return t.madeVolume.Load(), t.madeNetwork.Load() }
