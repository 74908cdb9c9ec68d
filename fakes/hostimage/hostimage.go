// Package hostimage builds a container's root file system from this Linux
// host's own bash and tools, so that tests on a real daemon need no registry.
//
// Import the result with "docker import - NAME". It has no default command.
package hostimage

import (
	"archive/tar"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strings"
)

const (
	requiredTools = "bash cat env sleep"
	optionalTools = `awk base64 basename chmod chown cmp cp cut date dd df diff dirname du echo expr false find grep gzip
		head hostname id kill ln ls md5sum mkdir mkfifo mktemp mv nohup od pgrep printenv printf ps pwd readlink realpath
		rm rmdir sed seq setpriv setsid sha256sum sort stat tac tail tar tee test timeout touch tr true uname uniq wc whoami
		xargs yes`

	passwd = "root:x:0:0:root:/root:/bin/bash\nnobody:x:65534:65534:nobody:/nonexistent:/bin/false\n"
	group  = "root:x:0:\nnogroup:x:65534:\n"
)

// Write writes the root file system to w as a tar archive. It holds bash, the
// usual tools that the host has, and their libraries. The same host always
// gives the same bytes.
func Write(w io.Writer) error {
	if runtime.GOOS != "linux" {
		return fmt.Errorf("building an image from the host: %s programs do not run in a Linux container", runtime.GOOS)
	}
	files, err := hostFiles()
	if err != nil {
		return fmt.Errorf("building an image from the host: %w", err)
	}
	a := archive{tar: tar.NewWriter(w), folders: map[string]bool{".": true}}
	a.skeleton()
	for _, f := range files {
		a.copy(f)
	}
	if a.err == nil {
		a.err = a.tar.Close()
	}
	if a.err != nil {
		return fmt.Errorf("writing the host image: %w", a.err)
	}
	return nil
}

// A file is copied from a host path to a name in the image.
type file struct{ from, to string }

func hostFiles() ([]file, error) {
	var files []file
	var programs []string
	for _, name := range strings.Fields(requiredTools + " " + optionalTools) {
		from, err := findTool(name)
		if err != nil {
			if slices.Contains(strings.Fields(requiredTools), name) {
				return nil, err
			}
			continue
		}
		programs = append(programs, from)
		files = append(files, file{from, "usr/bin/" + name})
	}
	libs, err := libraries(programs)
	for _, lib := range libs {
		files = append(files, file{lib, lib[1:]})
	}
	return files, err
}

// findTool prefers the system's folders, because PATH often leads to shims
// that work only on the host.
func findTool(name string) (string, error) {
	for _, dir := range []string{"/usr/bin/", "/bin/"} {
		if found, err := exec.LookPath(dir + name); err == nil {
			return found, nil
		}
	}
	return exec.LookPath(name)
}

// libraries lists the shared libraries and loaders that the programs need.
func libraries(programs []string) ([]string, error) {
	// One run for all is faster, but musl's ldd takes a single program, and any ldd fails on a static one.
	const script = `command -v ldd >/dev/null || exit 1
		case $(ldd --version 2>&1) in *musl*) for p; do ldd "$p"; done ;; *) ldd "$@" ;; esac
		exit 0`
	out, err := exec.Command("/bin/sh", append([]string{"-c", script, "sh"}, programs...)...).Output()
	if err != nil {
		return nil, fmt.Errorf("listing libraries with ldd, which must be on PATH: %w", err)
	}
	var libs []string
	for word := range strings.FieldsSeq(string(out)) {
		if path.IsAbs(word) && !strings.HasSuffix(word, ":") {
			libs = append(libs, path.Clean(word))
		}
	}
	slices.Sort(libs)
	return slices.Compact(libs), nil
}

// An archive remembers its first error and ignores whatever follows it.
type archive struct {
	tar     *tar.Writer
	folders map[string]bool
	copies  []copied
	err     error
}

type copied struct {
	name string
	info os.FileInfo
}

func (a *archive) skeleton() {
	a.folder("tmp", 0o1777)
	a.folder("var/tmp", 0o1777)
	a.folder("root", 0o700)
	a.folder("home", 0o755)
	a.text("etc/passwd", passwd)
	a.text("etc/group", group)
	a.add(&tar.Header{Typeflag: tar.TypeSymlink, Name: "bin", Linkname: "usr/bin", Mode: 0o777}, nil)
	a.add(&tar.Header{Typeflag: tar.TypeSymlink, Name: "usr/bin/sh", Linkname: "bash", Mode: 0o777}, nil)
}

func (a *archive) folder(name string, mode int64) {
	if !a.folders[name] {
		a.folders[name] = true
		a.add(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: mode}, nil)
	}
}

func (a *archive) text(name, content string) {
	a.add(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}, strings.NewReader(content))
}

// copy stores a file once, however many names it has: on some hosts all the
// tools are one large program.
func (a *archive) copy(f file) {
	if a.err != nil {
		return
	}
	src, err := os.Open(f.from)
	if err != nil {
		a.err = err
		return
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil {
		a.err = err
		return
	}
	if i := slices.IndexFunc(a.copies, func(c copied) bool { return os.SameFile(c.info, info) }); i >= 0 {
		a.add(&tar.Header{Typeflag: tar.TypeLink, Name: f.to, Linkname: a.copies[i].name, Mode: 0o755}, nil)
		return
	}
	a.copies = append(a.copies, copied{f.to, info})
	a.add(&tar.Header{Name: f.to, Mode: 0o755, Size: info.Size()}, src)
}

func (a *archive) add(h *tar.Header, content io.Reader) {
	a.folder(path.Dir(path.Clean(h.Name)), 0o755)
	if a.err == nil {
		a.err = a.tar.WriteHeader(h)
	}
	if a.err == nil && content != nil {
		_, a.err = io.Copy(a.tar, content)
	}
}
