package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/hermes-conformance/hermes-conformance/impl/adapter"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// A quirk sees a request before the reference does. It returns the line to pass
// on, or nil if it has dealt with the request.
type quirk func(r protocol.Request, line []byte) []byte

func say(r protocol.Request, field string) []byte {
	fmt.Printf("{\"id\":%d,%s}\n", r.ID, field)
	return nil
}

func declaring(fields string) quirk {
	return on(protocol.OpHandshake, func(r protocol.Request, _ []byte) []byte { return say(r, `"result":{`+fields+`}`) })
}

const greeting = `"protocol":1,"name":"odd","version":"1"`

func on(op protocol.Op, q quirk) quirk {
	return func(r protocol.Request, line []byte) []byte {
		if r.Op == op {
			return q(r, line)
		}
		return line
	}
}

func afterHandshake(field string) quirk {
	return func(r protocol.Request, line []byte) []byte {
		if r.Op == protocol.OpHandshake {
			return line
		}
		return say(r, field)
	}
}

func insteadOfClose(act func()) quirk {
	return on(protocol.OpClose, func(protocol.Request, []byte) []byte { act(); return nil })
}

func before(op protocol.Op, act func()) quirk {
	return on(op, func(_ protocol.Request, line []byte) []byte { act(); return line })
}

func flood(w io.Writer, text string) func() {
	return func() {
		for chunk := bytes.Repeat([]byte(text), 1<<14); ; {
			if _, err := w.Write(chunk); err != nil {
				os.Exit(1)
			}
		}
	}
}

// leaveChildren starts children that ignore the adapter's end, and lists their ids.
func leaveChildren(list string, sessions ...bool) {
	file, _ := os.OpenFile(list, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	fmt.Fprintln(file, os.Getpid())
	for _, ownSession := range sessions {
		child := exec.Command("sleep", "600")
		child.Stdout, child.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: ownSession}
		if child.Start() == nil {
			fmt.Fprintln(file, child.Process.Pid)
		}
	}
}

func askAsAnSDK(route string) {
	id, _ := exec.Command("docker", "ps", "-q").Output()
	client := http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", strings.TrimPrefix(os.Getenv("DOCKER_HOST"), "unix://"))
	}}}
	if response, err := client.Get("http://docker/v1.41/containers/" + strings.TrimSpace(string(id)) + route); err == nil {
		response.Body.Close()
	}
}

func quirks(argument string) map[string]quirk {
	return map[string]quirk{
		"declares":    declaring(argument),
		"says-ok":     afterHandshake(`"result":{}`),
		"lacks-all":   afterHandshake(`"unsupported":"nothing here"`),
		"lacks-close": on(protocol.OpClose, func(r protocol.Request, _ []byte) []byte { return say(r, `"unsupported":"no close"`) }),
		"gives-up": on(protocol.OpExec, func(r protocol.Request, _ []byte) []byte {
			return say(r, `"error":"a package is missing","fatal":true`)
		}),
		"wrong-form":    on(protocol.OpExec, func(r protocol.Request, _ []byte) []byte { return say(r, `"result":{"output":"!"}`) }),
		"hangs":         insteadOfClose(func() { leaveChildren(argument, false); time.Sleep(time.Hour) }),
		"crashes":       insteadOfClose(func() { fmt.Fprintln(os.Stderr, "last words"); os.Exit(3) }),
		"chatters":      before(protocol.OpClose, func() { fmt.Println("closing now") }),
		"floods":        insteadOfClose(flood(os.Stdout, "x")),
		"floods-lines":  insteadOfClose(flood(os.Stdout, "{}\n")),
		"floods-stderr": insteadOfClose(flood(os.Stderr, "noise\n")),
		"answers-twice": on(protocol.OpClose, func(r protocol.Request, _ []byte) []byte {
			say(r, `"result":{}`)
			return say(r, `"result":{}`)
		}),
		"leaves-children": insteadOfClose(func() { leaveChildren(argument, false, true); os.Exit(0) }),
		"forces": on(protocol.OpClose, func(_ protocol.Request, line []byte) []byte {
			return bytes.Replace(line, []byte(`"way"`), []byte(`"force":true,"way"`), 1)
		}),
		"leaks": on(protocol.OpClose, func(r protocol.Request, _ []byte) []byte {
			fmt.Fprintln(os.Stderr, "the key is", os.Getenv(argument))
			return say(r, fmt.Sprintf(`"error":%q`, "<b>rejected</b> "+os.Getenv(argument)))
		}),
		"refuses-opens": on(protocol.OpOpen, func(r protocol.Request, line []byte) []byte {
			if bytes.Contains(line, []byte(`"task":"hc-`)) { // The run's first open.
				return line
			}
			return say(r, `"error":"no room"`)
		}),
		// The argument, if any, is a route to ask about the container that stays.
		"never-closes": on(protocol.OpClose, func(r protocol.Request, _ []byte) []byte {
			if argument != "" {
				askAsAnSDK(argument)
			}
			return say(r, `"result":{}`)
		}),
		// Its exit removes the container, and its close makes a call that the fakes lack.
		"lists-at-close": func(r protocol.Request, line []byte) []byte {
			os.Setenv("TERMINAL_DOCKER_PERSIST_ACROSS_PROCESSES", "false")
			return before(protocol.OpClose, func() { _ = exec.Command("docker", "plugin", "ls").Run() })(r, line)
		},
		"uses-network": before(protocol.OpOpen, func() { _ = exec.Command("docker", "network", "prune").Run() }),
		// The argument is a docker command that is wired to another engine.
		"elsewhere":     before(protocol.OpHandshake, func() { os.Setenv("HERMES_DOCKER_BINARY", argument) }),
		"lists-plugins": before(protocol.OpOpen, func() { _ = exec.Command("docker", "plugin", "ls").Run() }),
		"plain":         func(_ protocol.Request, line []byte) []byte { return line },
		"lists":         listing(argument),
		"invents":       inventing(argument),
		"lists-nothing": on(protocol.OpSettings, func(r protocol.Request, _ []byte) []byte { return say(r, `"error":"no list"`) }),
		"has-motto": on(protocol.OpSettings, func(r protocol.Request, _ []byte) []byte {
			return say(r, `"result":{"settings":[`+mottoSetting+`]}`)
		}),
		"records": func(_ protocol.Request, line []byte) []byte { return line },
	}
}

// playAdapter is the reference's adapter with one quirk.
func playAdapter(kind string, args []string) {
	argument := strings.Join(args, " ")
	q := quirks(argument)[kind]
	var answers io.Writer = os.Stdout
	transcript := io.Discard
	if kind == "records" {
		transcript, _ = os.OpenFile(fmt.Sprintf("%s/%d", argument, os.Getpid()), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		answers = io.MultiWriter(transcript, os.Stdout)
	}
	requests, pass := io.Pipe()
	go func() {
		defer pass.Close()
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			var r protocol.Request
			_ = json.Unmarshal(lines.Bytes(), &r)
			if line := q(r, lines.Bytes()); line != nil {
				fmt.Fprintf(io.MultiWriter(transcript, pass), "%s\n", line)
			}
		}
	}()
	if err := adapter.RunEdition(context.Background(), "test", os.Getenv("EDITION"), requests, answers, os.Stderr); err != nil {
		os.Exit(1)
	}
}
