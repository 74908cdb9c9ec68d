// Package gitrepo reads the history of a user's repository and exports its
// revisions. It writes to none of the repository's work tree, index and refs.
package gitrepo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Repo is a repository with a work tree.
type Repo struct {
	// Top is the root of the work tree, and Prefix the way from there to the folder that was opened.
	Top, Prefix string
	gitDir      string
	shallow     bool
}

const deepen = "The clone is shallow: fetch its history with git fetch --unshallow (fetch-depth: 0 in actions/checkout)."

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, fmt.Errorf("comparing revisions needs git; install it: %w", err)
	}
	out, err := output(Command(ctx, "", "git", "-C", dir, "rev-parse", "--is-shallow-repository", "--absolute-git-dir", "--show-toplevel", "--show-prefix"))
	fields := strings.Split(out, "\n")
	if err != nil || len(fields) != 4 {
		return nil, fmt.Errorf("%s is not in the work tree of a git repository: %w\n"+
			"Name a clone. For two plain folders, use run --json on each, and then compare", dir, cmp.Or(err, errors.New("its path has a line break")))
	}
	return &Repo{shallow: fields[0] == "true", gitDir: fields[1], Top: fields[2], Prefix: fields[3]}, nil
}

// Command is a program that cannot find a repository through the variables that
// git sets for a hook. It ends with its children when ctx does, and not by the
// terminal's Ctrl-C, which would pass for a failure of its own.
func Command(ctx context.Context, dir, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay = dir, &syscall.SysProcAttr{Setsid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}, name)
	})
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(string(failed.Stderr)))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// gitIn runs git on a work tree, without the settings by which it would run a
// hook, start a daemon, leave files out or write beside the user's index.
func (r *Repo) gitIn(ctx context.Context, tree string, args ...string) *exec.Cmd {
	return Command(ctx, tree, "git", append([]string{"--git-dir", r.gitDir, "--work-tree", tree, "--no-optional-locks",
		"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false",
		"-c", "core.sparseCheckout=false", "-c", "core.ignoreStat=false", "-c", "submodule.recurse=false"}, args...)...)
}

func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	return output(r.gitIn(ctx, r.Top, args...))
}

// Resolve returns the full hash of a commit.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	// In two steps, since a suffix would become part of a search such as ":/text".
	hash, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
	if err == nil && !strings.HasPrefix(hash, "^") {
		if hash, err = r.git(ctx, "rev-parse", "--verify", "--quiet", hash+"^{commit}"); err == nil {
			return hash, nil
		}
	}
	next := "Check the name with git log, or get the commit with git fetch."
	if r.shallow {
		next = deepen
	}
	return "", fmt.Errorf("%s has no commit %q\n%s", filepath.Join(r.Top, r.Prefix), revision, next)
}

// MergeBase returns the last commit that two have in common.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	if err := r.whole(ctx, a+"..."+b); err != nil {
		return "", err
	}
	hash, err := r.git(ctx, "merge-base", a, b)
	if err != nil {
		return "", fmt.Errorf("%.12s and %.12s have no commit in common", a, b)
	}
	return hash, nil
}

// whole refuses a range of which a shallow clone has only a part.
func (r *Repo) whole(ctx context.Context, commits string) error {
	if !r.shallow {
		return nil
	}
	cut, err := r.git(ctx, "rev-list", "--max-parents=0", "--max-count=1", commits, "--")
	if cut != "" {
		return fmt.Errorf("the history between the two revisions is cut off at %.12s\n%s", cut, deepen)
	}
	return err
}

// Precedes says whether a commit is known to be another, or one of its ancestors.
func (r *Repo) Precedes(ctx context.Context, ancestor, commit string) bool {
	_, err := r.git(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

// Diverged says whether base is known to have commits that head lacks.
func (r *Repo) Diverged(ctx context.Context, base, head string) bool {
	common, err := r.MergeBase(ctx, base, head)
	return err == nil && common != base
}

// Suspects returns bad and those of its ancestors that no good commit has.
// Those that split them most evenly come first.
func (r *Repo) Suspects(ctx context.Context, bad string, good []string) (hashes []string, err error) {
	if err := r.whole(ctx, good[0]+".."+bad); err != nil {
		return nil, err
	}
	out, err := r.git(ctx, slices.Concat([]string{"rev-list", "--bisect-all", bad, "--not"}, good, []string{"--"})...)
	for line := range strings.Lines(out) {
		hashes = append(hashes, strings.Fields(line)[0])
	}
	return hashes, err
}

// Subject returns the first line of a commit's message.
func (r *Repo) Subject(ctx context.Context, hash string) string {
	out, _ := r.git(ctx, "rev-list", "--max-count=1", "--format=%s", hash, "--")
	_, subject, _ := strings.Cut(out, "\n")
	return subject
}
