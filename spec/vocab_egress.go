package spec

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const (
	egressEdition = "0.19.1"
	egressCA      = "/etc/ssl/certs/hermes-egress-ca.crt"
	// providerKey is a variable whose real value the proxy keeps out of the sandbox.
	providerKey = "OPENROUTER_API_KEY"
)

// ofEgress marks a promise about Hermes' egress proxy.
func (c Contract) ofEgress() Contract {
	return c.From(egressEdition).Needing(Needs{Feature: protocol.FeatureEgress})
}

// proxy stands in for the egress proxy, as far as an agent looks at it: state
// files, a live process, and a loopback port. It passes nothing on.
type proxy struct {
	w            *World
	socket, port int
	// token is what the sandbox gets in place of the real providerKey.
	token string
}

// proxy returns one that works, and is enabled and enforced.
func (w *World) proxy() *proxy {
	p := w.deafProxy()
	must(syscall.Listen(p.socket, syscall.SOMAXCONN))
	return p
}

// deafProxy holds its port, so that no one else can have it, but does not listen.
func (w *World) deafProxy() *proxy {
	step("an egress proxy is set up")
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	must(err)
	syscall.CloseOnExec(socket)
	DeferCleanup(syscall.Close, socket)
	must(syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	address, err := syscall.Getsockname(socket)
	must(err)
	p := &proxy{w: w, socket: socket, port: address.(*syscall.SockaddrInet4).Port}

	w.place("proxy/ca.crt")
	w.write("proxy/proxy.yaml", fmt.Sprintf("proxy:\n  tunnel_listen: 127.0.0.1:%d\n", p.port))
	w.write("proxy/iron-proxy.pid", strconv.Itoa(idleProcess("iron-proxy")))
	p.rotate()
	w.configureProxy(true, true)
	return p
}

// idleProcess starts one by this name, which ends with the check or with this process.
func idleProcess(name string) (pid int) {
	process := exec.Command("bash", "-c", "read")
	process.Args[0], process.Env = name, []string{}
	input, err := process.StdinPipe()
	must(err)
	must(process.Start())
	DeferCleanup(func() {
		input.Close()
		_ = process.Wait() // A read that meets the end fails.
	})
	return process.Process.Pid
}

func (w *World) configureProxy(enabled, enforced bool) {
	section := map[string]any{"enabled": enabled}
	if !enforced {
		section["enforce_on_docker"] = false
	}
	w.writeConfig(map[string]any{"proxy": section})
}

// rotate mints a new token.
func (p *proxy) rotate() {
	p.token = "stand-in-" + randomWord()
	p.w.write("proxy/mappings.json", textOf(map[string]any{"version": 1, "tokens": []any{
		map[string]any{"proxy_token": p.token, "env_name": providerKey, "upstream_hosts": []string{"provider.example.test"}},
	}}))
}

func (p *proxy) path(name string) string { return filepath.Join(p.w.home, "proxy", name) }

func (p *proxy) lose(name string) { must(os.RemoveAll(p.path(name))) }

// variable returns what the container was made with.
func (c *Sandbox) variable(name string) string {
	value := unset
	for _, entry := range c.Env {
		if rest, found := strings.CutPrefix(entry, name+"="); found {
			value = rest
		}
	}
	return value
}
