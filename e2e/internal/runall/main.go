// Command runall is "make e2e". It runs the Docker-gated tests and then the specs
// on the real daemon, and ends with how many ran and how many were skipped.
//
// Usage: runall HERMES-CONFORMANCE [ARGUMENTS OF ITS RUN COMMAND...]
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

type tally struct{ passed, failed, skipped int }

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: runall HERMES-CONFORMANCE [ARGUMENT...]")
		os.Exit(2)
	}
	args, onReference := os.Args[2:], len(os.Args) == 2
	if onReference {
		args = skipRepeats()
	}
	var t tally
	err := errors.Join(t.runTests(), t.runSpecs(os.Args[1], args))
	if onReference {
		err = errors.Join(err, runOldestEdition(os.Args[1]))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	fmt.Printf("e2e: %d ran, %d skipped\ne2e: %d passed, %d failed, %d skipped\n",
		t.passed+t.failed, t.skipped, t.passed, t.failed, t.skipped)
	if err != nil {
		os.Exit(1)
	}
}

// skipRepeats leaves out what "make test" has run and a real engine adds nothing to: the checks
// that get the fake in either mode, and all routes but one by which a setting reaches the same request.
func skipRepeats() (flags []string) {
	needed := map[string]bool{}
	for _, c := range spec.Catalogue() {
		oneRoute := c.Contract == "config.env" && c.Needs.EntryPoint == protocol.EntryCLI
		if !c.Needs.Fake && (c.Area != "config" || c.Needs.Shell || oneRoute) {
			needed[c.Area], needed[c.Contract], needed[c.ID] = true, true, true
		}
	}
	for _, c := range spec.Catalogue() {
		names := []string{c.Area, c.Contract, c.ID}
		if i := slices.IndexFunc(names, func(name string) bool { return !needed[name] }); i >= 0 && !slices.Contains(flags, names[i]) {
			flags = append(flags, "--skip", names[i])
		}
	}
	return flags
}

// runTests takes the packages one at a time, since they share the daemon and the cores.
func (t *tally) runTests() error {
	cmd := exec.Command("go", "test", "-tags=e2e", "-count=1", "-p=1", "-timeout=15m", "-v", "./e2e/...")
	cmd.Env, cmd.Stderr = append(os.Environ(), "GINKGO_NO_COLOR=1"), os.Stderr
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	t.countGinkgo(io.TeeReader(output, os.Stdout))
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("the tests failed: %w", err)
	}
	return nil
}

// countGinkgo adds up the closing line of each suite.
func (t *tally) countGinkgo(output io.Reader) {
	closing := regexp.MustCompile(`-- (\d+) Passed \| (\d+) Failed \| \d+ Pending \| (\d+) Skipped`)
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		if match := closing.FindStringSubmatch(line); match != nil {
			for i, count := range []*int{&t.passed, &t.failed, &t.skipped} {
				n, _ := strconv.Atoi(match[i+1])
				*count += n
			}
		}
		if err != nil {
			return
		}
	}
}

func (t *tally) runSpecs(suite string, args []string) error {
	if why, err := exec.Command("docker", "version", "--format", "{{.Server.Version}}").CombinedOutput(); err != nil {
		reason := fmt.Sprintf("no Docker daemon (%v): %s", err, strings.TrimSpace(string(why)))
		if os.Getenv("REQUIRE_DOCKER") == "1" {
			return errors.New("REQUIRE_DOCKER=1, and there is " + reason)
		}
		fmt.Println("Skipping the specs:", reason)
		listing, err := exec.Command(suite, "list").Output()
		t.skipped += strings.Count(string(listing), "\n")
		return err
	}

	dir, err := os.MkdirTemp("", "e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	report := filepath.Join(dir, "report.json")
	cmd := exec.Command(suite, append([]string{"run", "--engine", "docker", "--json", report}, args...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err = cmd.Run(); err != nil {
		err = fmt.Errorf("the specs failed: %w", err)
	}
	return errors.Join(err, t.countReport(report))
}

// runOldestEdition holds the reference to the promises that later editions reversed.
func runOldestEdition(suite string) error {
	cmd := exec.Command(suite, "run", "--edition", spec.Editions()[0])
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the oldest edition failed: %w", err)
	}
	return nil
}

func (t *tally) countReport(path string) error {
	var report struct {
		Checks []struct {
			Outcome  string
			Optional bool
		}
	}
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &report)
	}
	for _, c := range report.Checks {
		switch c.Outcome {
		case "pass":
			t.passed++
		case "needs-docker", "not-applicable":
			// A feature that the implementation does not declare is not owed.
			if !c.Optional {
				t.skipped++
			}
		default:
			t.failed++
		}
	}
	return err
}
