//go:build e2e

package fidelity_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// A recorder notes the creates, execs and pulls that reach a fake engine.
type recorder struct {
	engine http.Handler
	// absent makes the image missing until it has been pulled.
	absent bool

	mu    sync.Mutex
	calls []map[string]any
}

func (rec *recorder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if rec.note(r) {
		http.Error(w, "No such image", http.StatusNotFound)
		return
	}
	rec.engine.ServeHTTP(w, r)
}

func (rec *recorder) note(r *http.Request) (missing bool) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	for _, kind := range []string{"/containers/create", "/images/create", "/exec"} {
		if !strings.HasSuffix(r.URL.Path, kind) {
			continue
		}
		data, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(data))
		var body any
		_ = json.Unmarshal(data, &body)
		rec.calls = append(rec.calls, map[string]any{"call": kind, "query": r.URL.Query(), "body": meaning("", body)})
		rec.absent = rec.absent && kind != "/images/create"
		return rec.absent
	}
	return false
}

// meaning drops what the daemon takes as unset, and sorts the lists that the
// real CLI sends in random order.
func meaning(key string, value any) any {
	switch v := value.(type) {
	case map[string]any:
		if key == "Labels" || key == "Tmpfs" || key == "Volumes" {
			break
		}
		for name, field := range v {
			// An explicit false or zero does matter for these two.
			if v[name] = meaning(name, field); isUnset(name, v[name]) && name != "Init" && name != "StopTimeout" {
				delete(v, name)
			}
		}
	case []any:
		for i := range v {
			v[i] = meaning("", v[i])
		}
		if key == "Env" || key == "Binds" {
			slices.SortFunc(v, func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
		}
	}
	return value
}

func isUnset(key string, value any) bool {
	text, _ := json.Marshal(value)
	return slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, string(text)) ||
		slices.Contains([]string{"MemorySwappiness -1", "ConsoleSize [0,0]"}, key+" "+string(text))
}

// requests runs the commands through one CLI, on an engine of its own.
func requests(ctx context.Context, p program, absent bool, commands ...string) (result, []map[string]any) {
	rec := &recorder{engine: newEngine(), absent: absent}
	w := &way{host: serve(rec), token: "token"}
	var last result
	for _, command := range commands {
		last = p(ctx, w.host, nil, words(command, w.token)...)
	}
	if last.Stdout = w.normalize(last.Stdout); !sameWording {
		last.Stderr = ""
	}
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return last, rec.calls
}

func sameRequests(ctx context.Context, status int, absent bool, commands ...string) {
	GinkgoHelper()
	want, wantCalls := requests(ctx, realCLI, absent, commands...)
	got, gotCalls := requests(ctx, fakeCLI, absent, commands...)
	Expect(want.Status).To(Equal(status), want.Stderr)
	Expect(got).To(Equal(want))
	Expect(gotCalls).To(BeComparableTo(wantCalls))
	if status == 0 {
		Expect(wantCalls).NotTo(BeEmpty())
	}
}

