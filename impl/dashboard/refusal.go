package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/oauth2"
)

// Any other error of a provider's methods means that the provider is at fault.
var (
	errRejected   = errors.New("rejected")
	errNotAllowed = errors.New("not allowed")
)

// refusal is a provider's no, in its own words.
type refusal struct{ doing, code, reason string }

func (r refusal) Error() string {
	return fmt.Sprintf("%s: the provider refused with %.100q: %.300q", r.doing, r.code, r.reason)
}

func (refusal) Unwrap() error { return errRejected }

// tokenError tells a refusal from an outage. Providers agree on neither the
// code nor the status of a refusal, so it is outages that are recognized. faults
// are further codes that the visitor cannot mend by trying again.
func tokenError(doing string, err error, faults ...string) error {
	answer, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered || slices.Contains(append(faults, "server_error", "temporarily_unavailable"), answer.ErrorCode) {
		return fmt.Errorf("%s: %w", doing, err)
	}
	status := answer.Response.StatusCode
	if status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500 && answer.ErrorCode != "invalid_grant" {
		return fmt.Errorf("%s: %w", doing, err)
	}
	return refusal{doing, cmp.Or(answer.ErrorCode, answer.Response.Status), answer.ErrorDescription}
}

// mayBeAboutScope leaves out only a visitor's own no and a spent code, since
// providers refuse a scope under many names.
func mayBeAboutScope(err error) bool {
	r, refused := errors.AsType[refusal](err)
	return refused && !slices.Contains([]string{"", "access_denied", "invalid_grant"}, r.code)
}
