package engine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/distribution/reference"
	docker "github.com/moby/moby/api/types/container"
	imagetypes "github.com/moby/moby/api/types/image"
)

const (
	imageCommand = "/bin/sh"
	imageCreated = 1_700_000_000
)

type image struct {
	// name is in the short form that Docker prints: debian:latest.
	id, name   string
	entrypoint []string
	bare       bool
}

// AddImage gives the engine one more image, which may have an entrypoint.
func (e *Engine) AddImage(name string, entrypoint ...string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, img := range newImages([]string{name}, nil) {
		img.entrypoint = entrypoint
		e.images = append(slices.DeleteFunc(e.images, img.same), img)
	}
}

func (img image) same(other image) bool { return img.id == other.id }

// newImages drops a name that is no image reference: no client could ask for it.
func newImages(names, bare []string) []image {
	var images []image
	for _, given := range names {
		name, err := shortName(given)
		img := image{id: fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(name))), name: name, bare: slices.Contains(bare, given)}
		if err == nil && !slices.ContainsFunc(images, img.same) {
			images = append(images, img)
		}
	}
	return images
}

func (img image) command() []string {
	if img.bare {
		return nil
	}
	return []string{imageCommand}
}

func shortName(name string) (string, error) {
	ref, err := reference.ParseDockerRef(name)
	if err != nil {
		return "", err
	}
	return reference.FamiliarString(ref), nil
}

func (e *Engine) findImage(name string) (image, reply) {
	if _, err := reference.ParseAnyReference(name); err != nil {
		return image{}, refuse(http.StatusBadRequest, "%v", err)
	}
	short, _ := shortName(name) // An id has none.
	for _, img := range e.images {
		if img.name == short {
			return img, nil
		}
	}
	for _, img := range e.images {
		if strings.HasPrefix(img.id, "sha256:"+strings.TrimPrefix(name, "sha256:")) {
			return img, nil
		}
	}
	return image{}, refuse(http.StatusNotFound, "No such image: %s", cmp.Or(short, name))
}

func (e *Engine) inspectImage(r request) reply {
	name, ok := strings.CutSuffix(r.PathValue("path"), "/json")
	if !ok {
		return unknownCall(r)
	}
	img, refusal := e.findImage(name)
	if refusal != nil {
		return refuse(http.StatusNotFound, "No such image: %s", name)
	}
	return answer(http.StatusOK, object{
		"Id": img.id, "RepoTags": []string{img.name}, "RepoDigests": []string{},
		"Created": time.Unix(imageCreated, 0).UTC(), "Os": "linux", "Architecture": runtime.GOARCH, "Size": 0,
		"Config": docker.Config{Cmd: img.command(), Entrypoint: img.entrypoint}, "RootFS": object{"Type": "layers"},
	})
}

func (e *Engine) listImages(r request) reply {
	f, refusal := parseFilters(r.param("filters"), "reference", "before dangling label since until")
	if refusal != nil {
		return refusal
	}
	if old := r.param("filter"); old != "" {
		f["reference"] = append(f["reference"], old)
	}
	rows := []imagetypes.Summary{}
	for _, img := range e.images {
		if f.any("reference", img.matches) {
			rows = append(rows, imagetypes.Summary{ID: img.id, RepoTags: []string{img.name}, Created: imageCreated})
		}
	}
	return answer(http.StatusOK, rows)
}

func (img image) matches(pattern string) bool {
	ref, _ := reference.ParseDockerRef(img.name)
	matched, _ := reference.FamiliarMatch(pattern, ref)
	return matched
}

// pull plays a registry that has just the engine's own images.
func (e *Engine) pull(r request) reply {
	name := r.param("fromImage")
	if name == "" {
		return unmodelled("importing an image")
	}
	if tag := r.param("tag"); strings.Contains(tag, ":") {
		name += "@" + tag
	} else if tag != "" {
		name += ":" + tag
	}
	img, refusal := e.findImage(name)
	if refusal != nil {
		return refuse(http.StatusNotFound, "pull access denied for %s, repository does not exist or may require 'docker login'", name)
	}
	return answer(http.StatusOK, object{"status": "Status: Image is up to date for " + img.name})
}
