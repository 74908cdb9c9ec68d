//go:build e2e

package fidelity_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
)

// In a script, @a is a container's name, SLEEPER is "--init IMAGE sleep infinity",
// and every run, create and ps gets the way's own label.
var _ = DescribeTable("four ways agree on",
	func(ctx SpecContext, script string) { agree(ctx, fourWays(), parseScript(script)) },
	Entry("listings", `
		0: ps
		0: run -d --name @up -l k=1 SLEEPER
		0: run -d --name @paused -l k=2 SLEEPER
		0: create --name @new -l k=1 -l other IMAGE sleep 'a long time, which is cut'
		0: run --name @done IMAGE true
		0: pause @paused
		0: ps
		0: ps -a
		0: container ls -aq --no-trunc
		0: ps -a --format '{{.ID}}\t{{.State}}\t{{.Status}}\t{{.Names}}\t{{.CreatedAt}}\t{{.Networks}}'
		0: ps -a --format 'table {{.Names}}\t{{.State}}\t{{.Label "k"}}'
		0: ps -a --format '{{json .Names}} {{upper .State}} {{truncate .State 2}} {{index (split .Status " ") 0}}'
		0: ps -q --format {{.Names}}
		0: ps -a --format {{.Names}} -f label=k
		0: ps -a --format {{.Names}} -f label=k=1 -f label=other=
		0: ps -a --format {{.Names}} -f label=k=1 -f label=k=2
		0: ps --format {{.Names}} -f status=exited -f status=created
		0: ps --format {{.Names}} -f status=running
		0: ps -a --format {{.Names}} -f name=aus -f name=n.w$
		0: ps -a --format {{.Names}} -f name=^/@up$
		0: ps -a --format {{.Names}} -f name=^@up$
		0: ps -a --format {{.Names}} -f name=(
		0: ps -a --format {{.Names}} -f ancestor=IMAGE -f exited=0
		0: ps -a --format {{.Names}} -f ancestor=ABSENT
		0: ps -a --format {{.Names}} -f id=nothing
		0: ps --format {{.Names}} -n 2
		0: ps --format {{.Names}} -l
		1: ps -f status=asleep
		1: ps -f colour=red
		125: ps -f colour
		1: ps --format {{
		~1: ps --format {{.Nothing}}`),
	Entry("inspecting", `
		0: create --name @a -l k=v -m 64m --cpus 0.5 --cap-drop ALL -e A=1 -w /tmp --tmpfs /t:rw -v FOLDER:/w:ro SLEEPER
		0: create --name @b -v /anonymous --mount type=bind,src=FOLDER,dst=/m --mount type=tmpfs,dst=/t IMAGE true
		1: inspect -f {{.Name}} @a @missing @b
		1: inspect @missing
		1: inspect ABSENT
		1: container inspect @missing
		1: inspect --type container -f {{.Name}} @missing
		0: inspect @a --format '{{.Id}} {{.Created}} {{.Image}} {{.Path}} {{.Args}}'
		0: inspect -f '{{.ID}} {{.HostConfig.NanoCPUs}} {{.HostConfig.Memory}} {{.HostConfig.Init}} {{.HostConfig.CapAdd}}' @a
		0: inspect -f '{{.HostConfig.NanoCpus}} {{.HostConfig.Tmpfs}} {{.HostConfig.Binds}} {{.Config.Env}} {{.Config.Hostname}}' @a
		0: inspect -f '{{.Config.Labels.k}} {{.Config.Labels.none}} [{{index .Config.Labels "none"}}] {{join .Config.Cmd "+"}}' @a
		0: inspect -f '{{if eq .State.ExitCode 0}}{{len .Mounts}}{{end}}\t{{range .Mounts}}{{.Source}}{{.Mode}}{{.RW}}{{end}}' @a
		0: inspect -f '{{json .State}}' @a @b
		0: inspect -f '{{json .Config.Labels}}' @a
		1: inspect -f {{.Nothing}} @a
		64: inspect -f {{ @a`),
	Entry("images", `
		0: image inspect -f '{{.Id}} {{.RepoTags}} {{.Os}}' IMAGE
		0: inspect -f {{.RepoTags}} docker.io/library/IMAGE
		0: images -q IMAGE
		0: image ls --format {{.Repository}}:{{.Tag}} IMAGE
		0: images ABSENT
		~1: image inspect ABSENT
		~1: pull -q ABSENT
		~125: run -d ABSENT true
		~1: create ABSENT true
		125: run --pull never ABSENT true
		125: run --pull never Upper true`),
	Entry("the times of a container's life", `
		0: create --name @a SLEEPER
		0: inspect -f '{{.State.StartedAt}} {{.State.FinishedAt}}' @a
		0: start @a
		0: inspect -f '{{.State.StartedAt}} {{.State.FinishedAt}}' @a
		0: stop @a
		0: inspect -f '{{.State.FinishedAt}} {{.State.ExitCode}}' @a
		0: start @a
		0: inspect -f '{{.State.Status}} {{.State.FinishedAt}} {{.State.ExitCode}}' @a
		0: restart -t 5 @a`),
	Entry("stopping and signals", `
		0: run -d --name @init SLEEPER
		0: run -d --name @bare IMAGE sleep infinity
		0: run -d --name @usr --stop-signal SIGUSR1 SLEEPER
		0: kill -s TERM @bare
		0: kill -s WINCH @init
		1: kill -s NOTHING @init
		0: ps --format {{.Names}}
		0: stop @bare -t 1
		0: stop --time 10 @usr
		0: kill --signal SIGHUP @init
		0: wait @init @bare @usr`),
	Entry("calls in the wrong state", `
		0: create --name @a SLEEPER
		1: exec @a true
		1: kill @a
		1: pause @a
		0: stop @a
		0: wait @a
		0: start @a
		0: start @a
		1: rm @a
		1: unpause @a
		0: pause @a
		1: pause @a
		1: start @a
		1: exec @a true
		1: rm @a
		0: stop @a
		1: exec @a true
		0: container rm @a`),
	Entry("a missing container", `
		0: create --name @a SLEEPER
		1: start @none @a @nor
		1: stop @none
		1: restart @none
		1: kill @none
		1: pause @none
		1: unpause @none
		1: wait @none
		1: rename @none @b
		1: exec @none true
		1: rm @none
		0: rm -f @none @a`),
	Entry("names", `
		0: create --name @a SLEEPER
		0: create --name /@b SLEEPER
		125: run -d --name @a SLEEPER
		1: create --name @a SLEEPER
		1: create --name @a/b SLEEPER
		1: rename @a @b
		1: rename @a @a
		1: rename @a '@a b'
		0: rename @a @c
		0: create --name @a SLEEPER`),
	Entry("commands that end at once", `
		0: run --rm IMAGE true
		0: run --rm -i --init --entrypoint true IMAGE
		0: container run --name @kept IMAGE true
		0: run -d --name @a SLEEPER
		0: exec @a true
		0: exec -i -e A=1 -e FROM_CLIENT -w /tmp -u 0 @a true --flag
		0: exec -d @a true
		1: exec -it @a true`),
	Entry("settings that the daemon refuses", `
		1: create -m 1m SLEEPER
		1: create --memory-swap 1g SLEEPER
		~1: create --cpus 9999 SLEEPER
		1: create -w relative SLEEPER
		1: create -v FOLDER:relative SLEEPER
		1: create -v FOLDER:/ SLEEPER
		1: create -v FOLDER:/w:odd SLEEPER
		1: create -v FOLDER:/w --tmpfs /w SLEEPER
		1: create -v FOLDER:/w -v FOLDER/env:/w/ SLEEPER
		~1: create -v not/absolute:/w SLEEPER
		1: create --mount type=bind,src=FOLDER/none,dst=/w SLEEPER
		1: create --tmpfs relative SLEEPER
		1: create --cap-add NOTHING SLEEPER
		1: create --restart sometimes SLEEPER
		1: create --security-opt odd=1 SLEEPER
		1: create --stop-signal NOTHING SLEEPER`),
	Entry("a dead daemon", `
		1: -H unix://FOLDER/dead.sock ps
		1: -H unix://FOLDER/dead.sock inspect @a
		1: -H unix://FOLDER/dead.sock info -f {{.Driver}}
		1: -H unix://FOLDER/dead.sock version -f {{.Server.Version}}
		1: -H unix://FOLDER/dead.sock rm -f @a
		1: -H unix://FOLDER/dead.sock exec @a true
		125: -H unix://FOLDER/dead.sock run -d SLEEPER`),
	Entry("the daemon's description", `
		0: version -f '{{.Server.Os}} {{.Client.Os}} {{if .Server.APIVersion}}yes{{end}}'
		0: info -f '{{.OSType}} {{if gt .NCPU 0}}yes{{end}} {{if .Driver}}yes{{end}}'`),
)

