package config

import (
	"cmp"
	"errors"
	"fmt"
	"os/user"
	"path/filepath"
	"strings"
)

const (
	profilesDir = "profiles"
	rootProfile = "default"
	// oddProfile is Hermes' name for a profile folder whose own name is invalid.
	oddProfile = "custom"
)

// locate finds the home and names its profile.
func locate(opts Options, env map[string]string) (home, profile string, err error) {
	lookup := func(name string) (string, bool) { v, ok := env[name]; return v, ok }
	home, err = expandTilde(cmp.Or(opts.Home, strings.TrimSpace(env["HERMES_HOME"]), "~/.hermes"), lookup)
	if err == nil {
		home, err = filepath.Abs(home)
	}
	if err != nil {
		return "", rootProfile, fmt.Errorf("finding the Hermes home (set HERMES_HOME): %w", err)
	}
	root, profile := splitHome(home)
	switch {
	case opts.Profile == "":
		return resolveLinks(home), profile, nil
	case opts.Profile == rootProfile:
		return resolveLinks(root), rootProfile, nil
	case !isProfileName(opts.Profile):
		return "", "", fmt.Errorf("%s is not a profile name: use up to 64 of a-z, 0-9, _ and -, starting with a letter or digit", quote(opts.Profile))
	}
	return resolveLinks(filepath.Join(root, profilesDir, opts.Profile)), opts.Profile, nil
}

// splitHome takes <root>/profiles/<name> apart. The home may be a link to such
// a folder, or such a folder may be a link to another disk.
func splitHome(home string) (root, profile string) {
	for _, path := range []string{resolveLinks(home), home} {
		parent, name := filepath.Dir(path), filepath.Base(path)
		if filepath.Base(parent) != profilesDir {
			continue
		}
		if !isProfileName(name) {
			name = oddProfile
		}
		return filepath.Dir(parent), name
	}
	return home, rootProfile
}

func isProfileName(name string) bool {
	const first = "abcdefghijklmnopqrstuvwxyz0123456789"
	return name != "" && len(name) <= 64 && strings.Contains(first, name[:1]) && strings.Trim(name, first+"_-") == ""
}

// resolveLinks resolves as much of an absolute path as exists, so that the
// result is the same before and after the rest is made.
func resolveLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolveLinks(parent), filepath.Base(path))
	}
	return path
}

// expandTilde replaces a leading ~ or ~user.
func expandTilde(path string, lookup func(string) (string, bool)) (string, error) {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok {
		return path, nil
	}
	name, rest, _ := strings.Cut(rest, "/")
	if name != "" {
		account, err := user.Lookup(name)
		if err != nil {
			return "", fmt.Errorf("expanding ~%s: %w", name, err)
		}
		return filepath.Join(account.HomeDir, rest), nil
	}
	if home, _ := lookup("HOME"); home != "" {
		return filepath.Join(home, rest), nil
	}
	return "", errors.New("expanding ~: HOME is not set")
}
