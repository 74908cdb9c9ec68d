package spec

import (
	"context"
	"errors"
)

// Image describes a variant of the test image. The zero value runs as root and has no entrypoint.
type Image struct {
	User       string
	Entrypoint []string
	// Env holds NAME=value.
	Env []string
	// Script changes the image's files. It runs in bash, as root.
	Script string
}

// imageBuilder is a Harness that can make variants.
type imageBuilder interface {
	BuildImage(context.Context, Image) (name string, err error)
}

// imageWith returns the setting that chooses a variant. For anything but an
// entrypoint, the check must have Shell among its [Needs].
func (w *World) imageWith(image Image) Settings {
	builder, ok := w.harness.(imageBuilder)
	if !ok {
		must(errors.New("the harness has no method BuildImage"))
	}
	name, err := builder.BuildImage(w.ctx, image)
	must(err)
	return Settings{keyImage: name}
}
