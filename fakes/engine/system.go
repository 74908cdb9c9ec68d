package engine

import (
	"io"
	"net/http"
	"runtime"

	"github.com/hermes-conformance/hermes-conformance/fakes/internal/api"
)

// The played host is large and fixed, so that no test depends on the real one.
const (
	serverVersion = "25.0.0+fake"
	hostCPUs      = 64
	hostMemory    = 256 << 30
)

func ping(request) reply {
	return func(w http.ResponseWriter) {
		w.Header().Set("Cache-Control", "no-cache, no-store, must-revalidate")
		_, _ = io.WriteString(w, "OK")
	}
}

func version(request) reply {
	return answer(http.StatusOK, object{
		"Platform":      object{"Name": "Fake Engine"},
		"Components":    []object{{"Name": "Engine", "Version": serverVersion}},
		"Version":       serverVersion,
		"ApiVersion":    api.Version,
		"MinAPIVersion": "1.12",
		"GitCommit":     "fake",
		"GoVersion":     runtime.Version(),
		"Os":            "linux",
		"Arch":          runtime.GOARCH,
	})
}

func (e *Engine) driver() string {
	if e.quota {
		return "overlay2"
	}
	return "vfs"
}

func (e *Engine) info(request) reply {
	count := map[string]int{}
	for _, c := range e.containers {
		count[c.status]++
	}
	driverStatus := [][2]string{}
	if e.quota {
		driverStatus = append(driverStatus, [2]string{"Backing Filesystem", "xfs"})
	}
	architecture := runtime.GOARCH
	if uname, ok := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[architecture]; ok {
		architecture = uname
	}
	return answer(http.StatusOK, object{
		"ID": "fake", "Name": "fake", "ServerVersion": serverVersion,
		"Containers": len(e.containers), "ContainersRunning": count[running], "ContainersPaused": count[paused],
		"ContainersStopped": count[created] + count[exited], "Images": len(e.images),
		"Driver": e.driver(), "DriverStatus": driverStatus, "DockerRootDir": "/var/lib/docker",
		"OperatingSystem": "Fake Engine", "OSType": "linux", "Architecture": architecture,
		"NCPU": hostCPUs, "MemTotal": int64(hostMemory),
		"MemoryLimit": true, "SwapLimit": true, "CpuCfsPeriod": true, "CpuCfsQuota": true, "CPUShares": true,
		"CPUSet": true, "PidsLimit": true, "CgroupDriver": "cgroupfs", "CgroupVersion": "2",
		"LoggingDriver": "json-file", "DefaultRuntime": "runc", "Runtimes": object{"runc": object{"path": "runc"}},
		"InitBinary": "docker-init", "SecurityOptions": []string{"name=seccomp,profile=default"},
		"Swarm": object{"LocalNodeState": "inactive"},
	})
}

// inspectPlugin lets "docker inspect", which tries every kind of object in
// turn, learn that a name is unknown.
func inspectPlugin(r request) reply {
	return refuse(http.StatusNotFound, "%s not found", r.PathValue("id"))
}