var _ = Describe("both CLIs", Label("cli"), func() {
	for flags := range strings.Lines(`
		-d
		-di
		-dt
		-i --rm
		--init
		--init=false
		--name box --hostname host --platform linux/amd64
		-l a=1 --label a=2 --label bare --label c=x,y=z --label-file FOLDER/labels
		-w /work -u 1000:1000 --group-add 7
		-e A=1 -e A=2 --env B=x=y -e FROM_CLIENT -e UNSET -e EMPTY=
		--env-file FOLDER/env -e Z=1
		-v FOLDER:/w -v FOLDER:/w -v FOLDER:/r:ro,z --volume ./here:/h -v named:/n -v /anonymous
		--mount type=bind,source=FOLDER,target=/m,readonly --mount type=bind,src=.,dst=/n,ro=false,bind-propagation=rslave
		--mount type=tmpfs,destination=/t,tmpfs-size=1m,tmpfs-mode=1777 --mount src=named,"dst=/a,b"
		--tmpfs /tmp:rw,nosuid,size=512m --tmpfs /run
		--cap-drop all --cap-add chown --cap-add CAP_SETUID --cap-add CHOWN --cap-add DAC_OVERRIDE
		--security-opt no-new-privileges --security-opt label=disable --security-opt seccomp=unconfined
		--pids-limit 256 --cpus 1.5 --memory 5120m --shm-size 1g
		--pids-limit -1 --cpus=0 -m0
		-m 1g --memory-swap -1 --memory-reservation 512M -c 512 --cpuset-cpus 0 --oom-score-adj 5
		--network host
		--net=none
		--network bridge --dns 192.0.2.1
		--health-cmd true --health-interval 1s --health-timeout 2s --health-start-period 3s --health-retries 4
		--no-healthcheck
		--add-host a:127.0.0.2 --add-host b=127.0.0.3 --add-host c:host-gateway --add-host d=[::1]
		--gpus all
		--gpus 2
		--gpus device=1
		--gpus '"device=0,1",driver=nvidia,capabilities=compute'
		--restart unless-stopped
		--restart on-failure:3
		--entrypoint /bin/sh
		--entrypoint=
		--ulimit nproc=10 --ulimit nofile=1:2 --ulimit nofile=1024:2048
		--stop-timeout 0 --stop-signal SIGINT
		--privileged --read-only
		--ipc none --pid host --userns host --cgroupns private --runtime runc --sysctl net.core.somaxconn=9
		--log-driver json-file --log-opt max-size=1m
		--pull always
		--pull=never -q`) {
		if flags = strings.TrimSpace(flags); flags != "" {
			It("send the same request for run "+flags, func(ctx SpecContext) {
				sameRequests(ctx, 0, false, "run "+flags+" IMAGE sleep -x --name 1")
			})
		}
	}

	for flags := range strings.Lines(`
		--memory lots
		--cpus many
		--cpus 0.0000000001
		--pids-limit x
		--ulimit nothing=1
		--add-host bare
		--add-host a:nowhere
		--gpus some
		--label =x
		--label 'a b=c'
		-e =x
		--env-file FOLDER/none
		--env-file FOLDER/bad-env
		-v /a:/b:/c:/d
		-v /a::ro
		--mount type=bind,src=/a
		--mount dst
		--mount type=volume,dst=/a,tmpfs-size=1m
		--storage-opt size
		--security-opt odd
		--restart always --rm
		--restart on-failure:often
		--pull sometimes
		--cidfile FOLDER/env`) {
		if flags = strings.TrimSpace(flags); flags != "" {
			It("refuse run "+flags, func(ctx SpecContext) { sameRequests(ctx, 125, false, "run -d "+flags+" IMAGE true") })
		}
	}

	DescribeTable("treat alike",
		func(ctx SpecContext, status int, commands ...string) { sameRequests(ctx, status, false, commands...) },
		Entry("create", 0, "create -i IMAGE sh"),
		Entry("a network's alias", 0, "create --network mine --network-alias db IMAGE sh"),
		Entry("a storage option, which the engine refuses", 1, "create --storage-opt size=1m IMAGE sh"),
		Entry("exec", 0, "run -d --name @a SLEEPER", "exec -i -u 1 -w /w -e A=1 -e FROM_CLIENT --env-file FOLDER/env --privileged @a ls -l"),
		Entry("a detached exec", 0, "run -d --name @a SLEEPER", "exec -di @a ls"),
		Entry("pull", 0, "pull IMAGE"),
		Entry("a pull without a tag", 1, "pull someone/something"),
		Entry("too few operands", 1, "exec box"),
		Entry("an operand where none is taken", 1, "ps box"),
		Entry("the wrong number of operands", 1, "rename a"),
		Entry("a flag without its value", 125, "run --name"),
	)

	It("pull a missing image and create again", func(ctx SpecContext) { sameRequests(ctx, 0, true, "run -d SLEEPER") })

	It("write the id to --cidfile", func(ctx SpecContext) {
		for _, p := range []program{realCLI, fakeCLI} {
			file := GinkgoT().TempDir() + "/id"
			r := p(ctx, serve(newEngine()), nil, "create", "--cidfile", file, image, "sh")
			Expect(os.ReadFile(file)).To(And(HaveLen(64), BeEquivalentTo(strings.TrimSpace(r.Stdout))))
		}
	})
})
