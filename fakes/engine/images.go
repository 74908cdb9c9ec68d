package engine

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/fakes/internal/api"
)

const (
	imageCommand = "/bin/sh"
	imageCreated = 1_700_000_000
)

type image struct {
	id  string
	ref api.Reference
}

// newImages drops a name that is no image reference: no client could ask for it.
func newImages(names []string) []image {
	var images []image
	for _, name := range names {
		ref, err := api.ParseReference(name)
		img := image{fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(ref.String()))), ref}
		if err == nil && !slices.Contains(images, img) {
			images = append(images, img)
		}
	}
	return images
}

func (e *Engine) findImage(name string) (image, reply) {
	ref, err := api.ParseReference(name)
	if err != nil {
		return image{}, refuse(http.StatusBadRequest, "%v", err)
	}
	for _, img := range e.images {
		if img.ref == ref {
			return img, nil
		}
	}
	for _, img := range e.images {
		if strings.HasPrefix(img.id, "sha256:"+strings.TrimPrefix(name, "sha256:")) {
			return img, nil
		}
	}
	return image{}, refuse(http.StatusNotFound, "No such image: %s", ref)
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
		"Id": img.id, "RepoTags": []string{img.ref.String()}, "RepoDigests": []string{},
		"Created": time.Unix(imageCreated, 0).UTC(), "Os": "linux", "Architecture": runtime.GOARCH, "Size": 0,
		"Config": api.Config{Cmd: api.Words{imageCommand}}, "RootFS": object{"Type": "layers"},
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
	rows := []api.ImageSummary{}
	for _, img := range e.images {
		if f.any("reference", img.matches) {
			rows = append(rows, api.ImageSummary{ID: img.id, RepoTags: []string{img.ref.String()}, Created: imageCreated})
		}
	}
	return answer(http.StatusOK, rows)
}

func (img image) matches(pattern string) bool {
	tagged, _ := path.Match(pattern, img.ref.String())
	bare, _ := path.Match(pattern, img.ref.Repository())
	return tagged || bare
}

// pull plays a registry that has just the engine's own images.
func (e *Engine) pull(r request) reply {
	name := r.param("fromImage")
	if name == "" {
		return unmodelled("importing an image")
	}
	if tag := r.param("tag"); tag != "" {
		name += api.Reference{Tag: tag}.Suffix()
	}
	img, refusal := e.findImage(name)
	if refusal != nil {
		return refuse(http.StatusNotFound, "pull access denied for %s, repository does not exist or may require 'docker login'", name)
	}
	return answer(http.StatusOK, object{"status": "Status: Image is up to date for " + img.ref.String()})
}
