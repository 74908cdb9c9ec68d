// Package atomicfile writes files that are never seen half written.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Check reports whether Write could write path. It changes nothing.
func Check(path string) error {
	if isStream(path) {
		return nil
	}
	tmp, _, err := begin(path)
	if err != nil {
		return describe(path, err)
	}
	return errors.Join(tmp.Close(), os.Remove(tmp.Name()))
}

// Write replaces the file at path, keeping its mode and any link to it. A
// stream, such as /dev/stdout, is appended to.
func Write(path string, data []byte) error {
	if isStream(path) {
		return describe(path, appendTo(path, data))
	}
	tmp, target, err := begin(path)
	if err != nil {
		return describe(path, err)
	}
	defer os.Remove(tmp.Name())
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(target); err == nil {
		mode = info.Mode().Perm()
	}
	_, err = tmp.Write(data)
	if err = errors.Join(err, tmp.Chmod(mode), tmp.Sync(), tmp.Close()); err == nil {
		err = os.Rename(tmp.Name(), target)
	}
	return describe(path, err)
}

func begin(path string) (tmp *os.File, target string, err error) {
	if target, err = filepath.EvalSymlinks(path); errors.Is(err, fs.ErrNotExist) {
		target = path
	} else if err != nil {
		return nil, "", err
	}
	if info, err := os.Stat(target); err == nil && info.IsDir() {
		return nil, "", errors.New("it is a folder")
	}
	tmp, err = os.CreateTemp(filepath.Dir(target), ".hermes-conformance-*")
	return tmp, target, err
}

// isStream goes by name too, since /dev/stdout may lead to a regular file that
// the process has open.
func isStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	return !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/")
}

func appendTo(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// describe keeps the name of the temporary file out of a message.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
