package spec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// cookie keeps its value raw. net/http drops values with characters that
// browsers accept and servers send.
type cookie struct {
	name, value string
	// attributes have lower-case names.
	attributes map[string]string
}

func (c cookie) String() string { return fmt.Sprint(c.name, " ", c.attributes) }

func (c cookie) has(attribute string) bool {
	_, ok := c.attributes[attribute]
	return ok
}

func (c cookie) cleared() bool { return c.attributes["max-age"] == "0" }

// jar holds cookies by their names without a __Host- or __Secure- prefix.
type jar map[string]cookie

// cookies returns the cookies that a reply sets.
func (r Reply) cookies() jar {
	set := r.allCookies()
	maps.DeleteFunc(set, func(_ string, c cookie) bool { return c.cleared() })
	return set
}

// allCookies also has those that it clears.
func (r Reply) allCookies() jar {
	all := jar{}
	for _, line := range r.Header.Values("Set-Cookie") {
		parts := strings.Split(line, ";")
		c := cookie{attributes: map[string]string{}}
		c.name, c.value, _ = strings.Cut(parts[0], "=")
		for _, part := range parts[1:] {
			name, value, _ := strings.Cut(strings.TrimSpace(part), "=")
			c.attributes[strings.ToLower(name)] = value
		}
		plain := strings.TrimPrefix(strings.TrimPrefix(c.name, "__Host-"), "__Secure-")
		// A server may set one spelling of a name and clear the others.
		if known, ok := all[plain]; !ok || known.cleared() {
			all[plain] = c
		}
	}
	return all
}

func (j jar) names() []string { return slices.Sorted(maps.Keys(j)) }

// without returns the cookies that are left when a browser has dropped some.
func (j jar) without(names ...string) jar {
	left := maps.Clone(j)
	maps.DeleteFunc(left, func(name string, _ cookie) bool { return slices.Contains(names, name) })
	return left
}

// with returns the cookies with another value for one, under the name that the server gave it.
func (j jar) with(name, value string) jar {
	changed := maps.Clone(j)
	changed[name] = cookie{name: cmp.Or(j[name].name, name), value: value}
	return changed
}

func (j jar) header() Headers {
	var pairs []string
	for _, name := range j.names() {
		pairs = append(pairs, j[name].name+"="+j[name].value)
	}
	if len(pairs) == 0 {
		return Headers{}
	}
	return Headers{"Cookie": strings.Join(pairs, "; ")}
}
