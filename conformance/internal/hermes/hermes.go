// Package hermes holds the adapter for a Python checkout of Hermes Agent.
package hermes

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// Install writes the adapter into dir, and returns the command and variables
// that run it on a checkout. python may be "".
func Install(ctx context.Context, checkout, python, dir string) (command []string, env map[string]string, err error) {
	if checkout, err = filepath.Abs(checkout); err != nil {
		return nil, nil, err
	}
	if _, err := os.Stat(filepath.Join(checkout, "tools", "terminal_tool.py")); err != nil {
		return nil, nil, fmt.Errorf("%s is no Hermes checkout: %w", checkout, err)
	}
	found, err := FindPython(ctx, checkout, python)
	if err != nil {
		return nil, nil, err
	}
	env = map[string]string{
		"HERMES_CONFORMANCE_CACHE":  cacheRoot(checkout, dir),
		"HERMES_CONFORMANCE_COMMIT": commit(ctx, checkout),
		// The adapter has another HOME, where "pip install --user" has put nothing.
		"PYTHONUSERBASE": found.UserBase,
	}
	if runtime.GOOS == "linux" {
		// One heap of huge pages spares each process most of its page faults.
		env["PYTHONMALLOC"], env["GLIBC_TUNABLES"] = "malloc", "glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1"
	}
	script := filepath.Join(dir, "hermes_adapter.py")
	return []string{found.Executable, script, checkout}, env, os.WriteFile(script, []byte(Adapter()), 0o600)
}

// cacheRoot is where the adapter keeps compiled modules: the user's cache folder,
// or the run's own where that is missing, unwritable or inside the checkout.
func cacheRoot(checkout, run string) string {
	root, err := os.UserCacheDir()
	if err != nil || strings.HasPrefix(root+"/", checkout+"/") || os.MkdirAll(filepath.Join(root, "hermes-conformance"), 0o700) != nil {
		return run
	}
	return root
}

// commit is the HEAD of the checkout's own repository, with "-dirty" if tracked
// files differ from it, or "" if git cannot tell.
func commit(ctx context.Context, checkout string) string {
	// Without optional locks git leaves the index as it is.
	cmd := exec.CommandContext(ctx, "git", "--no-optional-locks", "--git-dir=.git", "--work-tree=.", "-c", "core.fsmonitor=false",
		"status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no")
	cmd.Dir = checkout
	status, _ := cmd.Output()
	head := regexp.MustCompile(`(?m)^# branch\.oid ([0-9a-f]+)$`).FindSubmatch(status)
	switch {
	case head == nil:
		return ""
	case regexp.MustCompile(`(?m)^[^#\n]`).Match(status):
		return string(head[1]) + "-dirty"
	}
	return string(head[1])
}

// Python is an interpreter as it describes itself.
type Python struct {
	// Executable is the interpreter itself, where the command was a wrapper that needs the user's HOME.
	Executable, Version, UserBase string
	// Missing are the packages, by their pip names, that the checkout needs and it lacks.
	Missing []string
}

const describe = `
import importlib.util, json, pathlib, platform, site, sys
packages = dict(yaml="pyyaml", dotenv="python-dotenv", requests="requests", rich="rich",
    prompt_toolkit="prompt_toolkit", httpx="httpx", fastapi="fastapi", uvicorn="uvicorn")
project = pathlib.Path(sys.argv[1], "pyproject.toml")
if project.is_file() and b"python-multipart" in project.read_bytes() and not importlib.util.find_spec("multipart"):
    packages.update(python_multipart="python-multipart")
if pathlib.Path(sys.argv[1], "plugins/dashboard_auth/self_hosted").is_dir():
    packages.update(jwt="pyjwt", cryptography="cryptography", websockets="websockets")
print(json.dumps(dict(Executable=sys.executable, Version=platform.python_version(), UserBase=site.getuserbase(),
    Missing=[name for module, name in packages.items() if importlib.util.find_spec(module) is None])))`

// FindPython asks the named interpreter, or else that of the checkout's virtual
// environment, or else python3.
func FindPython(ctx context.Context, checkout, python string) (Python, error) {
	for _, name := range []string{filepath.Join(checkout, ".venv/bin/python"), filepath.Join(checkout, "venv/bin/python")} {
		if _, err := os.Stat(name); python == "" && err == nil {
			python = name
		}
	}
	if python == "" {
		python = "python3"
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, python, "-c", describe, checkout)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	var found Python
	if err == nil {
		err = json.Unmarshal(output, &found)
	}
	if err != nil {
		return found, fmt.Errorf("running %s (--python names another interpreter): %w %.500s", python, err, strings.TrimSpace(stderr.String()))
	}
	return found, nil
}
