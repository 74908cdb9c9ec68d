package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

const (
	// failureStatus tells our own failure from a program's, as docker run does.
	failureStatus = 125
	// signalStatus plus a signal's number is the status of a process that it ended.
	signalStatus = 128
)

// interruption is the cause of a context that a signal ended.
type interruption struct{ syscall.Signal }

func (i interruption) Error() string { return i.String() }

// session is an open sandbox, and the signals that are meant for it.
type session struct {
	*sandbox.Sandbox
	signals <-chan os.Signal
}

// inSandbox opens the selected sandbox for run, takes the exit path whatever
// happens, and turns run's status into the program's.
func inSandbox(cmd *cobra.Command, run func(session) (int, error)) error {
	manager, err := newManager(cmd)
	if err != nil {
		return exitError{failureStatus, err}
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	// A reader that has gone must be an error, so that the command is killed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	defer manager.Shutdown()

	ctx, stop := untilSignal(cmd.Context(), signals, nil)
	box, err := manager.Open(ctx, selectedTask(cmd))
	err = errors.Join(err, stop())
	status := 0
	if err == nil {
		for _, warning := range box.Warnings() {
			fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
		}
		status, err = run(session{box, signals})
	}

	var interrupted interruption
	switch {
	case errors.As(err, &interrupted):
		return exitError{status: signalStatus + int(interrupted.Signal)}
	case errors.Is(err, syscall.EPIPE):
		return exitError{status: signalStatus + int(syscall.SIGPIPE)}
	case err != nil:
		return exitError{failureStatus, err}
	case status != 0:
		return exitError{status: status}
	}
	return nil
}

// untilSignal returns a context that a signal ends. If first is not nil, the
// first signal goes there instead. stop returns the interruption, if any.
func untilSignal(parent context.Context, signals <-chan os.Signal, first chan<- os.Signal) (_ context.Context, stop func() error) {
	ctx, cancel := context.WithCancelCause(parent)
	var cause error
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case got := <-signals:
				if first == nil {
					cause = interruption{got.(syscall.Signal)}
					cancel(cause)
					return
				}
				first <- got
				first = nil
			}
		}
	}()
	return ctx, func() error { cancel(nil); <-done; return cause }
}
