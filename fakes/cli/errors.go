package cli

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// An exitError chooses the exit status. Without a cause it prints nothing.
type exitError struct {
	status int
	cause  error
}

func exit(status int, cause error) error {
	if status == 0 && cause == nil {
		return nil
	}
	return &exitError{status, cause}
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return ""
	}
	return e.cause.Error()
}

func (e *exitError) Unwrap() error { return e.cause }

// A message keeps the real command's wording, capital letter and all.
type message string

func (m message) Error() string { return string(m) }

func messagef(format string, args ...any) error { return message(fmt.Sprintf(format, args...)) }

// An apiError is the engine's refusal of a call.
type apiError struct {
	status  int
	message string
}

func (e *apiError) Error() string { return daemonPrefix + e.message }

const daemonPrefix = "Error response from daemon: "

func hasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*apiError](err)
	return ok && refusal.status == status
}

func notFound(err error) bool { return hasStatus(err, http.StatusNotFound) }

// report prints an error and returns its exit status.
func (s *session) report(err error) int {
	status := 1
	if s.Podman {
		status, err = s.podmanError(err)
	}
	if chosen, ok := errors.AsType[*exitError](err); ok {
		status = chosen.status
	}
	if text := err.Error(); text != "" {
		_, _ = fmt.Fprintln(s.Stderr, s.dialect("", "Error: ")+text)
	}
	return status
}

// unmodelled reports arguments that the real command may well accept.
func (s *session) unmodelled(arguments string) error {
	what := strings.TrimSpace(s.program() + " " + strings.TrimSpace(arguments))
	s.notify(what)
	return fmt.Errorf("the fake CLI does not model %q", what)
}

func (s *session) notify(what string) {
	s.reporting.Lock()
	defer s.reporting.Unlock()
	if s.Unmodelled != nil {
		s.Unmodelled(what)
	}
}
