package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/distribution/reference"
	"github.com/moby/moby/api/types/container"
	"github.com/spf13/pflag"
)

func (s *session) create(flags *pflag.FlagSet) action {
	c := s.creationFlags(flags)
	return func(ctx context.Context, operands []string) error {
		if err := c.finish(operands); err != nil {
			return exit(statusUsage, s.withHelp(err))
		}
		id, err := s.createContainer(ctx, c)
		if err != nil {
			return err
		}
		return s.print(id)
	}
}

func (s *session) run(flags *pflag.FlagSet) action {
	c := s.creationFlags(flags)
	flags.BoolVarP(&c.detach, "detach", "d", false, "")
	return func(ctx context.Context, operands []string) error {
		if err := c.finish(operands); err != nil {
			return exit(statusUsage, s.withHelp(err))
		}
		if err := s.checkTerminal(c.AttachStdin, c.Tty); err != nil {
			return err
		}
		id, err := s.createContainer(ctx, c)
		if err != nil {
			return s.runError(err)
		}
		if !c.detach {
			return s.runAttached(ctx, id, c.createRequest)
		}
		if !s.Podman {
			_ = s.print(id)
		}
		if err := s.do(ctx, post(containerPath(id, "/start"), nil, nil), nil); err != nil {
			return s.runError(err)
		}
		if s.Podman {
			return s.print(id)
		}
		return nil
	}
}

func (s *session) runAttached(ctx context.Context, id string, spec createRequest) error {
	query := params("stream", "1", "stdout", "1", "stderr", "1", "stdin", one(spec.AttachStdin))
	stream, err := s.upgrade(ctx, post(containerPath(id, "/attach"), query, nil))
	if err != nil {
		return err
	}
	defer stream.Close()
	condition := "next-exit"
	if spec.HostConfig.AutoRemove {
		condition = "removed"
	}
	waiting, err := s.open(ctx, post(containerPath(id, "/wait"), params("condition", condition), nil))
	if err != nil {
		return exit(statusUsage, err)
	}
	defer waiting.Body.Close()
	if err := s.do(ctx, post(containerPath(id, "/start"), nil, nil), nil); err != nil {
		return s.runError(err)
	}
	if err := s.relay(ctx, stream, spec.AttachStdin, spec.Tty); err != nil {
		return err
	}
	code, err := exitCode(waiting.Body)
	if err != nil {
		return exit(statusUsage, err)
	}
	return exit(code, nil)
}

// runError tells by its text, as the real command does, why a container did not start.
func (s *session) runError(err error) error {
	status := statusUsage
	switch text := err.Error(); {
	case strings.Contains(text, "executable file not found"), strings.Contains(text, "no such file or directory"):
		status = statusNotFound
	case strings.Contains(text, "permission denied"), strings.Contains(text, "is a directory"):
		status = statusCannotRun
	}
	return exit(status, s.withHelp(err))
}

func (s *session) withHelp(err error) error {
	if s.Podman {
		return err
	}
	return fmt.Errorf("docker: %w\n\nRun 'docker %s --help' for more information", err, s.name)
}

func (s *session) createContainer(ctx context.Context, c *creation) (string, error) {
	if _, err := reference.ParseAnyReference(c.Image); err != nil {
		return "", err
	}
	path := c.HostConfig.ContainerIDFile
	if path == "" {
		return s.pullAndCreate(ctx, c)
	}
	file, err := os.OpenFile(s.path(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("container ID file found, make sure the other container isn't running or delete %s", path)
	} else if err != nil {
		return "", fmt.Errorf("failed to create the container ID file: %w", err)
	}
	id, err := s.pullAndCreate(ctx, c)
	if err != nil {
		return "", errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	_, err = file.WriteString(id)
	return id, errors.Join(err, file.Close())
}

func (s *session) pullAndCreate(ctx context.Context, c *creation) (string, error) {
	ref, _ := reference.ParseDockerRef(c.Image) // An image's id gives nil, and cannot be pulled.
	progress := s.Stderr
	if c.quiet {
		progress = io.Discard
	}
	if c.pull == "always" && ref != nil {
		if err := s.pullImage(ctx, ref, c.platform, progress); err != nil {
			return "", err
		}
	}
	var made container.CreateResponse
	create := post("/containers/create", params("name", c.name, "platform", c.platform), c.createRequest)
	err := s.do(ctx, create, &made)
	if notFound(err) && c.pull == "missing" && ref != nil {
		_, _ = fmt.Fprintf(progress, s.dialect("Unable to find image '%s' locally\n", "Trying to pull %s...\n"), reference.FamiliarString(ref))
		if err = s.pullImage(ctx, ref, c.platform, progress); err == nil {
			err = s.do(ctx, create, &made)
		}
	}
	for _, warning := range made.Warnings {
		_, _ = fmt.Fprintln(s.Stderr, "WARNING:", warning)
	}
	return made.ID, err
}
