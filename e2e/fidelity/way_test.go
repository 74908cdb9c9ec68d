//go:build e2e

package fidelity_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const ownLabel = "hermes-conformance-fidelity"

// A way is one CLI in front of one engine. It names and labels its containers
// with a token of its own, and lists no others.
type way struct {
	name, host, token string
	program           program
	// witness sees the engine without either CLI. Podman has none.
	witness *client.Client
	settled sync.Map
}

func newWay(name string, p program, host string) *way {
	w := &way{name: name, program: p, host: host, token: "fid" + strings.ToLower(rand.Text()[:10])}
	if host == "" {
		return w
	}
	var err error
	w.witness, err = client.New(client.WithHost(host))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func(ctx SpecContext) {
		Eventually(func() []container.InspectResponse {
			left := w.containers(ctx)
			for _, c := range left {
				_, _ = w.witness.ContainerRemove(ctx, c.ID, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
			}
			return left
		}).Should(BeEmpty())
		w.removeNamed(ctx)
		Expect(w.witness.Close()).To(Succeed())
	})
	return w
}

// realWays and fourWays start with the truth, which the others must match.
func realWays() []*way {
	return []*way{newWay("real CLI, real engine", realCLI, realHost), newWay("fake CLI, real engine", fakeCLI, realHost)}
}

func fourWays() []*way {
	if onPodman {
		return realWays()
	}
	return append(realWays(), newWay("real CLI, fake engine", realCLI, fakeHost), newWay("fake CLI, fake engine", fakeCLI, fakeHost))
}

// words splits a command at spaces outside single quotes, and fills in its placeholders.
func words(line, token string) []string {
	line = strings.ReplaceAll(line, "SLEEPER", "--init IMAGE sleep infinity")
	fill := strings.NewReplacer("@", token+"-", "IMAGE", image, "ABSENT", absentImage, "FOLDER", folder, "'", "",
		"NOW", time.Now().Format(time.RFC3339Nano))
	args := regexp.MustCompile(`(?:'[^']*'|[^ ])+`).FindAllString(line, -1)
	for i := range args {
		args[i] = fill.Replace(args[i])
	}
	return args
}

func (w *way) do(ctx context.Context, line string) result { return w.feed(ctx, line, nil) }

func (w *way) feed(ctx context.Context, line string, stdin io.Reader) result {
	args := words(line, w.token)
	verb := 0
	if args[0] == "container" {
		verb = 1
	}
	switch label := ownLabel + "=" + w.token; args[verb] {
	case "run", "create":
		args = slices.Insert(args, verb+1, "--label", label)
		if !slices.Contains(args, "--network") {
			args = slices.Insert(args, verb+1, "--network", "none")
		}
	case "ps", "ls":
		args = slices.Insert(args, verb+1, "--filter", "label="+label)
	}
	if slices.Contains([]string{"stop", "restart", "kill", "pause", "ps", "ls"}, args[verb]) {
		w.settle(ctx)
	}
	w.awaitCleanup(ctx)
	return w.program(ctx, w.host, stdin, args...)
}

// settle waits out what a real daemon finishes after it has answered: a listing
// can trail an inspect, and an init that has only just started misses a signal.
func (w *way) settle(ctx context.Context) {
	if w.host != realHost {
		return
	}
	for _, c := range w.containers(ctx) {
		if c.State.Status != container.StateRunning {
			continue
		}
		if _, known := w.settled.LoadOrStore(c.ID+c.State.StartedAt, true); known {
			continue
		}
		Eventually(func() bool {
			top, err := w.witness.ContainerTop(ctx, c.ID, client.ContainerTopOptions{})
			return err != nil || slices.ContainsFunc(top.Processes, func(p []string) bool { return strings.HasPrefix(p[len(p)-1], "sleep") })
		}).Should(BeTrue())
	}
}

func (w *way) containers(ctx context.Context) []container.InspectResponse {
	if w.witness == nil {
		return nil
	}
	own := client.Filters{}.Add("label", ownLabel+"="+w.token)
	listed, err := w.witness.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: own})
	Expect(err).NotTo(HaveOccurred())
	var found []container.InspectResponse
	for _, c := range listed.Items {
		if got, err := w.witness.ContainerInspect(ctx, c.ID, client.ContainerInspectOptions{}); err == nil {
			found = append(found, got.Container)
		} else {
			Expect(err).To(MatchError(ContainSubstring("No such container")))
		}
	}
	return found
}

