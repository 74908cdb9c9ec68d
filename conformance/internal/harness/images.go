package harness

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/dockerapi"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// BuildImage derives a variant from the test image, be that made, pulled or the
// user's. The end of the run removes it. On the fake it has the entrypoint alone.
func (h *Harness) BuildImage(ctx context.Context, image spec.Image) (string, error) {
	changes := []string{"USER " + cmp.Or(image.User, "0")}
	if image.Entrypoint != nil {
		words, _ := json.Marshal(image.Entrypoint) // Strings always encode.
		changes = append(changes, "ENTRYPOINT "+string(words))
	}
	for _, variable := range image.Env {
		name, value, _ := strings.Cut(variable, "=")
		changes = append(changes, fmt.Sprintf("ENV %s=%q", name, value))
	}
	first, _ := dockerapi.OwnImages(h.Run)
	name := first + "-" + strings.ToLower(rand.Text()[:8])
	h.note(suite, "build an image with %s", strings.Join(changes, ", "))
	h.AllowImage(name)
	if h.fake != nil {
		h.fake.AddImage(name, image.Entrypoint...)
		return name, nil
	}
	// An engine finishes a call whose caller has gone, and might do so after the cleanup.
	return name, h.Engine.DeriveImage(context.WithoutCancel(ctx), h.Run, h.config.Image, name, cmp.Or(image.Script, ":"), changes...)
}
