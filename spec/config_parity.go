package spec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// parityContracts find a key that one route drops, whether or not the suite knows the key.
func parityContracts(s *Suite) {
	s.Contract("config.parity", Core, test("test_cli_and_gateway_env_maps_agree"),
		"Each terminal setting that the implementation has, changed in config.yaml, asks for the same container through each entry point "+
			"and tool as its variable alone does through the terminal tool.").
		Needing(Needs{Feature: protocol.FeatureSettings}).
		forEachListed(listSettings, func(parity Contract, listed *Inventory) {
			names := map[string]bool{}
			for _, setting := range listed.Settings {
				name := cmp.Or(partOfID(strings.TrimPrefix(setting.Key, "terminal.")), "unnamed")
				for names[name] {
					name += "-again"
				}
				names[name] = true
				k, obstacle := varied(setting)
				if obstacle != "" {
					parity.notJudged(name, setting.Key+" is not judged: "+obstacle)
					continue
				}
				// Only requests are compared, and the fake shows those as well as any engine.
				ofKey := parity.Needing(Needs{Fake: !listed.NeedsShell, Quota: k.needs.Quota}).sharing("the variable of " + name)
				for _, entry := range listed.EntryPoints {
					byEntry := ofKey
					if entry == protocol.EntryTUI {
						// Before that it reads no terminal section at all, which config.bridge dates in the same way.
						byEntry = ofKey.From("0.17.0")
					}
					for _, tool := range listed.Tools {
						byEntry.Needing(Needs{EntryPoint: entry, Tool: tool}).
							Case(name+"."+entry+"."+tool, func(w *World) { expectParity(w, k, setting.Variable, entry, tool) })
					}
				}
			}
		})
}

func listSettings(w *World) {
	var listed protocol.SettingsResult
	w.Agent().do(protocol.OpSettings, nil, &listed)
	w.Given("", func() { expectListed("settings", len(listed.Settings)) })
}

func expectListed(what string, n int) {
	Expect(n).To(Be(fmt.Sprintf("the adapter to list from 1 to %d %s", MaxListed, what), And(BeNumerically(">", 0), BeNumerically("<=", MaxListed))))
}

// varied gives a setting a value other than its default, or says why it cannot.
func varied(setting protocol.Setting) (k key, obstacle string) {
	name, inSection := strings.CutPrefix(setting.Key, "terminal.")
	switch {
	case !inSection || strings.Contains(name, "."):
		return k, "it is not directly in the terminal section"
	case setting.Variable == "" || strings.ContainsAny(setting.Variable, "=\x00"):
		return k, "the adapter names no variable for it"
	case slices.ContainsFunc(keys(), func(k key) bool { return k.name == name }):
		return keyNamed(name), ""
	}
	switch usual := setting.Default.(type) {
	case bool:
		return key{name: name, value: !usual}, ""
	case float64:
		if whole := int(usual); float64(whole) == usual {
			return key{name: name, value: max(2*whole, 1)}, ""
		}
		return key{name: name, value: 2 * usual}, ""
	}
	return k, "the suite does not know it, and can vary only a switch or a number"
}

func expectParity(w *World, k key, variable, entry, tool string) {
	// Each entry point has its own default for cwd, which is config.defaults' business.
	settled := Settings{keyCwd: "/root"}
	text := textOf(w.resolve(k.value))
	byVariable := func() (r request) {
		w.Given("config.env", func() { r = w.requestOf(protocol.ToolTerminal, settled, k.with(nil), Variables{variable: text}) })
		return r
	}
	want := once(w, "the variable", byVariable)

	got := once(w, entry+" "+tool, func() (r request) {
		w.promised(func() { r = w.requestOf(tool, settled, k.with(k.value), InFile(), Through(entry)) })
		return r
	})

	fields := want.differsFrom(got)
	if len(fields) > 0 {
		// A time or a scratch path differs between any two opens.
		unsteady := want.differsFrom(once(w, "the variable again", byVariable))
		fields = slices.DeleteFunc(fields, func(field string) bool { return slices.Contains(unsteady, field) })
	}
	if len(fields) > 0 {
		violated(fmt.Sprintf("%s, as %s=%s gives", want.show(fields), variable, text), got.show(fields))
	}
}

// request is a create request: the value of each field, by its path.
type request map[string]string

// requestOf returns what an agent asks the engine for. It leaves the home empty
// and no container, so that the next agent differs in nothing but its options.
func (w *World) requestOf(tool string, options ...Option) request {
	session := w.configured(options...).with(tool).open()
	creates := slices.DeleteFunc(w.callsSince(session.a.since, Create), func(c Call) bool { return c.Probe || !succeeded(c) })
	if len(creates) == 0 {
		violated("a request for a container", "none, so commands would run elsewhere")
	}
	// On Hermes an orderly exit costs as much as the start and the open together.
	session.a.process.Signal(os.Kill)
	w.Given("", session.a.Exit)
	for _, call := range creates {
		// One that is tied to its agent may be gone already.
		_ = w.harness.Act(w.ctx, Remove, call.Container)
	}
	_ = os.RemoveAll(w.home) // A real container may have left root's files.
	must(os.MkdirAll(w.home, 0o755))

	var document any
	must(json.Unmarshal([]byte(creates[len(creates)-1].Request), &document))
	r := request{}
	r.add("", document)
	return r
}

func (r request) add(path string, value any) {
	switch v := value.(type) {
	case nil:
	case map[string]any:
		for name, field := range v {
			r.add(strings.TrimPrefix(path+"."+name, "."), field)
		}
		if len(v) == 0 && strings.Contains(path, "/") {
			r[path] = "{}" // As for a volume or a port, where the name is all.
		}
	case []any:
		if path == "Cmd" || path == "Entrypoint" {
			r[path] = textOf(v)
			return
		}
		for _, item := range v {
			r[path+"["+nameOfItem(path, item)+"]"] = textOf(item)
		}
	default:
		r[path] = textOf(v)
	}
}

// nameOfItem tells the items of a list apart, whose order means nothing.
func nameOfItem(list string, item any) string {
	name := textOf(item)
	if mount, _ := item.(map[string]any); mount["Target"] != nil {
		return textOf(mount["Target"])
	}
	if parts := strings.Split(name, ":"); strings.HasSuffix(list, "Binds") && len(parts) > 1 {
		return parts[1]
	}
	if list == "Env" {
		name, _, _ = strings.Cut(name, "=")
	}
	return name
}

func (r request) differsFrom(other request) []string {
	either := maps.Clone(r)
	maps.Copy(either, other)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(field string) bool {
		ours, has := r[field]
		theirs, hasToo := other[field]
		return has == hasToo && ours == theirs
	})
}

func (r request) show(fields []string) string {
	const most = 4
	var shown []string
	for _, field := range fields[:min(most, len(fields))] {
		if value, has := r[field]; has {
			shown = append(shown, field+" "+brief(value))
		} else {
			shown = append(shown, "no "+field)
		}
	}
	if len(fields) > most {
		shown = append(shown, fmt.Sprintf("and %d more fields", len(fields)-most))
	}
	return strings.Join(shown, ", ")
}
