package engine

import (
	"encoding/json"
	"io"
	"net/http"
	"time"

	docker "github.com/moby/moby/api/types/container"
)

// linger bounds how long a finished stream waits for its client to hang up.
const linger = 2 * time.Second

type execution struct {
	docker.ExecCreateRequest
	Cmd       words
	container *container
	exitCode  *int // nil until it has run
}

func (e *Engine) wait(r request, c *container) reply {
	until := c.nextExit
	switch condition := r.param("condition"); {
	case condition == "removed":
		until = c.removal
	case condition != "next-exit" && !c.alive():
		until = newEvent()
		until.fire(c.exitCode)
	}
	return func(w http.ResponseWriter) {
		// Clients take the headers as a sign that they can now start the container.
		w.Header().Set("Content-Type", "application/json")
		_ = http.NewResponseController(w).Flush()
		var result object
		select {
		case <-until.done:
			result = object{"StatusCode": until.exitCode, "Error": nil}
		case <-e.closed:
			result = object{"StatusCode": -1, "Error": object{"Message": "the engine was closed"}}
		case <-r.Context().Done():
			return
		}
		_ = json.NewEncoder(w).Encode(result)
	}
}

func (e *Engine) attach(r request, c *container) reply {
	if c.status == paused {
		return refuse(http.StatusConflict, "container %s is paused, unpause the container before attach", r.PathValue("id"))
	}
	e.tell(c, "attach")
	if !r.flag("stream") {
		return e.stream(r, nil)
	}
	until := c.nextExit
	c.attached = true
	if c.status == running {
		e.exit(c, 0)
		e.autoRemove(c)
	}
	return e.stream(r, until)
}

func (c *container) checkExec(ref string) reply {
	if c.status == paused {
		return refuse(http.StatusConflict, "Container %s is paused, unpause the container before exec", ref)
	}
	if c.status != running {
		return refuse(http.StatusConflict, "Container %s is not running", c.id)
	}
	return nil
}

func (e *Engine) createExec(r request, c *container) reply {
	x := &execution{container: c}
	if err := json.Unmarshal(r.body, x); err != nil {
		return refuse(http.StatusBadRequest, "invalid JSON: %v", err)
	}
	if len(x.Cmd) == 0 {
		return refuse(http.StatusBadRequest, "No exec command specified")
	}
	if refusal := c.checkExec(r.PathValue("id")); refusal != nil {
		return refusal
	}
	id := newID()
	e.execs[id] = x
	e.tell(c, execAction("exec_create", x.Cmd), "execID", id)
	return answer(http.StatusCreated, object{"Id": id})
}

func (e *Engine) onExec(h func(request, *execution) reply) handler {
	return func(r request) reply {
		if x := e.execs[r.PathValue("id")]; x != nil {
			return h(r, x)
		}
		return refuse(http.StatusNotFound, "No such exec instance: %s", r.PathValue("id"))
	}
}

func (e *Engine) startExec(r request, x *execution) reply {
	var start struct{ Detach bool }
	if err := json.Unmarshal(r.body, &start); err != nil {
		return refuse(http.StatusBadRequest, "invalid JSON: %v", err)
	}
	if refusal := x.container.checkExec(x.container.id); refusal != nil {
		return refusal
	}
	if x.exitCode != nil {
		return refuse(http.StatusConflict, "Error: Exec command %s has already run", r.PathValue("id"))
	}
	x.exitCode, x.container.executed = new(0), true
	e.tellExec(x.container, r.PathValue("id"), x.Cmd, 0)
	if start.Detach {
		return empty(http.StatusOK)
	}
	return e.stream(r, nil)
}

func inspectExec(r request, x *execution) reply {
	return answer(http.StatusOK, object{
		"ID": r.PathValue("id"), "ContainerID": x.container.id, "Running": false, "ExitCode": x.exitCode, "Pid": 0,
		"OpenStdin": x.AttachStdin, "OpenStdout": x.AttachStdout, "OpenStderr": x.AttachStderr,
		"ProcessConfig": object{
			"entrypoint": x.Cmd[0], "arguments": x.Cmd[1:], "tty": x.Tty, "user": x.User, "privileged": x.Privileged,
		},
	})
}

// stream takes over the connection, as the daemon does, and ends its empty
// output when the event happens, or at once if there is none.
func (e *Engine) stream(r request, until *event) reply {
	head := "HTTP/1.1 200 OK\r\n"
	if r.Header.Get("Upgrade") != "" {
		head = "HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n"
	}
	return func(w http.ResponseWriter) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			refuse(http.StatusInternalServerError, "taking over the connection: %v", err)(w)
			return
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, head+"Content-Type: application/vnd.docker.raw-stream\r\n\r\n")
		drained := make(chan struct{})
		go func() {
			defer close(drained)
			_, _ = io.Copy(io.Discard, conn)
		}()
		if until != nil {
			select {
			case <-until.done:
			case <-e.closed:
			}
		}
		// Closing with stdin unread would reset the connection, where the client expects an end of file.
		if half, ok := conn.(interface{ CloseWrite() error }); ok && half.CloseWrite() == nil {
			select {
			case <-drained:
			case <-e.closed:
			case <-time.After(linger):
			}
		}
	}
}
