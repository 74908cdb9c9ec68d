package spec

import (
	"fmt"
	"path"
	"strings"
	"time"
)

// Stage says how far a failed check got.
type Stage string

// The stages. Only at the last was the promise judged.
const (
	// StageSetup is a failed open, serve or other precondition.
	StageSetup Stage = "setup"
	// StageControl is a contrasting case that misbehaved.
	StageControl Stage = "control"
	// StagePromise means that the statement is false.
	StagePromise Stage = "promise"
)

// Failure is why a check failed.
type Failure struct {
	Stage         Stage
	Expected, Got string
	// BlockedBy is the contract to mend first, if there is one. Before
	// StagePromise, it is the one that is really broken.
	BlockedBy string
	// Location is the line that failed, as "folder/file.go:line".
	Location string
	// At is when. Whatever the check did later only served to find the cause.
	At time.Time
}

const (
	expectedPrefix = "expected  "
	gotPrefix      = "\ngot       "
)

func (f Failure) String() string { return expectedPrefix + f.Expected + gotPrefix + f.Got }

// ParseFailure splits the message of a failed spec. The [Failure] in the spec's
// report has the same fields, and more.
func ParseFailure(message string) (expected, got string) {
	_, rest, _ := strings.Cut(message, expectedPrefix)
	if expected, got, ok := strings.Cut(rest, gotPrefix); ok {
		return expected, got
	}
	return "", message
}

func location(file string, line int) string {
	return fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(file)), path.Base(file), line)
}
