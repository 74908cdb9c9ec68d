package engine

import (
	"encoding/binary"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The steps of a command whose output the engine can tell without running it.
var (
	stepSeparator = regexp.MustCompile(`&&?|;|\n`)
	echoStep      = regexp.MustCompile(`^echo (?:(\w[\w .,:=/-]*)|'(\w[\w .,:=/-]*)'|"(\w[\w .,:=/-]*)")$`)
	quietStep     = regexp.MustCompile(`^(|true|:|done|wait( \$!)?|(do )?sleep [\d.]+|trap ('(exit( \d+)?)?'|"(exit( \d+)?)?"|exit|:)( \w+)+)$`)
	lastingStep   = regexp.MustCompile(`^(exec )?(/usr)?(/bin/)?(sleep (inf|infinity|\d{3,}|\d+[hd])|tail -f /dev/null|while (true|:))$`)
)

// shellScript returns the SCRIPT of "sh -c SCRIPT".
func shellScript(command []string) (string, bool) {
	if len(command) == 3 && slices.Contains([]string{"sh", "bash"}, path.Base(command[0])) && slices.Contains([]string{"-c", "-ec"}, command[1]) {
		return command[2], true
	}
	return "", false
}

// A forecast is what a container's command would print, and whether it then stays.
type forecast struct {
	lines        []string
	known, lasts bool
}

func (c *container) forecast() (f forecast) {
	steps := []string{strings.Join(c.command(), " ")}
	if script, ok := shellScript(c.command()); ok {
		steps = stepSeparator.Split(script, -1)
	}
	for _, step := range steps {
		step = strings.TrimSpace(step)
		switch echo := echoStep.FindStringSubmatch(step); {
		case echo != nil && !f.lasts:
			f.lines = append(f.lines, strings.Join(strings.Fields(echo[1]), " ")+echo[2]+echo[3])
		case lastingStep.MatchString(step):
			f.lasts = true
		case !quietStep.MatchString(step):
			return forecast{}
		}
	}
	f.known = true
	return f
}

// logs gives no answer that a client could wait on in vain: for a line that is
// not forecast, or for the end of a command that the engine keeps running.
func (e *Engine) logs(r request, c *container) reply {
	if !r.flag("stdout") && !r.flag("stderr") {
		return refuse(http.StatusBadRequest, "Bad parameters: you must choose at least one stream")
	}
	if c.spec.HostConfig.LogConfig.Type == "none" {
		return refuse(http.StatusNotImplemented, "configured logging driver does not support reading")
	}
	since, until, refusal := r.period()
	if refusal != nil {
		return refusal
	}
	f := c.forecast()
	if len(c.starts) > 0 && (!f.known || c.alive() && !f.lasts) {
		return unmodelled("the logs of a command that does more than echo and sleep")
	}
	var frames [][]byte
	for _, at := range c.starts {
		if r.flag("stdout") && !at.Before(since) && (until.Unix() <= 0 || !at.After(until)) {
			for _, line := range f.lines {
				frames = append(frames, c.frame(line, at, r.flag("timestamps")))
			}
		}
	}
	if tail, err := strconv.Atoi(r.param("tail")); err == nil && tail >= 0 {
		frames = frames[max(0, len(frames)-tail):]
	}
	follow, exit := r.flag("follow") && c.alive(), c.nextExit
	return func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "application/vnd.docker.raw-stream")
		_, _ = w.Write(slices.Concat(frames...))
		_ = http.NewResponseController(w).Flush()
		if follow {
			e.await(r.Context(), exit.done)
		}
	}
}

// frame is one line of stdout, as the API sends it.
func (c *container) frame(line string, at time.Time, stamped bool) []byte {
	if stamped {
		line = at.Format("2006-01-02T15:04:05.000000000Z ") + line
	}
	if c.spec.Tty {
		return []byte(line + "\r\n")
	}
	return append(binary.BigEndian.AppendUint32([]byte{1, 0, 0, 0}, uint32(len(line)+1)), line+"\n"...)
}
