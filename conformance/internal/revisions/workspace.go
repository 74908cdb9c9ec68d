// Package revisions judges revisions of a repository against each other: two of
// them for diff, and as many as it takes for bisect.
package revisions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/gitrepo"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/hermes"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Options say how a revision is judged.
type Options struct {
	// Run is as for a run on the work tree.
	Run runner.Options
	// Repo holds the files of Run.Command. Run.Hermes is the alternative.
	Repo string
	// Build is a shell command to run in each revision first.
	Build string
	// Watch is told of each batch of checks that begins, and returns whom to tell
	// of its results, and of its end.
	Watch func(title string, header report.Report, checks []spec.Check) (tell func(report.Check), done func())
}

// workspace is a repository and the temporary folder for its revisions. It must be closed.
type workspace struct {
	Options
	*gitrepo.Repo
	temp string
	runs []*runner.Run
}

// unjudgeable is the fault of one revision, which another may not have.
type unjudgeable struct{ error }

func openWorkspace(ctx context.Context, o Options) (*workspace, error) {
	if _, err := runner.New(o.Run); err != nil {
		return nil, err
	}
	repo, err := gitrepo.Open(ctx, cmp.Or(o.Run.Hermes, o.Repo))
	if err != nil {
		return nil, err
	}
	if o.Run.Hermes != "" {
		// An exported revision has no virtual environment.
		python, err := hermes.FindPython(ctx, o.Run.Hermes, o.Run.Python)
		if err != nil {
			return nil, err
		}
		o.Run.Python = python.Executable
	}
	w := &workspace{Options: o, Repo: repo}
	parent, err := filepath.Abs(cmp.Or(o.Run.WorkDir, os.TempDir()))
	if err == nil {
		err = os.MkdirAll(parent, 0o755)
	}
	if err == nil {
		w.temp, err = os.MkdirTemp(parent, "hermes-conformance-revisions-")
	}
	if err != nil {
		return nil, fmt.Errorf("making a folder for the revisions (--work-dir chooses another): %w", err)
	}
	return w, nil
}

// close removes all that was made, and returns the error to report for work that ended with err.
func (w *workspace) close(ctx context.Context, err error) error {
	if ctx.Err() != nil && err != nil {
		err = errors.New("interrupted")
	}
	err = errors.Join(err, w.closeRuns(ctx))
	if os.RemoveAll(w.temp) == nil {
		return err
	}
	// A build may leave folders read-only, as Go's module cache is.
	_ = filepath.WalkDir(w.temp, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return errors.Join(err, os.RemoveAll(w.temp))
}

func (w *workspace) closeRuns(ctx context.Context) (err error) {
	for _, r := range w.runs {
		err = errors.Join(err, r.Close(ctx))
	}
	w.runs = nil
	return err
}

// checkOut puts a commit, or for "" the work tree, in the folder of this name, builds
// it, and returns the options that judge it there.
func (w *workspace) checkOut(ctx context.Context, hash, name string) (o runner.Options, err error) {
	tree := filepath.Join(w.temp, name)
	if hash == "" {
		err = w.Copy(ctx, tree)
	} else {
		err = w.Export(ctx, hash, tree)
	}
	if err != nil {
		return o, err
	}
	dir := filepath.Join(tree, w.Prefix)
	if _, err := os.Stat(dir); err != nil {
		return o, unjudgeable{fmt.Errorf("in the repository %s it has no folder %s", w.Top, w.Prefix)}
	}
	if err := w.build(ctx, dir); err != nil {
		return o, unjudgeable{err}
	}
	o = w.Run
	o.Env = w.relocateEnv(tree)
	if o.Hermes != "" {
		o.Hermes = dir
	} else if o.Command, err = w.relocateCommand(tree); err != nil {
		return o, unjudgeable{err}
	}
	return o, nil
}

func (w *workspace) build(ctx context.Context, dir string) error {
	if w.Build == "" {
		return nil
	}
	// With a file in place of a pipe, nothing waits for a daemon that the build has started.
	log, err := os.Create(filepath.Join(w.temp, "build.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := gitrepo.Command(ctx, dir, "sh", "-c", w.Build)
	cmd.Stdout, cmd.Stderr = log, log
	if err = cmd.Run(); cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
	if err == nil {
		return nil
	}
	tail := make([]byte, 2000)
	info, _ := log.Stat()
	n, _ := log.ReadAt(tail, max(0, info.Size()-int64(len(tail))))
	return fmt.Errorf("the build failed: %w%s", err, strings.ReplaceAll(strings.TrimRight("\n"+string(tail[:n]), "\n"), "\n", "\n  | "))
}

// prepare readies a run, which lasts until closeRuns.
func (w *workspace) prepare(ctx context.Context, o runner.Options) (*runner.Run, error) {
	r, err := runner.New(o)
	if err != nil {
		return nil, err
	}
	w.runs = append(w.runs, r)
	steps := r.Steps()
	for i, step := range steps {
		if _, err := step.Do(ctx); err != nil && i == len(steps)-1 {
			return nil, unjudgeable{err} // The adapter's step. The others are about this machine.
		} else if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// results are by the id of the check.
type results map[string]report.Check

// judge runs some checks. Without a title it shows no progress.
func (w *workspace) judge(ctx context.Context, r *runner.Run, title string, checks []spec.Check) (results, error) {
	all := results{}
	if len(checks) == 0 {
		return all, nil
	}
	tell, done := func(report.Check) {}, func() {}
	if title != "" {
		tell, done = w.Watch(title, r.Header, checks)
	}
	defer done()
	if err := r.Each(ctx, checks, func(c report.Check) error {
		all[c.ID] = c
		tell(c)
		return nil
	}); err != nil {
		return nil, unjudgeable{err}
	}
	return all, nil
}

// blame names the revision that cannot be judged, and the next step.
func blame(err error, revision, next string) error {
	if _, ok := errors.AsType[unjudgeable](err); ok {
		return fmt.Errorf("%s cannot be judged: %w\n%s", revision, err, next)
	}
	return err
}

func where(checks []spec.Check, holds func(id string) bool) (some []spec.Check) {
	for _, c := range checks {
		if holds(c.ID) {
			some = append(some, c)
		}
	}
	return some
}

func passed(c report.Check) bool { return c.WithoutBaseline().Outcome == report.Pass }

// broken says that the promise was judged, and is false.
func broken(c report.Check) bool { return c.Outcome == report.Fail && !c.Unreached() }
