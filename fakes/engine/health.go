package engine

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	docker "github.com/moby/moby/api/types/container"
)

const (
	defaultInterval = 30 * time.Second
	defaultRetries  = 3
	keptProbes      = 5
)

// probe returns the command of a container's health check, or nothing if it has none.
func (c *container) probe() []string {
	switch check := c.spec.Healthcheck; {
	case check == nil || len(check.Test) < 2:
		return nil
	case check.Test[0] == "CMD":
		return check.Test[1:]
	case check.Test[0] == "CMD-SHELL":
		return append([]string{"/bin/sh", "-c"}, check.Test[1:]...)
	}
	return nil
}

// probeStatus is the exit status of true or false, however that is spelled.
func probeStatus(command []string) (status int, known bool) {
	text := strings.Join(command, " ")
	if script, ok := shellScript(command); ok {
		text = strings.TrimSpace(script)
	}
	if folder, program := path.Split(text); folder == "/bin/" || folder == "/usr/bin/" {
		text = program
	}
	status, known = map[string]int{"true": 0, "exit 0": 0, "false": 1, "exit 1": 1}[text]
	return status, known
}

func checkHealth(check *docker.HealthConfig) error {
	if check == nil {
		return nil
	}
	for name, d := range map[string]time.Duration{"Interval": check.Interval, "Timeout": check.Timeout, "StartPeriod": check.StartPeriod} {
		if d != 0 && d < time.Millisecond {
			return fmt.Errorf("%s in Healthcheck cannot be less than 1ms", name)
		}
	}
	if check.Retries < 0 {
		return daemonError("Retries in Healthcheck cannot be negative")
	}
	return nil
}

// startHealth begins a run's health afresh.
func (e *Engine) startHealth(c *container) {
	if c.probe() != nil {
		c.health = cmp.Or(c.health, &docker.Health{Log: []*docker.HealthcheckResult{}})
		c.health.Status, c.health.FailingStreak = docker.Starting, 0
		e.monitor(c)
	}
}

// monitor probes after each interval, in real time, since a client may
// subscribe to the event only after the start.
func (e *Engine) monitor(c *container) {
	if c.health == nil {
		return
	}
	check := c.spec.Healthcheck
	interval := cmp.Or(check.Interval, defaultInterval)
	if c.health.Status == docker.Starting && time.Since(c.startedAt) < check.StartPeriod {
		interval = cmp.Or(check.StartInterval, interval)
	}
	var timer *time.Timer
	timer = time.AfterFunc(interval, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		select {
		case <-e.closed:
		default:
			if c.nextProbe == timer {
				e.runProbe(c)
				e.monitor(c)
			}
		}
	})
	c.nextProbe = timer
}

// stopHealth follows an exit or a pause, which a daemon counts as ill health.
func (c *container) stopHealth() {
	if c.nextProbe != nil {
		c.nextProbe.Stop()
		c.nextProbe, c.health.Status = nil, docker.Unhealthy
	}
}

func (e *Engine) runProbe(c *container) {
	status, _ := probeStatus(c.probe())
	id := newID()
	e.tell(c, execAction("exec_create", c.probe()), "execID", id)
	e.tellExec(c, id, c.probe(), status)

	h, check, now := c.health, c.spec.Healthcheck, time.Now().UTC()
	h.Log = append(h.Log[max(0, len(h.Log)+1-keptProbes):], &docker.HealthcheckResult{Start: now, End: now, ExitCode: status})
	before := h.Status
	switch {
	case status == 0:
		h.Status, h.FailingStreak = docker.Healthy, 0
	case before != docker.Starting || now.Sub(c.startedAt) >= check.StartPeriod:
		if h.FailingStreak++; h.FailingStreak >= cmp.Or(check.Retries, defaultRetries) {
			h.Status = docker.Unhealthy
		}
	}
	if h.Status != before {
		e.tell(c, "health_status: "+string(h.Status))
	}
}

func execAction(verb string, command []string) string {
	return verb + ": " + command[0] + " " + strings.Join(command[1:], " ")
}

func (e *Engine) tellExec(c *container, id string, command []string, status int) {
	e.tell(c, execAction("exec_start", command), "execID", id)
	e.tell(c, "exec_die", "execID", id, "exitCode", strconv.Itoa(status))
}

func (c *container) healthStatus() string {
	if c.health == nil {
		return string(docker.NoHealthcheck)
	}
	return string(c.health.Status)
}

// healthProse ends the status of a running container in a listing.
func (c *container) healthProse() string {
	switch {
	case c.health == nil:
		return ""
	case c.health.Status == docker.Starting:
		return " (health: starting)"
	}
	return " (" + c.healthStatus() + ")"
}
