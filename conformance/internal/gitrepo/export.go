package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Export makes the folder tree hold a commit's files and no others. It keeps an
// index of its own beside tree, so another export there writes only what differs.
// Submodules stay empty.
func (r *Repo) Export(ctx context.Context, hash, tree string) error {
	if err := os.MkdirAll(tree, 0o700); err != nil {
		return err
	}
	for _, args := range [][]string{{"clean", "-ffdxq"}, {"read-tree", "--reset", "-u", hash}} {
		cmd := r.gitIn(ctx, tree, args...)
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+tree+".index")
		if _, err := output(cmd); err != nil {
			return fmt.Errorf("exporting %.12s: %w", hash, err)
		}
	}
	return nil
}

// Copy fills the new folder tree with what a commit of the whole work tree would
// hold. An ignored file, such as a .env or an old build, would favour one side.
func (r *Repo) Copy(ctx context.Context, tree string) error {
	out, err := r.git(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return fmt.Errorf("listing the work tree: %w", err)
	}
	// A file in conflict is listed once for each side.
	for _, name := range slices.Compact(strings.Split(out, "\x00")) {
		if err := errors.Join(ctx.Err(), r.copyEntry(name, tree)); err != nil {
			return fmt.Errorf("copying the work tree: %w", err)
		}
	}
	return nil
}

func (r *Repo) copyEntry(name, tree string) error {
	from, to := filepath.Join(r.Top, name), filepath.Join(tree, name)
	info, err := os.Lstat(from)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil // It is tracked, and deleted.
	}
	if err != nil {
		return err
	}
	// Where a link has replaced a tracked folder, the link is copied and nothing is written through it.
	if parent, err := filepath.EvalSymlinks(filepath.Dir(from)); err != nil || parent != filepath.Dir(from) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	switch {
	case info.IsDir():
		return os.MkdirAll(to, 0o755)
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case info.Mode().IsRegular():
		return copyFile(from, to, info.Mode().Perm())
	}
	return nil
}

func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
