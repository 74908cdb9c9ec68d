package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
)

// progress gives a terminal one line that is redrawn, and a log a plain line now
// and then. If verbose, it also shows each failure as it comes.
type progress struct {
	out               io.Writer
	run               *runner.Run
	terminal, verbose bool
	done, failing     int
}

func newProgress(out io.Writer, r *runner.Run, verbose bool) *progress {
	file, isFile := out.(*os.File)
	return &progress{out: out, run: r, verbose: verbose, terminal: isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

func (p *progress) tell(c report.Check) {
	p.clear()
	p.done++
	if p.run.Header.Status(c) != report.StatusPass {
		if p.failing++; p.verbose {
			render.Failure(p.out, c)
			fmt.Fprintln(p.out)
		}
	}
	total := len(p.run.Checks)
	count := fmt.Sprintf("%d of %d checks done, %d failing", p.done, total, p.failing)
	const width, logStep = 24, 100
	if p.terminal {
		filled := width * p.done / total
		fmt.Fprintf(p.out, "[%s%s] %s", strings.Repeat("#", filled), strings.Repeat(".", width-filled), count)
	} else if p.done%logStep == 0 {
		fmt.Fprintln(p.out, count)
	}
}

func (p *progress) clear() {
	if p.terminal {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}
