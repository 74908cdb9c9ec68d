package cli_test

import (
	"bytes"
	"context"
	"errors"
	"net"
	"strings"
	"testing"

	"github.com/hermes-conformance/hermes-conformance/fakes/cli"
)

// FuzzRun holds that with no engine any arguments end in a failure with a
// message, and never in a panic or a success.
func FuzzRun(f *testing.F) {
	for _, seed := range []string{
		"", "--", "container", "-H", "run -dit --rm -m1g --cpus=1/3 a/b:c@d:e x",
		`create --mount type=bind,"src=a,b",dst=/c,ro --gpus "device=0,1" -v ./a:/b:ro --ulimit nofile=1:2 --add-host a=[::1] x`,
		"exec -e A -e A=1 -u0 box sh -c x", `ps -aq -f label=a=b --format table{{.ID}}\t{{.Nothing`, "inspect a -f {{json}}", "rm -fv a /",
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	noEngine := func(context.Context) (net.Conn, error) { return nil, errors.New("no engine") }
	f.Fuzz(func(t *testing.T, line string, podman bool) {
		if strings.Contains(line, "cidfile") || strings.Contains(line, "-file") || strings.Contains(line, "cp") {
			t.Skip("these flags and cp read and write files")
		}
		var stdout, stderr bytes.Buffer
		status := cli.Run(t.Context(), strings.Fields(line), cli.Options{Podman: podman, Stdout: &stdout, Stderr: &stderr, Dial: noEngine})
		if askedVersion := strings.Contains(stdout.String(), " version "); !askedVersion && (status == 0 || stderr.Len() == 0) {
			t.Errorf("%q gave status %d, stdout %q and stderr %q", line, status, &stdout, &stderr)
		}
	})
}
