package engine

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	docker "github.com/moby/moby/api/types/container"
)

const (
	// emptyFolders are in every image, and imageFolders hold files that the engine does not know.
	emptyFolders = "/tmp /var/tmp /root /home"
	imageFolders = "/bin /dev /etc /lib /lib64 /opt /proc /sbin /sys /usr /var"
	folderSize   = 4096
)

// A file came in an archive. The engine keeps it under its place.
type file struct {
	header  tar.Header
	content []byte
}

func (f *file) isFolder() bool { return f.header.Typeflag == tar.TypeDir }

func newFolder() *file { return &file{header: tar.Header{Typeflag: tar.TypeDir, Mode: 0o755}} }

// within says whether name is folder or lies in it.
func within(name, folder string) bool {
	return strings.HasPrefix(name+"/", strings.TrimSuffix(folder, "/")+"/")
}

// place names a path so that the containers of one volume or host folder agree.
// The mount is empty for the container's own files.
func (c *container) place(name string) (place string, mount docker.MountPoint) {
	for _, m := range c.mounts {
		if m.Type != "tmpfs" && within(name, m.Destination) && len(m.Destination) > len(mount.Destination) {
			mount = m
		}
	}
	return path.Join(cmp.Or(mount.Source, c.id), strings.TrimPrefix(name, mount.Destination)), mount
}

func (e *Engine) deleteFiles(place string) {
	maps.DeleteFunc(e.files, func(other string, _ *file) bool { return within(other, place) })
}

// lookUp returns a file that was put there, or a folder that must exist.
func (e *Engine) lookUp(c *container, name string) *file {
	if place, _ := c.place(name); e.files[place] != nil {
		return e.files[place]
	}
	folders := slices.AppendSeq(strings.Fields(emptyFolders+" /etc /usr"), maps.Keys(c.spec.HostConfig.Tmpfs))
	for _, m := range c.mounts {
		folders = append(folders, m.Destination)
	}
	if slices.ContainsFunc(append(folders, c.spec.WorkingDir), func(folder string) bool { return within(folder, name) }) {
		return newFolder()
	}
	return nil
}

// obscure says whether a path may hold what the image, the host or a command has put there.
func (c *container) obscure(name string) bool {
	_, mount := c.place(name)
	in := func(folders string) bool {
		return slices.ContainsFunc(strings.Fields(folders), func(folder string) bool { return within(name, folder) })
	}
	return c.executed || len(c.starts) > 0 && !c.forecast().known || mount.Type == "bind" ||
		mount.Type == "" && (name == "/" || in(imageFolders) && !in(emptyFolders))
}

// findPath resolves the path of a call. An obscure one that the call takes for a folder is one.
func (e *Engine) findPath(r request, c *container) (name string, f *file, refusal reply) {
	asked := r.param("path")
	if asked == "" {
		return "", nil, refuse(http.StatusBadRequest, "bad parameter: path cannot be empty")
	}
	name = path.Join("/", asked)
	f = e.lookUp(c, name)
	place, _ := c.place(name)
	asFolder := strings.HasSuffix(asked, "/") || strings.HasSuffix(asked, "/.")
	switch obscure := e.files[place] == nil && c.obscure(name); {
	case obscure && r.Method == http.MethodGet:
		refusal = unmodelled("reading files that came in no archive")
	case obscure && f == nil && (asFolder || r.Method == http.MethodPut):
		f = newFolder()
	case f == nil:
		refusal = refuse(http.StatusNotFound, "Could not find the file %s in container %s", asked, r.PathValue("id"))
	case f.header.Typeflag == tar.TypeSymlink && (asFolder || r.Method == http.MethodPut):
		refusal = unmodelled("following a link in a container")
	case asFolder && !f.isFolder():
		refusal = refuse(http.StatusInternalServerError, "lstat %s: not a directory", asked)
	}
	return name, f, refusal
}

