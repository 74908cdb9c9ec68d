package spec

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// routeParityContracts find a route that a gate lets through, whether or not the suite knows the route.
func routeParityContracts(s *Suite) {
	s.Contract("dashboard.route-parity", Core, test("test_dashboard_auth_middleware"),
		"Without credentials the same /api/ routes are open under both gates, apart from those of the login, "+
			"and only those that the edition calls public.").
		Needing(Needs{Feature: protocol.FeatureRoutes}).sharing("the routes under both gates").
		forEachListed(listRoutes, func(parity Contract, listed *Inventory) {
			paths := map[string][]string{}
			for _, route := range listed.Routes {
				if rest, isAPI := strings.CutPrefix(route.Path, "/api/"); isAPI && route.Path != "/api/auth/providers" {
					name := cmp.Or(partOfID(rest), "root")
					paths[name] = append(paths[name], route.Path)
				}
			}
			for name, alike := range paths {
				parity.Case(name, func(w *World) { expectRouteParity(w, alike, listed.Edition) })
			}
		})
}

// plainPublicPaths are those of every edition that ask for no credential of their own.
func plainPublicPaths() []string {
	return []string{"/api/status", "/api/config/defaults", "/api/config/schema", "/api/model/info", "/api/dashboard/themes", "/api/dashboard/plugins"}
}

// isPublic says whether an edition lets a route past both gates.
func isPublic(path, edition string) bool {
	from := func(first string) bool { return Check{From: first}.In(edition) }
	return slices.Contains(plainPublicPaths(), path) ||
		path == healthPath && from(healthEdition) ||
		path == "/api/cron/fire" && from("0.17.0") ||
		strings.HasPrefix(path, "/api/mcp/oauth/callback/") && from("0.19.0")
}

// stubbed is a dashboard whose handlers do nothing, so that any route may be requested.
type stubbed struct {
	*Dashboard
	routes []protocol.Route
}

func (w *World) stubbed(g Gate) stubbed {
	return once(w, "the routes of "+string(g), func() stubbed {
		d := w.Behind(g)
		// A dashboard that refuses everybody would pass.
		d.controlUnlocks()
		var listed protocol.RoutesResult
		w.agents[len(w.agents)-1].do(protocol.OpRoutes, protocol.RoutesParams{Keep: append(plainPublicPaths(), healthPath)}, &listed)
		return stubbed{d, listed.Routes}
	})
}

func listRoutes(w *World) {
	for _, g := range gates() {
		routes := w.stubbed(g).routes
		w.Given("", func() {
			expectListed("routes", len(routes))
			Expect(routes).To(Be("a route below /api/", ContainElement(HaveField("Path", HavePrefix("/api/")))))
		})
	}
}

// opens sends a request without credentials, and says whether it got past the gate.
func (d stubbed) opens(method, path string) bool {
	target := url.URL{Path: regexp.MustCompile(`\{[^{}]*\}`).ReplaceAllString(path, "1")}
	return once(d.w, fmt.Sprint(d.gate, " ", method, " ", path), func() bool {
		r := d.send(method, target.EscapedPath())
		return !r.turnedAway() && r.Status != http.StatusForbidden
	})
}

func expectRouteParity(w *World, paths []string, edition string) {
	// A gate that lacks a route says nothing about it.
	has, open := map[string][]Gate{}, map[string][]Gate{}
	for _, g := range gates() {
		d := w.stubbed(g)
		for _, route := range d.routes {
			for _, method := range route.Methods {
				if name := strings.ToUpper(method) + " " + route.Path; slices.Contains(paths, route.Path) && !slices.Contains(has[name], g) {
					if has[name] = append(has[name], g); d.opens(strings.ToUpper(method), route.Path) {
						open[name] = append(open[name], g)
					}
				}
			}
		}
	}
	w.Given("", func() { Expect(has).To(Be("the adapter to list "+paths[0]+", with a method", Not(BeEmpty()))) })

	for _, name := range slices.Sorted(maps.Keys(open)) {
		got := "open under both gates"
		if len(open[name]) == 1 {
			got = fmt.Sprintf("open under the %s gate alone", open[name][0])
		}
		if _, path, _ := strings.Cut(name, " "); !isPublic(path, edition) {
			violated(fmt.Sprintf("%s to need a credential, since it is not public in %s", name, edition), got)
		} else if len(open[name]) < len(has[name]) {
			violated(name+" to be open under both gates or under neither", got)
		}
	}
}
