package shell

import (
	"context"
	"errors"
	"strings"
	"time"
)

// startupLimit bounds the reading of the profile, and that of BASH_ENV's file.
const startupLimit = 10 * time.Second

// startUp reads the start-up files before the pool's first command.
func (p *Pool) startUp(ctx context.Context) error {
	select {
	case p.startingUp <- struct{}{}:
		defer func() { <-p.startingUp }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	s := p.snapshot("")
	if s.started {
		return nil
	}
	_, err := p.source(ctx, &s, "the profile", profileScript)
	if err == nil && (s.exports == "" || strings.Contains(s.exports, " BASH_ENV=")) {
		s.bashEnv, err = p.source(ctx, &s, "BASH_ENV", `eval ". \"$BASH_ENV\"" >/dev/null 2>&1 || :`)
	}
	if err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.state.exports, p.state.bashEnv, p.state.started = s.exports, s.bashEnv, true
	}
	return err
}

// source adds to s what a script exports, and reports whether it came to its end.
func (p *Pool) source(ctx context.Context, s *state, name, script string) (bool, error) {
	end, err := p.run(ctx, Command{Script: script, Timeout: startupLimit}, *s)
	switch {
	case errors.Is(err, ErrLost): // The caller's own command has not run.
		return false, &StartError{Output: "the connection ended while it read " + name}
	case err != nil && !errors.Is(err, ErrTimeout):
		return false, err
	case end.dir == "":
		p.options.Logger.WarnContext(ctx, "commands go without "+name+", which ends its shell or takes over "+startupLimit.String())
		return false, nil
	}
	s.exports = end.exports
	return true, nil
}
