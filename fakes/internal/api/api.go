// Package api holds the part of the Docker Engine API that the fake engine and
// the fake CLI share. Docker's own types would slow every start of the CLI.
package api

import "encoding/json"

// UnmodelledHeader names what the fake engine does not model.
const UnmodelledHeader = "X-Fake-Unmodelled"

// Version is the newest API version that the fakes claim.
const Version = "1.44"

// Create is the body of a request to create a container.
type Create struct {
	Config
	HostConfig HostConfig
}

// Config is the portable part of a container's settings.
type Config struct {
	Hostname     string
	User         string
	AttachStdin  bool
	AttachStdout bool
	AttachStderr bool
	Tty          bool
	OpenStdin    bool
	StdinOnce    bool
	Env          []string
	Cmd          Words
	Image        string
	Volumes      map[string]struct{}
	WorkingDir   string
	Entrypoint   Words
	Labels       map[string]string
	StopSignal   string `json:",omitempty"`
	StopTimeout  *int   `json:",omitempty"`
}

// HostConfig is the part of a container's settings that depends on the host.
type HostConfig struct {
	AutoRemove        bool
	Binds             []string
	CapAdd            Words
	CapDrop           Words
	CgroupnsMode      string
	ContainerIDFile   string
	CPUShares         int64 `json:"CpuShares"`
	CpusetCpus        string
	DeviceRequests    []DeviceRequest
	DNS               []string `json:"Dns"`
	ExtraHosts        []string
	GroupAdd          []string
	Init              *bool `json:",omitempty"`
	IpcMode           string
	LogConfig         LogConfig
	Memory            int64
	MemoryReservation int64
	MemorySwap        int64
	Mounts            []Mount `json:",omitempty"`
	NanoCPUs          int64   `json:"NanoCpus"`
	NetworkMode       string
	OomScoreAdj       int
	PidMode           string
	PidsLimit         *int64
	Privileged        bool
	ReadonlyRootfs    bool
	RestartPolicy     RestartPolicy
	Runtime           string `json:",omitempty"`
	SecurityOpt       []string
	ShmSize           int64
	StorageOpt        map[string]string `json:",omitempty"`
	Sysctls           map[string]string `json:",omitempty"`
	Tmpfs             map[string]string `json:",omitempty"`
	Ulimits           []Ulimit
	UsernsMode        string
}

// DeviceRequest asks for GPUs.
type DeviceRequest struct {
	Driver       string
	Count        int
	DeviceIDs    []string
	Capabilities [][]string
}

// LogConfig chooses a log driver.
type LogConfig struct {
	Type   string
	Config map[string]string
}

// RestartPolicy says when the daemon restarts a container by itself.
type RestartPolicy struct {
	Name              string
	MaximumRetryCount int
}

// Ulimit is one resource limit.
type Ulimit struct {
	Name       string
	Hard, Soft int64
}

// Mount is a mount as it is asked for.
type Mount struct {
	Type         string
	Source       string         `json:",omitempty"`
	Target       string         `json:",omitempty"`
	ReadOnly     bool           `json:",omitempty"`
	Consistency  string         `json:",omitempty"`
	BindOptions  map[string]any `json:",omitempty"`
	TmpfsOptions map[string]any `json:",omitempty"`
}

// MountPoint is a mount as it is reported.
type MountPoint struct {
	Type        string
	Name        string `json:",omitempty"`
	Source      string
	Destination string
	Driver      string `json:",omitempty"`
	Mode        string
	RW          bool
	Propagation string
}

// Summary is one row of a container listing.
type Summary struct {
	ID              string `json:"Id"`
	Names           []string
	Image           string
	ImageID         string
	Command         string
	Created         int64
	Ports           []json.RawMessage
	Labels          map[string]string
	State           string
	Status          string
	HostConfig      struct{ NetworkMode string }
	NetworkSettings struct{ Networks map[string]struct{} }
	Mounts          []MountPoint
}

// ImageSummary is one row of an image listing.
type ImageSummary struct {
	ID       string `json:"Id"`
	RepoTags []string
	Created  int64
	Size     int64
}

// Exec is the body of a request to create an exec.
type Exec struct {
	User         string
	Privileged   bool
	Tty          bool
	AttachStdin  bool
	AttachStdout bool
	AttachStderr bool
	Detach       bool
	Env          []string
	WorkingDir   string
	Cmd          Words
}

// Words is a list of strings, which the API also accepts as a single string.
type Words []string

// UnmarshalJSON accepts a list or a string.
func (w *Words) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*w = Words{""}
		return json.Unmarshal(data, &(*w)[0])
	}
	return json.Unmarshal(data, (*[]string)(w))
}
