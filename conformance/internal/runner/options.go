package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// The engines.
const (
	Fake   = "fake"
	Docker = "docker"
)

const (
	maxJobs  = 256
	maxScale = 100
)

// Options describe a run. A zero value means the default.
type Options struct {
	// Command starts the adapter. Hermes, a checkout, is the alternative.
	Command        []string
	Hermes, Python string

	// Catalogue is every check that the suite has. The default is spec.Catalogue().
	Catalogue []spec.Check
	// Added are those of Catalogue that are a fork's own.
	Added []spec.Check
	// Edition overrides the handshake's. Revision leaves out the checks of later ones.
	Edition  string
	Revision int

	Engine, Level       string
	Only, Skip, Require []string
	RequireFeature      []string
	Shard               *report.Shard
	Jobs                int
	Seed                int64
	Image, WorkDir      string
	Keep                bool
	// FailFast ends the run at the first check that fails the gate.
	FailFast bool
	// NoSharing starts every agent anew: none serves several checks, and none is forked.
	NoSharing bool
	// MostlyFailing skips the attempt to share, since each failure is confirmed alone.
	MostlyFailing bool
	// MayLack lets a glob match nothing, since another revision had what it names.
	MayLack bool
	// Env holds NAME or NAME=VALUE.
	Env          []string
	TimeoutScale float64
	Baseline     string

	// Version is the suite's own.
	Version string
	// Rerun returns the command line that runs one check again.
	Rerun func(id string) string
	// Log takes notices, such as that of a pull.
	Log io.Writer
}

// complete checks the options and fills in the defaults.
func (o *Options) complete() error {
	o.Engine = cmp.Or(o.Engine, Fake)
	// Checks mostly wait, for a process to start or for a timeout.
	o.Jobs = cmp.Or(o.Jobs, min(4*runtime.GOMAXPROCS(0), 32))
	o.Seed = cmp.Or(o.Seed, 1+rand.Int64N(math.MaxInt32))
	o.TimeoutScale = cmp.Or(o.TimeoutScale, 1)
	if o.Log == nil {
		o.Log = io.Discard
	}
	switch {
	case o.Engine != Fake && o.Engine != Docker:
		return fmt.Errorf("the engine is %s or %s, not %q", Fake, Docker, o.Engine)
	case o.Jobs < 1 || o.Jobs > maxJobs:
		return fmt.Errorf("the number of jobs is 1 to %d, not %d", maxJobs, o.Jobs)
	case !(o.TimeoutScale > 0 && o.TimeoutScale <= maxScale):
		return fmt.Errorf("the timeout scale is above 0 and at most %d, not %g", maxScale, o.TimeoutScale)
	case (o.Hermes == "") == (len(o.Command) == 0):
		return errors.New("give either an adapter command or a Hermes checkout")
	case o.Python != "" && o.Hermes == "":
		return errors.New("a Python interpreter only goes with a Hermes checkout (--hermes DIR)")
	}
	if err := o.completeSelection(); err != nil {
		return err
	}
	var areas []string
	features := []string{protocol.FeatureRaw, protocol.FeatureSessions, protocol.FeatureInsecureFlag, protocol.FeatureSettings, protocol.FeatureRoutes}
	for _, c := range o.Catalogue {
		areas, features = append(areas, c.Area), append(features, Features(c)...)
	}
	return cmp.Or(checkRequired("area", o.Require, areas), checkRequired("feature", o.RequireFeature, features))
}

// completeSelection is the part of complete that Select needs.
func (o *Options) completeSelection() (err error) {
	o.Level = cmp.Or(o.Level, string(spec.Hardened))
	if o.Catalogue == nil {
		o.Catalogue = spec.Catalogue()
	}
	switch {
	case o.Level != string(spec.Core) && o.Level != string(spec.Hardened):
		return fmt.Errorf("the level is %s or %s, not %q", spec.Core, spec.Hardened, o.Level)
	case o.Revision < 0 || o.Revision > spec.Revision:
		return fmt.Errorf("the revision is 1 to %d, not %d", spec.Revision, o.Revision)
	case o.Edition != "":
		_, err = namedEdition(o.Edition)
	}
	return err
}

func checkRequired(kind string, required, known []string) error {
	slices.Sort(known)
	for _, name := range required {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no %s %q to require; the %[1]ss are %[3]s", kind, name, strings.Join(slices.Compact(known), ", "))
		}
	}
	return nil
}

// Inputs returns the files that a run reads, and that no report may replace.
func (o Options) Inputs() []string {
	inputs := slices.Concat([]string{o.Baseline, o.Python}, o.Command)
	for _, word := range inputs[1:] {
		program, _ := exec.LookPath(word)
		_, value, _ := strings.Cut(word, "=") // As in --config=FILE.
		inputs = append(inputs, program, value)
	}
	return slices.DeleteFunc(inputs, func(path string) bool { _, err := os.Stat(path); return err != nil })
}

// absoluteCommand makes a command work from any folder: an adapter starts in
// one of the check's own. Arguments that name a file or a ./folder count too, so
// that "python3 adapter.py" works.
func absoluteCommand(command []string) ([]string, error) {
	command = slices.Clone(command)
	program, err := exec.LookPath(command[0])
	if err != nil {
		return nil, fmt.Errorf("finding the adapter: %w%s", err, launchHint(command[0], err))
	}
	if command[0], err = filepath.Abs(program); err != nil {
		return nil, err
	}
	for i, argument := range command {
		info, err := os.Stat(argument)
		if err != nil {
			continue
		}
		if info.IsDir() && strings.HasPrefix(argument, ".") || info.Mode().IsRegular() && strings.ContainsAny(argument, "./") {
			if command[i], err = filepath.Abs(argument); err != nil {
				return nil, err
			}
		}
	}
	return command, nil
}

func launchHint(program string, err error) string {
	_, statErr := os.Stat(program)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return "\nMake it executable, or put its interpreter before it."
	case statErr == nil:
		return "\nFor the file in this folder, write ./" + program
	case strings.Contains(program, " "):
		return "\nGive the command and its arguments as separate words, without quotes around all of them."
	default:
		return ""
	}
}

// MayBeSecret says whether reports hide a value of Env. One as short as "1"
// would be blanked all over them.
func MayBeSecret(value string) bool { return len(value) >= 6 }

// parseEnv returns the variables to add, and the values to keep out of reports.
func parseEnv(entries []string) (env map[string]string, secrets []string, err error) {
	env = map[string]string{}
	for _, entry := range entries {
		name, value, given := strings.Cut(entry, "=")
		if !given {
			value, given = os.LookupEnv(name)
		}
		owned := slices.Contains([]string{"HOME", "HERMES_HOME", "TMPDIR", "DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST"}, name)
		switch {
		case name == "":
			return nil, nil, errors.New("--env takes NAME or NAME=VALUE, and got no name")
		case owned:
			return nil, nil, fmt.Errorf("--env %s: the suite controls that variable, to keep each check to itself", name)
		case !given:
			return nil, nil, fmt.Errorf("--env %s: that variable is not set; export it, or give NAME=VALUE", name)
		}
		env[name] = value
		if MayBeSecret(value) {
			secrets = append(secrets, value)
		}
	}
	// A value that contains another must go first.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return env, secrets, nil
}
