package tap

import (
	"encoding/json"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hermes-conformance/hermes-conformance/spec"
)

type trap struct {
	spec.Fault
	arrivals atomic.Int64
	released chan struct{}
	once     sync.Once
}

func (t *trap) Arrivals() int { return int(t.arrivals.Load()) }

func (t *trap) Release() { t.once.Do(func() { close(t.released) }) }

func (t *trap) catches(call spec.Call) bool {
	select {
	case <-t.released:
		return false
	default:
		return t.Verb == call.Verb && (t.Container == "" || t.Container == call.Container) && (!t.Sandboxes || !call.Probe)
	}
}

// noteForFaults keeps what a fault depends on.
func (c *owned) noteForFaults(hostConfig map[string]any) {
	set := func(field string) bool {
		number, _ := hostConfig[field].(json.Number)
		n, _ := number.Int64()
		return n > 0
	}
	c.limits = map[string]bool{"cpu": set("NanoCpus") || set("CpuQuota"), "memory": set("Memory"), "pids": set("PidsLimit")}
	c.autoRemove = hostConfig["AutoRemove"] == true
}

// Inject puts a fault in force.
func (t *Tap) Inject(f spec.Fault) spec.Trap {
	set := &trap{Fault: f, released: make(chan struct{})}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.traps = append(t.traps, set)
	return set
}

func (t *Tap) applyFaults(x *exchange) {
	t.mu.Lock()
	traps := t.traps
	t.mu.Unlock()
	for _, trap := range traps {
		if !trap.catches(x.entry.Call) || trap.Limit != "" && !t.own(x.entry.Container).limits[trap.Limit] {
			continue
		}
		trap.arrivals.Add(1)
		if trap.Fail != "" {
			// A daemon removes such a container when its start fails, and the CLI waits for that.
			if x.entry.Verb == spec.Start && t.own(x.entry.Container).autoRemove {
				_ = t.Engine.Remove(t.life, x.entry.Container) // If it stays, the check sees that.
			}
			x.refuse(http.StatusInternalServerError, "%s", trap.Fail)
			return
		}
		var due <-chan time.Time
		if !trap.Hold {
			due = time.After(trap.Delay)
		}
		select {
		case <-due:
		case <-trap.released:
		case <-t.life.Done():
			x.refuse(http.StatusServiceUnavailable, "held until the check ended")
			return
		}
	}
}