func (e *Engine) getArchive(r request, c *container) reply {
	name, f, refusal := e.findPath(r, c)
	if refusal != nil {
		return refusal
	}
	stat := docker.PathStat{Name: path.Base(r.param("path")), Size: f.header.Size, Mode: f.header.FileInfo().Mode(), Mtime: f.header.ModTime}
	if f.isFolder() {
		stat.Size = folderSize
	}
	if link := f.header.Linkname; path.IsAbs(link) {
		stat.LinkTarget = link
	} else if link != "" {
		stat.LinkTarget = path.Join(path.Dir(name), link)
	}
	encoded, _ := json.Marshal(stat)
	var archive []byte
	if r.Method == http.MethodGet {
		place, _ := c.place(name)
		var err error
		if archive, err = e.pack(place, f, stat.Name); err != nil {
			return refuse(http.StatusInternalServerError, "packing %s: %v", name, err)
		}
		e.tell(c, "archive-path")
	}
	return func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "application/x-tar")
		w.Header().Set("X-Docker-Container-Path-Stat", base64.StdEncoding.EncodeToString(encoded))
		_, _ = w.Write(archive)
	}
}

// pack makes an archive of the file at a place, and of all in it, under the name base.
func (e *Engine) pack(place string, top *file, base string) ([]byte, error) {
	files := map[string]*file{base: top}
	for other, f := range e.files {
		if within(other, place) {
			files[base+strings.TrimPrefix(other, place)] = f
		}
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := files[name].header
		if header.Name = name; files[name].isFolder() {
			header.Name += "/"
		}
		if err := w.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := w.Write(files[name].content); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}

func (e *Engine) putArchive(r request, c *container) reply {
	folder, f, refusal := e.findPath(r, c)
	switch _, mount := c.place(folder); {
	case refusal != nil:
		return refusal
	case !f.isFolder():
		return refuse(http.StatusInternalServerError, "extraction point is not a directory")
	case mount.Type != "" && !mount.RW:
		return refuse(http.StatusInternalServerError, "mounted volume is marked read-only")
	case mount.Type == "" && c.spec.HostConfig.ReadonlyRootfs:
		return refuse(http.StatusInternalServerError, "container rootfs is marked read-only")
	}
	files, refusal := unpack(r.body)
	if refusal != nil {
		return refusal
	}
	for _, f := range files {
		name := path.Join(folder, path.Join("/", f.header.Name))
		if name == folder {
			continue
		}
		place, _ := c.place(name)
		if !f.isFolder() {
			e.deleteFiles(place)
		}
		e.files[place] = f
		for parent := path.Dir(name); e.lookUp(c, parent) == nil; parent = path.Dir(parent) {
			place, _ = c.place(parent)
			e.files[place] = newFolder()
		}
	}
	e.tell(c, "extract-to-dir")
	return empty(http.StatusOK)
}

func unpack(body []byte) (files []*file, refusal reply) {
	var stream io.Reader = bytes.NewReader(body)
	if inflated, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
		stream = inflated
	}
	for _, magic := range []string{"BZh", "\xfd7zXZ", "\x28\xb5\x2f\xfd"} {
		if bytes.HasPrefix(body, []byte(magic)) {
			return nil, unmodelled("an archive with a compression other than gzip")
		}
	}
	for archive, room := tar.NewReader(stream), int64(maxBody); ; {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		f := &file{}
		if err == nil {
			if room -= h.Size; room < 0 || !slices.Contains([]byte{tar.TypeReg, tar.TypeDir, tar.TypeSymlink}, h.Typeflag) {
				return nil, unmodelled("an archive with hard links, special files or over 16 MiB")
			}
			f.content, err = io.ReadAll(archive)
			f.header = tar.Header{
				Typeflag: h.Typeflag, Name: h.Name, Linkname: h.Linkname, Size: int64(len(f.content)),
				Mode: h.Mode, Uid: h.Uid, Gid: h.Gid, ModTime: h.ModTime,
			}
		}
		if err != nil {
			return nil, refuse(http.StatusInternalServerError, "Error processing tar file(exit status 1): %v", err)
		}
		files = append(files, f)
	}
}
