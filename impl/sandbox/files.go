package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/impl/internal/shell"
)

// maxFile bounds what ReadFile holds in memory.
const maxFile = 64 << 20

// ReadFile returns a file of the container, of up to 64 MiB; stream a larger one
// with Exec. A relative name starts at the working directory. The error matches
// [fs.ErrNotExist] or [fs.ErrPermission] where that is the cause.
func (s *Sandbox) ReadFile(ctx context.Context, name string) ([]byte, error) {
	var content bytes.Buffer
	err := s.fileCommand(ctx, fmt.Sprintf("head -c %d <%s", maxFile+1, shell.Quote(name)), nil, &content)
	if err == nil && content.Len() > maxFile {
		err = fmt.Errorf("the file is larger than %d MiB", maxFile>>20)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return content.Bytes(), nil
}

// WriteFile writes a file of the container in place, as [os.WriteFile] does, and
// makes its folder if need be. Names and errors are as for ReadFile.
func (s *Sandbox) WriteFile(ctx context.Context, name string, data []byte) error {
	script := "mkdir -p -- " + shell.Quote(path.Dir(name)) + " && cat >" + shell.Quote(name)
	if err := s.fileCommand(ctx, script, bytes.NewReader(data), nil); err != nil {
		return &fs.PathError{Op: "write", Path: name, Err: err}
	}
	return nil
}

// fileCommand runs a script that saves no state, whatever PATH, language,
// functions and options the commands and start-up files before it have chosen.
func (s *Sandbox) fileCommand(ctx context.Context, script string, stdin io.Reader, stdout io.Writer) error {
	var stderr bytes.Buffer
	script = "unset -f head cat mkdir; set +C; export LC_ALL=C PATH=/usr/bin:/bin:$PATH; " + script + "; exit"
	result, err := s.Exec(ctx, Command{Script: script, Stdin: stdin, Stdout: stdout, Stderr: &stderr})
	said := strings.TrimSpace(stderr.String())
	switch {
	case err != nil || result.Status == 0:
		return err
	case result.TimedOut:
		return context.DeadlineExceeded
	case strings.HasSuffix(said, "No such file or directory"):
		return fs.ErrNotExist
	case strings.HasSuffix(said, "Permission denied"), strings.HasSuffix(said, "Read-only file system"):
		return fmt.Errorf("%w (%s)", fs.ErrPermission, said)
	case errors.Is(diagnose(said), ErrDiskFull):
		return diagnose(said)
	}
	return fmt.Errorf("status %d: %s", result.Status, said)
}
