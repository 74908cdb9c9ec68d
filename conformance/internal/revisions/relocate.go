package revisions

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// relocateCommand points the adapter's command at the revision in tree. A word
// that still led to the work tree would judge the same code on both sides, and
// pass anything.
func (w *workspace) relocateCommand(tree string) ([]string, error) {
	command := slices.Clone(w.Run.Command)
	for i, word := range command {
		flag, path := "", word
		if name, value, joined := strings.Cut(word, "="); joined && strings.HasPrefix(word, "-") {
			flag, path = name+"=", value
		}
		if !strings.Contains(path, "/") && (i == 0 || !strings.Contains(path, ".")) {
			continue // A program on PATH, or a plain word.
		}
		switch moved, inside := w.relocate(path, tree); {
		case inside && exists(moved):
			command[i] = flag + moved
		case inside:
			return nil, fmt.Errorf("it has no %s; commit that file, make it with --build, or keep it outside the repository", path)
		}
	}
	if slices.Equal(command, w.Run.Command) {
		return nil, errors.New("the adapter's command names none of its files, so every revision would get the same verdict; " +
			"give a path such as ./adapter, and --build if that must be built")
	}
	return command, nil
}

// relocateEnv does the same for the folders in a variable such as PYTHONPATH.
func (w *workspace) relocateEnv(tree string) []string {
	env := slices.Clone(w.Run.Env)
	for i, entry := range env {
		name, value, given := strings.Cut(entry, "=")
		if !given {
			value = os.Getenv(name)
		}
		paths := strings.Split(value, ":")
		for j, path := range paths {
			if moved, inside := w.relocate(path, tree); filepath.IsAbs(path) && inside && exists(moved) {
				paths[j] = moved
				env[i] = name + "=" + strings.Join(paths, ":")
			}
		}
	}
	return env
}

// relocate returns where tree has a path, if that is one of the repository. A
// relative one starts at the repository's folder that the user named, or else
// at the current folder.
func (w *workspace) relocate(path, tree string) (moved string, inside bool) {
	if within := filepath.Join(w.Prefix, path); !filepath.IsAbs(path) && filepath.IsLocal(within) {
		if moved = filepath.Join(tree, within); exists(moved) || exists(filepath.Join(w.Top, within)) {
			return moved, true
		}
	}
	absolute, _ := filepath.Abs(path)
	// Only the way to the repository is resolved: a link inside it is a file of the revision.
	for i := 1; i <= len(absolute); i++ {
		if i < len(absolute) && absolute[i] != '/' {
			continue
		}
		resolved, _ := filepath.EvalSymlinks(absolute[:i])
		if within, err := filepath.Rel(w.Top, resolved); err == nil && filepath.IsLocal(within) {
			moved = filepath.Join(tree, within, absolute[i:])
			return moved, exists(moved) || exists(absolute)
		}
	}
	return "", false
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
