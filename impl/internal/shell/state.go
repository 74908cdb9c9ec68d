package shell

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// state is what carries over from one command to the next. It lives only in
// this process's memory, because it holds forwarded values.
type state struct {
	dir string
	// exports is the last saved "declare -px", or empty for the image's environment.
	exports string
	// given lists every export that the pool's user has asked for. The first
	// applied of them are already part of exports.
	given   []string
	applied int
	// started says that the start-up files have been read, and bashEnv that
	// BASH_ENV's is safe to read again.
	started, bashEnv bool
}

// imageExports restores the environment that docker exec gave the kept shell.
const imageExports = `while TMOUT= IFS= read -rd '' __hs_entry; do export -- "$__hs_entry"; done <"/proc/$PPID/environ"`

// setup returns the bash that restores the state, with more for its variables,
// and readies a script.
func (s state) setup(home, more, script string) string {
	return fmt.Sprintf("__hs_script=%s __hs_dir=%s __hs_home=%s __hs_exports=%s __hs_given=%s __hs_bash_env=%t\n%s",
		Quote(script), Quote(s.dir), Quote(home), Quote(cmp.Or(s.exports, imageExports)),
		Quote(strings.Join(s.given[s.applied:], "")+more), s.bashEnv, setupScript)
}

// Export sets variables for the commands to come. The names must be valid in
// bash. A value that was given before is left as the commands have left it.
func (p *Pool) Export(variables map[string]string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if old, ok := p.exported[name]; !ok || old != variables[name] {
			p.exported[name] = variables[name]
			p.state.given = append(p.state.given, "export "+name+"="+Quote(variables[name])+"\n")
		}
	}
}

// Setup returns the bash that gives a shell the directory and the variables of
// the next command, once there has been one.
func (p *Pool) Setup() string { return p.snapshot("").setup(p.options.Home, "", "") }

func (p *Pool) snapshot(session string) state {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.state
	if session != "" {
		s.dir = cmp.Or(p.dirs[session], p.options.Home)
	}
	return s
}

// save keeps only what a command changed, so that a slow command does not undo
// the work of a quick one that ran beside it.
func (p *Pool) save(session string, before state, end ending) {
	if !strings.HasPrefix(end.dir, "/") {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if end.exports != before.exports || before.applied < len(before.given) {
		p.state.exports, p.state.applied = end.exports, len(before.given)
	}
	if end.dir != before.dir && session != "" {
		p.dirs[session] = end.dir
	} else if end.dir != before.dir {
		p.state.dir = end.dir
		p.options.Moved(end.dir)
	}
}
