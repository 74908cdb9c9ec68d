//go:build e2e

package fidelity_test

import (
	"context"

	"github.com/moby/moby/client"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// removeNamed removes the way's volumes and networks, once its containers have gone.
func (w *way) removeNamed(ctx context.Context) {
	own := client.Filters{}.Add("name", w.token)
	volumes, err := w.witness.VolumeList(ctx, client.VolumeListOptions{Filters: own})
	Expect(err).NotTo(HaveOccurred())
	for _, v := range volumes.Items {
		Expect(w.witness.VolumeRemove(ctx, v.Name, client.VolumeRemoveOptions{})).Error().NotTo(HaveOccurred())
	}
	networks, err := w.witness.NetworkList(ctx, client.NetworkListOptions{Filters: own})
	Expect(err).NotTo(HaveOccurred())
	for _, n := range networks.Items {
		Expect(w.witness.NetworkRemove(ctx, n.ID, client.NetworkRemoveOptions{})).Error().NotTo(HaveOccurred())
	}
}

// NOW is the present time. A daemon keeps its last 256 events, so that scenario is short.
var _ = DescribeTable("four ways agree on the idiom of",
	func(ctx SpecContext, script string) { agree(ctx, fourWays(), parseScript(script)) },
	Entry("events", `
		0: run -d --name @a -l k=v -v @v:/v SLEEPER
		0: exec @a true
		0: rename @a @b
		0: stop @b
		0: rm @b
		0: events --since 1m --until NOW -f container=@ -f type=container -f event=create -f event=rename
		0: events --since 1m --until NOW -f container=@b -f event=kill -f event=stop -f event=destroy --format '{{.Action}} {{json .Actor}}'
		0: events --since 1m --until NOW -f container=@ -f label=k=v -f event=die --format '{{.ID}} {{.Actor.Attributes.exitCode}}'
		0: events --since 1m --until NOW -f container=@ -f image=IMAGE -f event=exec_start --format '{{.Status}} {{.From}}'
		0: system events --since 1m --until NOW -f volume=@v -f event=mount -f event=unmount --format '{{.Type}} {{.Action}} {{.Actor.ID}}'
		0: events --since 1m --until NOW -f container=@ -f label=k=other
		~64: events --format {{`),
	Entry("logs", `
		0: create --name @a --init IMAGE sh -c 'echo one; echo "two  words" && exec sleep infinity'
		0: logs @a
		0: start @a
		*0: logs --tail 1 @a
		0: stop @a
		0: logs -f @a
		0: container logs -t -n 1 @a
		0: logs --since NOW @a
		0: run -d --name @quiet SLEEPER
		0: logs @quiet
		1: logs @none`),
	Entry("archives", `
		0: create --name @a -v @v:/v -v @v:/ro:ro SLEEPER
		0: cp FOLDER/labels @a:/tmp
		0: cp FOLDER/env @a:/v/renamed
		0: cp @a:/tmp/labels FOLDER/@file
		0: create --name @b --read-only --label-file FOLDER/@file -v @v:/other SLEEPER
		0: cp @b:/other FOLDER/@folder
		0: create --name @c --env-file FOLDER/@folder/renamed SLEEPER
		0: inspect -f '{{.Config.Labels.filed}} {{len .Config.Env}}' @b @c
		0: cp FOLDER/@folder @c:/tmp/deep
		0: container cp @c:/tmp/deep/. FOLDER/@content
		0: cp FOLDER/@content/renamed @c:/tmp/
		1: cp @a:/tmp/none FOLDER/@none
		1: cp @c:/tmp/labels FOLDER/@none
		1: cp @a:/tmp/labels FOLDER/none/file
		1: cp FOLDER/env @a:/none/file
		~1: cp FOLDER/@folder @a:/tmp/labels
		1: cp FOLDER/env @a:/ro
		1: cp FOLDER/env @b:/tmp
		1: cp FOLDER/env @none:/tmp
		1: cp FOLDER/none @a:/tmp
		1: cp @a:/tmp @b:/tmp
		1: cp FOLDER/env FOLDER/@none`),
	Entry("health", `
		0: run -d --name @slow --health-cmd true --health-interval 1h SLEEPER
		0: run -d --name @well --health-cmd true --health-interval 300ms SLEEPER
		0: run -d --name @ill --health-cmd false --health-interval 300ms --health-retries 1 SLEEPER
		0: create --name @none --no-healthcheck SLEEPER
		*0: ps -f health=healthy --format '{{.Names}} {{.Status}}'
		*0: ps -f health=unhealthy --format '{{.Names}} {{.Status}}'
		0: ps -a -f health=starting -f health=none --format '{{.Names}} {{.Status}}'
		0: inspect -f '{{.State.Health.Status}} {{(index .State.Health.Log 0).ExitCode}} {{.Config.Healthcheck.Test}}' @well @ill
		0: inspect -f '{{json .State.Health}}' @slow @none
		0: kill @well @ill
		0: inspect -f {{.State.Health.Status}} @well
		1: create --health-cmd true --health-interval 1us SLEEPER
		125: run --health-cmd true --no-healthcheck SLEEPER`),
	Entry("volumes", `
		0: volume create --label k=v @v
		0: volume create --label k=other @v
		0: volume create -o type=tmpfs -o device=tmpfs --name @t
		0: create --name @a -v @v:/v --mount src=@made,dst=/m,volume-label=k=m SLEEPER
		0: volume ls -f name=@
		0: volume list -q -f name=@ -f dangling=true
		0: volume ls -f name=@ -f label=k --format '{{.Name}} {{.Label "k"}} {{.Scope}}'
		1: volume inspect -f '{{.Name}} {{.Driver}} {{.Labels}} {{.Options}}' @v @none @t
		0: inspect -f {{.Name}} @t
		0: ps -a -f volume=@made --format {{.Names}}
		1: volume rm -f @v
		0: rm -v @a
		1: volume rm @v @none
		0: volume remove -f @none
		0: volume ls -q -f name=@
		1: volume create @a/b
		1: volume create -o odd=1 @odd
		1: volume ls -f colour=red`),
	Entry("networks", `
		0: network create --internal --label k=v @n
		1: network create @n
		1: network create host
		0: network ls -f name=@
		0: network ls -f name=@ -f label=k=v -f type=custom --format '{{.Name}} {{.Internal}} {{.Labels}}'
		0: run -d --name @a --network @n --network-alias db SLEEPER
		1: network inspect -f '{{.Name}} {{.Driver}} {{len .IPAM.Config}} {{range .Containers}}{{.Name}}{{end}}' @n @none
		0: ps -f network=@n --format '{{.Names}} {{.Networks}}'
		1: network rm @n
		1: network connect @n @a
		1: network connect none @a
		1: network connect @none @a
		1: network connect @n @none
		0: network disconnect @n @a
		1: network disconnect @n @a
		0: network connect --alias other @n @a
		0: inspect -f '{{range $name, $n := .NetworkSettings.Networks}}{{$name}} {{index $n.Aliases 0}}{{end}}' @a
		0: stop @a
		1: network rm @n @none
		0: network rm -f @none
		125: run -d --name @b --network @none SLEEPER`),
	Entry("an image with no command", `
		1: create IMAGE
		125: run -d --init IMAGE
		0: create --name @a --entrypoint true IMAGE`),
)
