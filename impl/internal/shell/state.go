package shell

import (
	"maps"
	"slices"
	"strings"
)

// state is what carries over from one command to the next. It lives only in
// this process's memory, because it holds forwarded values.
type state struct {
	dir string
	// exports is a bash word for the last saved "export -p", or empty.
	exports string
	// given lists every export that the pool's user has asked for. The first
	// applied of them are already part of exports.
	given   []string
	applied int
}

// setup returns the bash that restores the state.
func (s state) setup(home string) string {
	exports := s.exports
	if exports == "" {
		exports = `"$__hs_base"`
	}
	return "{ eval " + exports + "\n" + strings.Join(s.given[s.applied:], "") +
		"__hs_enter " + Quote(s.dir) + " " + Quote(home) + "; } 2>/dev/null\n"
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

// Dir returns the folder in which the next command starts, if it still exists.
func (p *Pool) Dir() string { return p.snapshot().dir }

func (p *Pool) snapshot() state {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state
}

// save keeps only what a command changed, so that a slow command does not undo
// the work of a quick one that ran beside it.
func (p *Pool) save(before state, end ending) {
	if !strings.HasPrefix(end.dir, "/") {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if end.exports != before.exports || before.applied < len(before.given) {
		p.state.exports, p.state.applied = end.exports, len(before.given)
	}
	if end.dir != before.dir {
		p.state.dir = end.dir
		p.options.Moved(end.dir)
	}
}
