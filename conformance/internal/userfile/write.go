package userfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// CheckWritable reports whether Write could write path. It changes nothing.
func CheckWritable(path string) error {
	if isStream(path) {
		return nil
	}
	return replace(path, (*renameio.PendingFile).Cleanup)
}

// Write replaces the file at path atomically, keeping its mode and any link to
// it. A stream, such as /dev/stdout, is appended to.
func Write(path string, data []byte) error {
	if !isStream(path) {
		return replace(path, func(f *renameio.PendingFile) error {
			if _, err := f.Write(data); err != nil {
				return err
			}
			return f.CloseAtomicallyReplace()
		})
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

func replace(path string, finish func(*renameio.PendingFile) error) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder", path)
	}
	target := resolve(path)
	f, err := renameio.NewPendingFile(target,
		renameio.WithTempDir(filepath.Dir(target)), renameio.WithPermissions(0o644), renameio.WithExistingPermissions())
	if err == nil {
		defer f.Cleanup() //nolint:errcheck // It only follows another error.
		err = finish(f)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(target))
	} else if cause := errors.Unwrap(err); cause != nil { // This drops the name of the temporary file.
		return fmt.Errorf("cannot write %s: %w", path, cause)
	}
	return err
}

// resolve follows links, also to a file that does not exist yet.
func resolve(path string) string {
	const maxLinks = 40
	for range maxLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			break
		}
		link, err := os.Readlink(path)
		if err != nil {
			return filepath.Join(folder, name)
		}
		if path = link; !filepath.IsAbs(link) {
			path = folder + "/" + link
		}
	}
	return path
}

// Overwrites reports whether writing output would change the file other, by
// whatever names and links the two are reached.
func Overwrites(output, other string) bool {
	output, other, stream := resolve(output), resolve(other), isStream(output) && isStream(other)
	return !stream && (sameFile(output, other) ||
		filepath.Base(output) == filepath.Base(other) && sameFile(filepath.Dir(output), filepath.Dir(other)))
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// isStream goes by name too, since /dev/stdout may lead to a regular file that
// the process has open.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() &&
		(!info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/"))
}
