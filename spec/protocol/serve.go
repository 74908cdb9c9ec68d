package protocol

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
)

// Adapter forwards each operation to an implementation. Its functions are
// called concurrently. One that is nil, or that returns an error matching
// [errors.ErrUnsupported], is answered as unsupported.
type Adapter struct {
	// Handshake needs no Protocol: Serve fills it in.
	Handshake Handshake
	// Greet, if set, answers in place of Handshake, for an implementation that
	// follows the edition that it is asked for.
	Greet func(context.Context, HandshakeParams) (Handshake, error)

	Start     func(context.Context, StartParams) error
	Turn      func(context.Context) error
	Open      func(context.Context, OpenParams) (OpenResult, error)
	Exec      func(context.Context, ExecParams) (ExecResult, error)
	Job       func(context.Context, JobParams) (JobResult, error)
	Close     func(context.Context, CloseParams) error
	Settle    func(context.Context) error
	IdleSweep func(context.Context) error
	ConfigGet func(context.Context, ConfigGetParams) (ConfigGetResult, error)
	ConfigSet func(context.Context, ConfigSetParams) error
	Serve     func(context.Context, ServeParams) (ServeResult, error)
	Settings  func(context.Context) (SettingsResult, error)
	Routes    func(context.Context, RoutesParams) (RoutesResult, error)

	ConfigCommand func(context.Context, ConfigCommandParams) (ConfigCommandResult, error)
}

// Serve answers the requests on in until it ends, waits for the answers still
// owed, and returns. The caller then takes the implementation's own exit path.
// Each operation gets ctx.
func Serve(ctx context.Context, in io.Reader, out io.Writer, a Adapter) error {
	var (
		running  sync.WaitGroup
		mu       sync.Mutex
		writeErr error
	)
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, MaxLine+1)
	encoder := json.NewEncoder(out)
	var readErr error
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var req Request
		if readErr = json.Unmarshal(lines.Bytes(), &req); readErr != nil {
			break
		}
		running.Go(func() {
			resp := a.answer(ctx, req)
			mu.Lock()
			defer mu.Unlock()
			if writeErr == nil {
				writeErr = encoder.Encode(resp)
			}
		})
	}
	running.Wait()
	if err := errors.Join(readErr, lines.Err()); err != nil {
		return fmt.Errorf("reading a request (one JSON object per line, up to %d MiB): %w", MaxLine>>20, err)
	}
	if writeErr != nil {
		return fmt.Errorf("writing a response: %w", writeErr)
	}
	return nil
}

func (a Adapter) answer(ctx context.Context, req Request) Response {
	resp := Response{ID: req.ID}
	result, err := a.dispatch(ctx, req)
	if err == nil {
		resp.Result, err = json.Marshal(result)
	}
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		resp.Unsupported = new(err.Error())
	case err != nil:
		resp.Error = new(err.Error())
	}
	return resp
}

func (a Adapter) dispatch(ctx context.Context, req Request) (any, error) {
	switch req.Op {
	case OpHandshake:
		return query(ctx, req, a.greet)
	case OpStart:
		return command(ctx, req, a.Start)
	case OpTurn:
		return signal(ctx, req, a.Turn)
	case OpOpen:
		return query(ctx, req, a.Open)
	case OpExec:
		return query(ctx, req, a.Exec)
	case OpJob:
		return query(ctx, req, a.Job)
	case OpClose:
		return command(ctx, req, a.Close)
	case OpSettle:
		return signal(ctx, req, a.Settle)
	case OpIdleSweep:
		return signal(ctx, req, a.IdleSweep)
	case OpConfigGet:
		return query(ctx, req, a.ConfigGet)
	case OpConfigSet:
		return command(ctx, req, a.ConfigSet)
	case OpConfigCommand:
		return query(ctx, req, a.ConfigCommand)
	case OpServe:
		return query(ctx, req, a.Serve)
	case OpSettings:
		if a.Settings == nil {
			return nil, absent(req)
		}
		return a.Settings(ctx)
	case OpRoutes:
		return query(ctx, req, a.Routes)
	default:
		return nil, absent(req)
	}
}

func (a Adapter) greet(ctx context.Context, p HandshakeParams) (h Handshake, err error) {
	if h = a.Handshake; a.Greet != nil {
		h, err = a.Greet(ctx, p)
	}
	h.Protocol = Version
	return h, err
}

func absent(req Request) error {
	return fmt.Errorf("%w: %s", errors.ErrUnsupported, req.Op)
}

// query serves an operation with parameters and a result.
func query[P, R any](ctx context.Context, req Request, f func(context.Context, P) (R, error)) (any, error) {
	if f == nil {
		return nil, absent(req)
	}
	var params P
	if len(req.Params) > 0 {
		if err := json.Unmarshal(req.Params, &params); err != nil {
			return nil, fmt.Errorf("reading the parameters of %s: %w", req.Op, err)
		}
	}
	return f(ctx, params)
}

// command serves an operation with parameters alone.
func command[P any](ctx context.Context, req Request, f func(context.Context, P) error) (any, error) {
	if f == nil {
		return nil, absent(req)
	}
	return query(ctx, req, func(ctx context.Context, p P) (struct{}, error) { return struct{}{}, f(ctx, p) })
}

// signal serves an operation with neither.
func signal(ctx context.Context, req Request, f func(context.Context) error) (any, error) {
	if f == nil {
		return nil, absent(req)
	}
	return struct{}{}, f(ctx)
}