var _ = It("four ways agree on labels of any content", func(ctx SpecContext) {
	var steps []step
	for i, value := range []string{"a/b:c", "a,b=c", "😀", "two\nlines", strings.Repeat("z", 100_000)} {
		steps = append(steps,
			step{status: "0", command: fmt.Sprintf("create --name @%d -l 'k=%s' IMAGE true", i, value)},
			step{status: "0", command: fmt.Sprintf(`ps -a -f 'label=k=%s' --format '{{.Names}} {{.Label "k"}} {{len .Labels}}'`, value)})
	}
	agree(ctx, fourWays(), steps)
})

// The fake engine does not know what an image holds, so only the CLIs can be compared here.
var _ = DescribeTable("both CLIs agree, on the real engine, on",
	func(ctx SpecContext, script string) { agree(ctx, realWays(), parseScript(script)) },
	Entry("a container that cannot start", `
		127: run -d --name @command IMAGE nothing
		126: run -d --name @folder IMAGE /tmp
		125: run -d --name @user --user nobody-at-all SLEEPER
		0: run -d --name @init --init IMAGE nothing
		0: wait @init
		1: start @command`),
	Entry("output and exit statuses", `
		3: run --rm IMAGE sh -c 'echo out; echo err >&2; exit 3'
		0: run -d --name @a -e A=1 SLEEPER
		7: exec -e B=2 -e FROM_CLIENT -w /tmp -u nobody @a sh -c 'echo $A $B $FROM_CLIENT $PWD; id -u >&2; exit 7'
		0: exec -t @a echo terminal
		exec @a nothing
		exec -w /nothing @a true
		exec -u nobody-at-all @a true`),
)

