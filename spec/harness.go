package spec

import (
	"context"
	"os"
	"time"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// DefaultImage is the image of a sandbox that names none. A Harness lets the
// test image stand in for it.
const DefaultImage = "nikolaik/python-nodejs:python3.11-nodejs20"

// Harness is the private surroundings of one check: a folder, a view of an
// engine that holds only this check's containers, and adapter processes.
type Harness interface {
	Facts() Facts
	// Launch starts an adapter and shakes hands with it.
	Launch(context.Context, Launch) (Process, error)

	// Plant makes a container behind the implementation's back.
	Plant(context.Context, Plant) (id string, err error)
	// Act starts, kills, pauses or removes a container, and waits for the effect.
	Act(ctx context.Context, verb Verb, id string) error
	// Inspect returns the engine's own state of a container, or nil if it is gone.
	Inspect(ctx context.Context, id string) (*Container, error)
	// SetTimes chooses the times that the implementation is told, until the
	// container next exits.
	SetTimes(ctx context.Context, id string, t Times) error
	// Inject makes the implementation's matching calls go wrong.
	Inject(Fault) Trap
	// Disconnect leaves nothing listening at the engine's address.
	Disconnect()

	// Journal returns the implementation's engine calls so far, oldest first.
	Journal() []Call
	// Blame marks a call as one that broke the contract.
	Blame(Call)
	// Invocations returns the docker and podman command lines so far.
	Invocations() [][]string
	// Conceal keeps a value out of every report.
	Conceal(secret string)

	// IdentityProvider starts an issuer; setDown begins and ends an outage.
	IdentityProvider() (p protocol.Provider, setDown func(bool), err error)
}

// Facts describe a Harness.
type Facts struct {
	// Dir is an empty folder with no link in its path. Only folders below it
	// can be mounted.
	Dir string
	// Image and OtherImage both have bash and the usual tools.
	Image, OtherImage string
	// Podman is the path of the podman command.
	Podman string
	// Shell says that the engine really runs commands.
	Shell bool
	// TimeoutScale stretches the suite's waits, but no contract's bound.
	TimeoutScale float64
	// Raw and Sessions say that the adapter declares those features.
	Raw, Sessions bool
}

// Launch describes an adapter process.
type Launch struct {
	Dir string
	// Env is added to the harness's allowlist.
	Env map[string]string
	// WithoutDocker leaves podman as the only container CLI on PATH.
	WithoutDocker bool
	// FileModes makes the modes of files bind the process, also under root.
	// Where they cannot, the check is not applicable.
	FileModes bool
}

// Process is a running adapter.
type Process interface {
	// Call makes a request. The implementation's own error is a Refusal.
	Call(ctx context.Context, op protocol.Op, params, result any) error
	CloseInput()
	Signal(os.Signal)
	Exited() <-chan struct{}
	// Lingers says whether the process, or any that it started, is alive.
	Lingers() bool
	// Log returns the end of its stderr.
	Log() string
}

// Refusal is an error that the implementation reported in an orderly way.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Plant describes a container for Harness.Plant, which leaves it created.
type Plant struct {
	Name   string
	Labels map[string]string
}

// Times are the times of a container. Finished is raw, so that it can be wrong.
type Times struct {
	Created, Started time.Time
	Finished         string
}

// Container is what the specs judge of a container.
type Container struct {
	ID, Name, State, Image, User, WorkingDir string

	Labels map[string]string
	// Mounts are keyed by their path in the container.
	Mounts map[string]Mount

	CapAdd, CapDrop, SecurityOpt, ExtraHosts []string
	Privileged, Init, AutoRemove, GPUs       bool
	RestartPolicy, Network                   string
	CPUs                                     float64
	MemoryBytes, DiskBytes, PidsLimit        int64
	// ShmBytes is the size of /dev/shm.
	ShmBytes int64
	// Tmpfs describes the tmpfs mounts, by their path in the container.
	Tmpfs map[string]Tmpfs
	// Env holds NAME=value.
	Env []string
	// Config is the engine's whole description of it, as JSON.
	Config string
}

// Mount is a bind, tmpfs or volume mount.
type Mount struct {
	Type, Source string
	ReadOnly     bool
}

// Tmpfs is what a tmpfs mount allows. Bytes is 0 if it has no size.
type Tmpfs struct {
	Bytes      int64
	Exec, Suid bool
}

// Verb is a kind of engine call.
type Verb string

// The verbs that specs refer to. The journal holds others too.
const (
	List    Verb = "list"
	Inspect Verb = "inspect"
	Pull    Verb = "pull"
	Create  Verb = "create"
	Start   Verb = "start"
	Stop    Verb = "stop"
	Kill    Verb = "kill"
	Restart Verb = "restart"
	Pause   Verb = "pause"
	Unpause Verb = "unpause"
	Remove  Verb = "remove"
	Exec    Verb = "exec"
)

// Call is one engine call by the implementation.
type Call struct {
	// Index is the call's position in the journal.
	Index int
	Verb  Verb
	// Container is the full id of the container named, or made.
	Container string
	// Probe marks a call on a container that the implementation made with neither
	// the label hermes-agent=1 nor a workspace, to try the engine out.
	Probe bool
	// Ended is zero, and Status 0, until the answer begins.
	Began, Ended time.Time
	Status       int
	// Image is what a create or pull asked for.
	Image string
	// Labels are those of a create, and Request is its whole body.
	Labels  map[string]string
	Request string
	// Command, Env and WorkingDir are those of a create or an exec.
	Command, Env []string
	WorkingDir   string
	// Grace is the time that a stop allows.
	Grace time.Duration
}

// Fault says which calls go wrong, and how.
type Fault struct {
	Verb Verb
	// Container, if set, limits the fault to the calls on one container.
	Container string
	// Sandboxes lets the calls on a probe container pass.
	Sandboxes bool
	// Limit, if set, lets the calls pass unless their container has that limit:
	// "cpu", "memory" or "pids".
	Limit string
	// Fail answers with this message and status 500.
	Fail string
	// Delay passes the call on late.
	Delay time.Duration
	// Hold keeps the call until the Trap is released, which may be never.
	Hold bool
}

// Trap is a Fault in force.
type Trap interface {
	// Arrivals counts the calls that have met it.
	Arrivals() int
	// Release passes on the held calls and ends the fault.
	Release()
}
