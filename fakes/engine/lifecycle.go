package engine

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Signal numbers are Linux's, whatever the host.
const (
	sigkill     = 9
	sigterm     = 15
	maxSignal   = 64
	signalNames = `HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT
		CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS`
	harmlessSignals = "CHLD CONT STOP TSTP TTIN TTOU URG WINCH"
)

func parseSignal(text string, fallback int) (int, error) {
	if text == "" {
		return fallback, nil
	}
	if n, err := strconv.Atoi(text); err == nil && n > 0 && n <= maxSignal {
		return n, nil
	}
	if i := slices.Index(strings.Fields(signalNames), strings.TrimPrefix(strings.ToUpper(text), "SIG")); i >= 0 {
		return i + 1, nil
	}
	return 0, daemonError("Invalid signal: " + text)
}

// diesOf takes the container's command to be one that handles no signal, like
// sleep. As process 1 it then ignores all but KILL; under an init it does not.
func (c *container) diesOf(signal int) bool {
	if init := c.spec.HostConfig.Init; init == nil || !*init {
		return signal == sigkill
	}
	names := strings.Fields(signalNames)
	return signal > len(names) || !slices.Contains(strings.Fields(harmlessSignals), names[signal-1])
}

func (e *Engine) run(c *container) reply {
	if refusal := e.joinNetworks(c); refusal != nil {
		e.autoRemove(c)
		return refusal
	}
	c.status, c.exitCode, c.startedAt = running, 0, time.Now().UTC()
	c.starts = append(c.starts, c.startedAt)
	e.mountVolumes(c)
	e.startHealth(c)
	e.tell(c, "start")
	if c.attached {
		e.exit(c, 0)
		e.autoRemove(c)
	}
	return nil
}

// signal says whether the container died of it.
func (e *Engine) signal(c *container, signal int) bool {
	e.tell(c, "kill", "signal", strconv.Itoa(signal))
	dies := c.diesOf(signal)
	if dies {
		e.exit(c, 128+signal)
	}
	return dies
}

func (e *Engine) exit(c *container, code int) {
	c.status, c.exitCode, c.finishedAt, c.attached = exited, code, time.Now().UTC(), false
	c.stopHealth()
	e.tell(c, "die", "exitCode", strconv.Itoa(code))
	e.leaveNetworks(c)
	e.unmountVolumes(c)
	c.nextExit.fire(code)
	c.nextExit = newEvent()
}

func (e *Engine) autoRemove(c *container) {
	if c.spec.HostConfig.AutoRemove {
		e.forget(c, true)
	}
}

func (e *Engine) forget(c *container, withVolumes bool) {
	e.containers = slices.DeleteFunc(e.containers, func(other *container) bool { return other == c })
	maps.DeleteFunc(e.execs, func(_ string, x *execution) bool { return x.container == c })
	e.deleteFiles(c.id)
	if withVolumes {
		e.removeAnonymous(c)
	}
	e.tell(c, "destroy")
	c.nextExit.fire(c.exitCode)
	c.removal.fire(c.exitCode)
}

func (e *Engine) start(_ request, c *container) reply {
	switch c.status {
	case paused:
		return refuse(http.StatusConflict, "cannot start a paused container, try unpause instead")
	case running:
		return empty(http.StatusNotModified)
	}
	if refusal := e.run(c); refusal != nil {
		return refusal
	}
	return empty(http.StatusNoContent)
}

// halt ends a live container with the code that it would have after the grace
// period, without waiting that long.
func (e *Engine) halt(r request, c *container) reply {
	grace := cmp.Or(r.param("t"), "10")
	if _, err := strconv.Atoi(grace); err != nil {
		return refuse(http.StatusInternalServerError, "%v", err)
	}
	signal, err := parseSignal(cmp.Or(r.param("signal"), c.spec.StopSignal), sigterm)
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	if c.alive() {
		if !e.signal(c, signal) {
			e.signal(c, sigkill)
		}
		e.tell(c, "stop")
	}
	return nil
}

func (e *Engine) stop(r request, c *container) reply {
	if !c.alive() {
		return empty(http.StatusNotModified)
	}
	if refusal := e.halt(r, c); refusal != nil {
		return refusal
	}
	e.autoRemove(c)
	return empty(http.StatusNoContent)
}

func (e *Engine) restart(r request, c *container) reply {
	if refusal := e.halt(r, c); refusal != nil {
		return refusal
	}
	if refusal := e.run(c); refusal != nil {
		return refusal
	}
	e.tell(c, "restart")
	return empty(http.StatusNoContent)
}

func (e *Engine) kill(r request) reply {
	signal, err := parseSignal(r.param("signal"), sigkill)
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	ref := r.PathValue("id")
	c, refusal := e.find(ref)
	switch {
	case refusal != nil:
		return refuse(http.StatusNotFound, "Cannot kill container: %s: No such container: %[1]s", ref)
	case !c.alive():
		return refuse(http.StatusConflict, "Cannot kill container: %s: Container %s is not running", ref, c.id)
	case e.signal(c, signal):
		e.autoRemove(c)
	case c.status == paused:
		// The daemon resumes a paused container to deliver a signal.
		return e.unpause(r, c)
	}
	return empty(http.StatusNoContent)
}

func (e *Engine) pause(_ request, c *container) reply {
	if c.status == paused {
		return refuse(http.StatusConflict, "Container %s is already paused", c.id)
	}
	if c.status != running {
		return refuse(http.StatusConflict, "Container %s is not running", c.id)
	}
	c.status = paused
	c.stopHealth()
	e.tell(c, "pause")
	return empty(http.StatusNoContent)
}

func (e *Engine) unpause(_ request, c *container) reply {
	if c.status != paused {
		return refuse(http.StatusInternalServerError, "Container %s is not paused", c.id)
	}
	c.status = running
	e.monitor(c)
	e.tell(c, "unpause")
	return empty(http.StatusNoContent)
}

func (e *Engine) rename(r request, c *container) reply {
	name := strings.TrimPrefix(r.param("name"), "/")
	if name == c.name {
		return refuse(http.StatusBadRequest, "Renaming a container with the same name as its current name")
	}
	if refusal := e.checkName("/"+name, "Error when allocating new name: "); refusal != nil {
		return refusal
	}
	old := c.name
	c.name = name
	e.tell(c, "rename", "oldName", "/"+old)
	return empty(http.StatusNoContent)
}

func (e *Engine) remove(r request, c *container) reply {
	switch {
	case r.flag("link"):
		return unmodelled("removing a link")
	case c.alive() && r.flag("force"):
		e.signal(c, sigkill)
	case c.status == paused:
		return refuse(http.StatusConflict, "You cannot remove a paused container %s. "+
			"Unpause and then stop the container before attempting removal or force remove", c.id)
	case c.status == running:
		return refuse(http.StatusConflict, "You cannot remove a running container %s. "+
			"Stop the container before attempting removal or force remove", c.id)
	}
	e.forget(c, r.flag("v"))
	return empty(http.StatusNoContent)
}
