// Package edition has the few switches by which the reference follows a Hermes
// release, where a later release reversed what an earlier one promised.
package edition

import (
	"fmt"
	"slices"
	"strings"
)

// Edition is a Hermes release. Every switch of the first is off.
type Edition struct {
	// Name is the release, such as "0.18.1".
	Name string
	// NoBypass keeps a public dashboard under OAuth, even in insecure mode.
	NoBypass bool
	// AutoLogin sends an anonymous visitor straight to a lone provider.
	AutoLogin bool
	// LandsOnPages keeps a login from ending on a path of the API.
	LandsOnPages bool
	// Health adds the dashboard's public route /api/health.
	Health bool
	// NetworkLockdown replaces a container that has a network against the settings.
	NetworkLockdown bool
	// YAMLWins lets config.yaml beat a variable of the environment.
	YAMLWins bool
	// IsolatedSessions gives each session a container when container_persistent is off.
	IsolatedSessions bool
}

// Parse reads a release ("0.18.1"), a series ("0.18", which means its newest),
// "latest", or "", which means the first.
func Parse(text string) (Edition, error) {
	releases := []string{"0.15.1", "0.16.0", "0.17.0", "0.18.0", "0.18.1", "0.18.2",
		"0.19.0", "0.19.1", "0.20.0", "0.20.1", "0.20.2", "0.20.3"}
	at := -1
	for i, name := range releases {
		if text == name || text == name[:strings.LastIndex(name, ".")] || text == "latest" || text == "" && i == 0 {
			at = i
		}
	}
	if at < 0 {
		return Edition{}, fmt.Errorf("unknown edition %q: use latest, a series such as 0.18, or one of %s", text, strings.Join(releases, ", "))
	}
	from := func(release string) bool { return slices.Contains(releases[:at+1], release) }
	return Edition{
		Name:             releases[at],
		NoBypass:         from("0.18.0"),
		AutoLogin:        from("0.18.0"),
		LandsOnPages:     from("0.16.0"),
		Health:           from("0.19.1"),
		NetworkLockdown:  from("0.18.1"),
		YAMLWins:         from("0.20.0"),
		IsolatedSessions: from("0.20.1"),
	}, nil
}