// state describes the way's containers, newest first.
func (w *way) state(ctx context.Context) []string {
	w.awaitCleanup(ctx)
	var lines []string
	for _, c := range w.containers(ctx) {
		var mounts []string
		for _, m := range c.Mounts {
			mounts = append(mounts, fmt.Sprint(m.Destination, " ", m.Type, " ", m.RW, " ", m.Propagation, " ", m.Name))
		}
		slices.Sort(mounts)
		lines = append(lines, w.normalize(fmt.Sprintf("%s %s exit=%d started=%s finished=%s command=%s%q labels=%q mounts=%q",
			c.Name, c.State.Status, c.State.ExitCode, c.State.StartedAt, c.State.FinishedAt, c.Path, c.Args, c.Config.Labels, mounts)))
	}
	return lines
}

var volatile = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`\b[0-9a-f]{64}\b`), "<id>"},
	{regexp.MustCompile(`\b[0-9a-f]{12}\b`), "<short id>"},
	// An event and a line of a log begin with a time that keeps its zeros.
	{regexp.MustCompile(`(?m)^2\S{18}\.\d{9}(Z|[-+]\d\d:\d\d) `), "<RFC 3339 time> "},
	{regexp.MustCompile(`2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d*[1-9])?Z`), "<RFC 3339 time>"},
	{regexp.MustCompile(`2\d{3}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d*[1-9])? [-+]\d{4} \S+`), "<Go time>"},
	{regexp.MustCompile(`Less than a second|About a minute|\d+ (second|minute)s?`), "<a while>"},
	{regexp.MustCompile(` {2,}`), "  "},
}

// normalize hides ids, times, column widths and the order of JSON keys, but
// not their forms. The zero time stays.
func (w *way) normalize(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, w.token, "token"), "\n")
	for i, line := range lines {
		var object map[string]any
		if json.Unmarshal([]byte(line), &object) == nil {
			sorted, _ := json.Marshal(object)
			lines[i] = string(sorted)
		}
	}
	text = strings.Join(lines, "\n")
	if onPodman {
		text = podmanVariables.ReplaceAllString(text, "")
	}
	for _, v := range volatile {
		text = v.pattern.ReplaceAllString(text, v.with)
	}
	return text
}

// A step is one line of a scenario. "N: COMMAND" must exit with N on the real
// side, so that a mistake in the scenario cannot pass as agreement. A leading ~
// says that stderr is worded differently, and a * repeats the command until it prints something.
type step struct {
	command        string
	status         string
	loose, awaited bool
}

func parseScript(script string) []step {
	var steps []step
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); line != "" {
			m := regexp.MustCompile(`^([~*])?(?:(\d+): )?(.*)$`).FindStringSubmatch(line)
			steps = append(steps, step{loose: m[1] == "~", awaited: m[1] == "*", status: m[2], command: m[3]})
		}
	}
	return steps
}

func (w *way) play(ctx context.Context, steps []step) []result {
	results := make([]result, len(steps))
	for i, s := range steps {
		if s.awaited {
			Eventually(w.do).WithArguments(ctx, s.command).WithPolling(100*time.Millisecond).ShouldNot(HaveField("Stdout", ""), s.command)
		}
		r := w.do(ctx, s.command)
		results[i] = result{r.Status, w.normalize(r.Stdout), w.normalize(r.Stderr)}
		if (s.loose || !sameWording) && r.Stderr != "" {
			results[i].Stderr = "<a message>"
		}
	}
	return results
}

func inParallel(n int, f func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() {
			defer GinkgoRecover()
			f(i)
		})
	}
	wg.Wait()
}

// agree plays the steps each way, and compares every result and the final state with the first way's.
func agree(ctx context.Context, ways []*way, steps []step) {
	GinkgoHelper()
	results := make([][]result, len(ways))
	inParallel(len(ways), func(i int) { results[i] = ways[i].play(ctx, steps) })

	var differences []string
	for n, s := range steps {
		truth := results[0][n]
		GinkgoWriter.Printf("%d: %s\n", truth.Status, s.command)
		if s.status != "" && !onPodman && s.status != fmt.Sprint(truth.Status) {
			differences = append(differences, fmt.Sprintf("%s\n  should exit %s, but got %.400q", s.command, s.status, fmt.Sprint(truth)))
		}
		for i, w := range ways {
			if results[i][n] != truth {
				differences = append(differences, fmt.Sprintf("%s\n  %s: %.600q\n  %s: %.600q",
					s.command, ways[0].name, fmt.Sprint(truth), w.name, fmt.Sprint(results[i][n])))
			}
		}
	}
	if len(differences) > 0 {
		Fail(strings.Join(differences, "\n"))
	}
	for _, w := range ways[1:] {
		if ways[0].witness != nil {
			Expect(w.state(ctx)).To(Equal(ways[0].state(ctx)), "the final state through %s", w.name)
		}
	}
}
