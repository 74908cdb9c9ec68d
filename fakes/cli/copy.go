package cli

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/go-archive"
	"github.com/moby/moby/api/types/container"
	"github.com/spf13/pflag"
)

func (s *session) cp(flags *pflag.FlagSet) action {
	owners := flags.BoolP("archive", "a", false, "")
	flags.BoolP("quiet", "q", false, "") // Progress is for terminals alone.
	return func(ctx context.Context, operands []string) error {
		source, from := splitCopyOperand(operands[0])
		target, to := splitCopyOperand(operands[1])
		switch {
		case source != "" && target != "":
			return errors.New("copying between containers is not supported")
		case source != "":
			return s.copyOut(ctx, source, from, to)
		case target != "":
			return s.copyIn(ctx, from, target, to, *owners)
		}
		return errors.New("must specify at least one container source")
	}
}

func splitCopyOperand(operand string) (ref, path string) {
	ref, path, inContainer := strings.Cut(operand, ":")
	if !inContainer || filepath.IsAbs(operand) || strings.HasPrefix(ref, ".") {
		return "", operand
	}
	return ref, path
}

// localPath keeps a final / or /., which say that a folder, or its content, is meant.
func (s *session) localPath(name string) string {
	path, _ := filepath.Abs(s.path(name))
	return archive.PreserveTrailingDotOrSeparator(path, name)
}

func pathStat(resp *http.Response) (stat container.PathStat, err error) {
	encoded := strings.NewReader(resp.Header.Get("X-Docker-Container-Path-Stat"))
	err = json.NewDecoder(base64.NewDecoder(base64.StdEncoding, encoded)).Decode(&stat)
	return stat, err
}

func (s *session) copyOut(ctx context.Context, ref, from, to string) error {
	if to != "-" {
		to = s.localPath(to)
		if folder := filepath.Dir(filepath.Clean(to)); !exists(folder) {
			return fmt.Errorf("invalid output path: directory %q does not exist", folder)
		}
	}
	resp, err := s.open(ctx, get(containerPath(ref, "/archive"), params("path", from)))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if to == "-" {
		_, err = io.Copy(s.Stdout, resp.Body)
		return err
	}
	stat, err := pathStat(resp)
	if err != nil {
		return fmt.Errorf("unable to get resource stat from response: %w", err)
	}
	return archive.CopyTo(resp.Body, archive.CopyInfo{Path: from, Exists: true, IsDir: stat.Mode.IsDir()}, to)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (s *session) copyIn(ctx context.Context, from, ref, to string, owners bool) error {
	target := archive.CopyInfo{Path: to}
	// As for the real command, a target that cannot be described is one to make.
	if resp, err := s.open(ctx, call{method: http.MethodHead, path: containerPath(ref, "/archive"), query: params("path", to)}); err == nil {
		stat, err := pathStat(resp)
		_ = resp.Body.Close()
		if stat.Mode&os.ModeSymlink != 0 {
			return s.unmodelled("cp to a link")
		}
		target.Exists, target.IsDir = err == nil, stat.Mode.IsDir()
	}
	put := func(folder string, content io.Reader) error {
		query := params("path", folder, "noOverwriteDirNonDir", "true", "copyUIDGID", one(owners))
		return s.do(ctx, call{method: http.MethodPut, path: containerPath(ref, "/archive"), query: query, archive: content}, nil)
	}
	if from == "-" {
		if !target.IsDir {
			return fmt.Errorf("destination \"%s:%s\" must be a directory", ref, to)
		}
		return put(to, s.Stdin)
	}
	source, err := archive.CopyInfoSourcePath(s.localPath(from), false)
	if err != nil {
		return err
	}
	packed, err := archive.TarResource(source)
	if err != nil {
		return err
	}
	defer packed.Close()
	folder, renamed, err := archive.PrepareArchiveCopy(packed, source, target)
	if err != nil {
		return err
	}
	defer renamed.Close()
	return put(folder, renamed)
}