const randomScenarios = 4

// Ginkgo prints its seed, and -ginkgo.seed plays the same scenarios again.
var _ = Describe("four ways agree on random scenario", func() {
	for n := range uint64(randomScenarios) {
		It(fmt.Sprint(n), func(ctx SpecContext) {
			agree(ctx, fourWays(), randomSteps(rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), n))))
		})
	}
})

func randomSteps(r *rand.Rand) []step {
	templates := []string{
		"run -d --name X -l k=V SLEEPER", "create --name X -l k=V SLEEPER", "start X", "start X Y", "stop X", "restart X",
		"kill X", "pause X", "pause X", "unpause X", "rm X", "rm -f X", "rename X Y", "exec X true",
		"ps --format '{{.Names}} {{.Status}}'", "ps -a -f label=k=V --format '{{.Names}} {{.State}}'",
		"ps -f status=exited -f status=paused --format {{.Names}}",
		"inspect -f '{{.Name}} {{.State.Status}} {{.State.ExitCode}} {{.State.FinishedAt}}' X Y",
	}
	steps := parseScript("0: run -d --name @a -l k=0 SLEEPER\n0: create --name @b -l k=1 SLEEPER")
	for range 20 {
		names := r.Perm(3)
		fill := strings.NewReplacer(
			" X", fmt.Sprintf(" @%c", 'a'+names[0]), " Y", fmt.Sprintf(" @%c", 'a'+names[1]), "=V", fmt.Sprint("=", r.IntN(2)))
		steps = append(steps, step{command: fill.Replace(templates[r.IntN(len(templates))])})
	}
	return steps
}
