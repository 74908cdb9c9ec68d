package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

func ignored(where, name, meant string) string {
	return fmt.Sprintf("%s: %s is ignored; did you mean %s?", where, quote(name), meant)
}

// nearKey finds the key that name is, or was probably meant to be.
func nearKey(name string) (key, bool) {
	name = strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
	for _, k := range new(Config).table() {
		// People drop a word: image, memory, lifetime, docker_mount_cwd.
		shortened := name == strings.TrimPrefix(k.name, "docker_") || name == strings.TrimPrefix(k.name, "container_") ||
			len(name) > len("docker_") && name != "container" && strings.HasPrefix(k.name, name+"_")
		if shortened || isNear(name, k.name) {
			return k, true
		}
	}
	return key{}, false
}

// isAboutSandbox says whether a key that we lack may ask for a limit or for
// isolation, as one of a later Hermes could.
func isAboutSandbox(name string) bool {
	name = strings.TrimPrefix(strings.ToLower(name), section+".")
	return strings.HasPrefix(name, "docker") || strings.HasPrefix(name, "container")
}

func unknown(where, name string) string {
	return fmt.Sprintf("%s: %s is not a setting that this program knows, so it is not applied", where, quote(name))
}

// variableWarnings says what is wrong with a variable that looks like one of ours.
func variableWarnings(where, name string) []string {
	short, ok := strings.CutPrefix(strings.ToLower(name), section+"_")
	if !ok || isKeyVariable(name) {
		return nil
	}
	if short == "env" {
		short = "backend"
	}
	if k, ok := nearKey(short); ok {
		return []string{ignored(where, name, k.variable())}
	}
	if isAboutSandbox(short) {
		return []string{unknown(where, name)}
	}
	return nil
}

func isKeyVariable(name string) bool {
	return slices.ContainsFunc(new(Config).table(), func(k key) bool { return k.variable() == name })
}

// isNear allows two edits, or one in a short word.
func isNear(got, want string) bool {
	allowed := min(2, len(want)/3)
	return len(got) <= len(want)+allowed && levenshtein.ComputeDistance(got, want) <= allowed
}
