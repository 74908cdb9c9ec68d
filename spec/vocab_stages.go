package spec

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// trial is one run of a check. It stands in for Gomega's default instance, so
// that a failed Expect becomes a Failure with the stage that the check is at.
type trial struct {
	Gomega
	// stage is empty in the check's own lines, which state the promise.
	stage     Stage
	blockedBy string
	// described is what a matcher of ours last said of a mismatch.
	described *Failure
	// traps are the faults in force, and launches counts the agents.
	traps    []Trap
	launches int
	// searching is set while the cause of a failure is looked for.
	searching bool
}

// Inner lets Gomega's own functions find the instance.
func (t *trial) Inner() Gomega { return t.Gomega }

// beginTrial makes a new trial Gomega's default instance, until end is called.
func beginTrial() (t *trial, end func()) {
	t = &trial{}
	t.Gomega = NewGomega(func(message string, _ ...int) {
		if t.described != nil && strings.Contains(message, t.described.String()) {
			t.raise(*t.described)
		}
		t.raise(Failure{Got: message})
	})
	usual := Default
	Default = t
	return t, func() { Default = usual }
}

// judge runs a check, and returns its failure, if any.
func judge(ctx context.Context, h Harness, body func(*World)) *Failure {
	t, end := beginTrial()
	defer end()

	w := newWorld(ctx, h, t)
	failure := attempt(func() {
		body(w)
		w.finish()
	})
	if failure == nil {
		return nil
	}
	for _, trap := range t.traps {
		trap.Release()
	}
	// A broken promise says more than a control that failed beside it.
	if failure.Stage != StagePromise {
		late := attempt(w.finish)
		if late == nil || late.Stage != StagePromise {
			return failure
		}
		failure = late
	}
	// The search for a cause must not turn a failure into a skip.
	if record, ok := h.(interface{ Seal() }); ok {
		record.Seal()
	}
	return w.behind(failure)
}

// behind returns the failure of the first thing presumed that does not hold, or
// else the one given, with the contract that it follows from.
func (w *World) behind(failure *Failure) *Failure {
	for _, contrast := range w.presumed {
		if basis := w.trial.search(contrast); basis != nil {
			return basis
		}
	}
	if w.groundwork != nil && failure.Stage == StagePromise {
		if basis := w.trial.search(w.groundwork); basis != nil {
			failure.BlockedBy = basis.BlockedBy
		}
	}
	return failure
}

func (t *trial) raise(f Failure) {
	f.Stage, f.Location, f.At = cmp.Or(t.stage, StagePromise), cmp.Or(f.Location, contractLine()), time.Now()
	if f.Stage != StagePromise {
		f.BlockedBy = t.blockedBy
	}
	panic(&f)
}

// attempt returns the failure that ends a step. Any other panic is a fault of the suite's own.
func attempt(step func()) (failure *Failure) {
	defer func() {
		cause := recover()
		if failure, _ = cause.(*Failure); cause != nil && failure == nil {
			panic(cause)
		}
	}()
	step()
	return nil
}

// contractLine returns the innermost line of the stack that is part of a contract, if any is.
func contractLine() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	own, _ := frames.Next()
	for {
		frame, more := frames.Next()
		vocabulary := path.Dir(frame.File) == path.Dir(own.File) && strings.HasPrefix(path.Base(frame.File), "vocab_")
		if !more || strings.HasSuffix(frame.Function, "/spec.judge") {
			return ""
		}
		if !vocabulary && !strings.HasPrefix(frame.Function, "github.com/onsi/") {
			return location(frame.File, frame.Line)
		}
	}
}

func (t *trial) at(stage Stage, blockedBy string, steps func()) {
	defer func(stage Stage, blockedBy string) { t.stage, t.blockedBy = stage, blockedBy }(t.stage, t.blockedBy)
	t.stage, t.blockedBy = stage, blockedBy
	steps()
}

// Given runs steps that must work before the promise can be judged. If they
// fail, it is the named contract that is broken.
func (w *World) Given(contract string, steps func()) { w.trial.at(StageSetup, contract, steps) }

// Control runs the case that contrasts with a "must not", so that an
// implementation that does nothing passes nothing. If it fails, it is the named
// contract that is broken.
func (w *World) Control(contract string, steps func()) {
	By("the control")
	w.trial.at(StageControl, contract, steps)
}

// promised runs steps whose success is itself the promise, and no precondition.
// Where another check presumes them, they remain its precondition.
func (w *World) promised(steps func()) {
	w.trial.at(cmp.Or(w.trial.stage, StagePromise), w.trial.blockedBy, steps)
}

// relying is for the vocabulary's own expectations: they are preconditions,
// unless the check has said otherwise.
func (w *World) relying(contract string, steps func()) {
	w.trial.at(cmp.Or(w.trial.stage, StageSetup), cmp.Or(contract, w.trial.blockedBy), steps)
}

// presumes names a more basic contract, with a short check of it. That runs only
// if the promise fails. If it fails too, the promise was never put to the test.
func (w *World) presumes(contract string, basis func(*World)) {
	w.presumed = append(w.presumed, func() {
		By("a look at what the check presumes")
		w.Given(contract, func() { w.afresh(basis) })
	})
}

// follows is presumes for a promise that is judged either way: if the other
// contract is broken too, that is the one to mend first.
func (w *World) follows(contract string, basis func(*World)) {
	w.groundwork = func() {
		By("a look at what the promise is built on")
		w.Given(contract, func() { w.afresh(basis) })
	}
}

// afresh runs steps in a profile of their own, which shares no container with this one.
func (w *World) afresh(steps func(*World)) {
	other := newWorld(w.ctx, w.harness, w.trial)
	failure := attempt(func() {
		steps(other)
		other.finish()
	})
	if failure != nil {
		panic(other.behind(failure))
	}
}

func step(format string, args ...any) { By(fmt.Sprintf(format, args...)) }
