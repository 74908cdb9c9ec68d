package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// Lines of a repository's adapter, which is a script around playAdapter.
const (
	sound         = "kind=plain"
	breaksNoop    = "kind=forces"
	breaksProfile = "HERMES_HOME=$HERMES_HOME-x"
	doesNotStart  = "echo no such module >&2; exit 3"

	profileCheck = "label.identity.profile"
)

// repository has an adapter whose behaviour each commit chooses.
type repository struct{ dir string }

func newRepository() repository {
	GinkgoHelper()
	if _, err := exec.LookPath("git"); err != nil {
		Skip("git is not installed")
	}
	GinkgoT().Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	r := repository{filepath.Join(GinkgoT().TempDir(), "my port")}
	Expect(os.Mkdir(r.dir, 0o755)).To(Succeed())
	r.git("init", "--quiet", "--initial-branch=main")
	return r
}

func (r repository) git(args ...string) string {
	GinkgoHelper()
	out, err := exec.Command("git", append([]string{"-C", r.dir, "-c", "user.name=t", "-c", "user.email=t@example.test"}, args...)...).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", out)
	return strings.TrimSpace(string(out))
}

func (r repository) clone(flags ...string) repository {
	GinkgoHelper()
	clone := repository{GinkgoT().TempDir()}
	r.git(slices.Concat([]string{"clone", "--quiet"}, flags, []string{"file://" + r.dir, clone.dir})...)
	return clone
}

func (r repository) write(name, text string) {
	GinkgoHelper()
	Expect(os.MkdirAll(filepath.Dir(filepath.Join(r.dir, name)), 0o755)).To(Succeed())
	Expect(os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o755)).To(Succeed())
}

func script(lines ...string) string {
	return fmt.Sprintf("#!/bin/sh\n%s\n%s\nexec %s %s $kind\n", sound, strings.Join(lines, "\n"), shellescape.Quote(self()), asAdapter)
}

// commit makes the adapter these lines, and returns the hash.
func (r repository) commit(lines ...string) string {
	GinkgoHelper()
	r.write("adapter", script(lines...))
	r.git("add", "--all")
	r.git("commit", "--quiet", "--allow-empty", "--message", "Change "+strings.Join(lines, ", "))
	return r.git("rev-parse", "HEAD")
}

// command has the words of a line, two checks unless those choose others, and the adapter.
func (r repository) command(line string, more ...string) []string {
	args := slices.Concat(strings.Fields(line), more, []string{"--repo", r.dir, "--jobs", "2"})
	if !slices.Contains(args, "--only") {
		args = append(args, only(noopCheck, profileCheck)...)
	}
	return append(args, "--", "./adapter")
}

type diffJSON struct {
	Regressed, Fixed, Flaky, Undecided, Failing, Ended []string
	Base, Head                                         report.Side
	Topics                                             []report.Topic
	Changes                                            []report.Change
}

// diff expects a status, and returns the JSON report and what was printed.
func (r repository) diff(status int, line string, more ...string) (d diffJSON, output string) {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "diff.json")
	output = finish(status, r.command("diff "+line, append(more, "--json", path)...)...)
	Expect(json.Unmarshal(contents(path), &d)).To(Succeed())
	return d, output
}

// snapshot has every file, those of .git too, with the time of its last change.
func (r repository) snapshot() map[string]string {
	GinkgoHelper()
	files := map[string]string{}
	Expect(filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path] = string(contents(path))
			// Any read of a split index renews the time of its shared part.
			if info, _ := entry.Info(); !strings.HasPrefix(entry.Name(), "sharedindex.") {
				files[path] += info.ModTime().String()
			}
		}
		return err
	})).To(Succeed())
	return files
}

// onLaunch does something in the Nth start of an adapter alone. The first is the suite's own trial.
func onLaunch(n int, line string) string {
	return fmt.Sprintf("n=1; until mkdir %s/$n 2>/dev/null; do n=$((n+1)); done; [ $n != %d ] || { %s; }", shellescape.Quote(GinkgoT().TempDir()), n, line)
}

// listing has a setting for each of the words, and a route that needs no login.
func listing(words string) quirk {
	return func(r protocol.Request, line []byte) []byte {
		var settings []protocol.Setting
		routes := []protocol.Route{{Path: "/api/denied", Methods: []string{"GET"}}, {Path: "/page", Methods: []string{"GET"}}}
		for word := range strings.FieldsSeq(words) {
			settings = append(settings, protocol.Setting{Key: "terminal." + word, Default: len(words)})
			routes = append(routes, protocol.Route{Path: "/api/" + word + "/{id}", Methods: []string{"GET", "POST"}})
		}
		var result any
		switch r.Op {
		case protocol.OpSettings:
			result = protocol.SettingsResult{Settings: settings}
		case protocol.OpServe:
			result = protocol.ServeResult{URL: httptest.NewServer(http.HandlerFunc(leakyGates)).URL}
		case protocol.OpRoutes:
			result = protocol.RoutesResult{Routes: routes}
		default:
			return line
		}
		encoded, _ := json.Marshal(result)
		return say(r, `"result":`+string(encoded))
	}
}

// leakyGates let a GET through, and under OAuth a POST too.
func leakyGates(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == "/page":
		http.Redirect(w, r, "/login?next=/page", http.StatusFound)
	case !strings.HasSuffix(r.URL.Path, "/1"):
		w.WriteHeader(http.StatusForbidden)
	case r.Method == http.MethodPost && strings.HasPrefix(r.Host, "127."):
		w.WriteHeader(http.StatusUnauthorized)
	}
}
