package render

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/atomicfile"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// Files are the paths to write a report to. An empty one is not written.
type Files struct{ JSON, JUnit, HTML, Markdown string }

// AddFlags declares the flags that fill f.
func (f *Files) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.JSON, "json", "", "write the JSON report to `FILE`")
	flags.StringVar(&f.JUnit, "junit", "", "write a JUnit XML report to `FILE`")
	flags.StringVar(&f.HTML, "html", "", "write a self-contained HTML report to `FILE`")
	flags.StringVar(&f.Markdown, "markdown", "", "write a Markdown summary to `FILE`")
}

type output struct {
	flag, path string
	render     func(io.Writer, *report.Report) error
}

func (f Files) outputs() []output {
	return slices.DeleteFunc([]output{
		{"--json", f.JSON, func(w io.Writer, r *report.Report) error { return r.Encode(w) }},
		{"--junit", f.JUnit, junit},
		{"--html", f.HTML, page},
		{"--markdown", f.Markdown, markdown},
	}, func(o output) bool { return o.path == "" })
}

// Check refuses a path that cannot be written, or that is given twice. It
// changes nothing, so it can come before a long run.
func (f Files) Check() error {
	flags := map[string]string{}
	for _, o := range f.outputs() {
		path, err := filepath.Abs(o.path)
		if err == nil {
			err = atomicfile.Check(o.path)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", o.flag, err)
		}
		if other, ok := flags[path]; ok {
			return fmt.Errorf("%s and %s both name %s", other, o.flag, o.path)
		}
		flags[path] = o.flag
	}
	return nil
}

// Write writes each file atomically. One that fails does not stop the others.
func (f Files) Write(r *report.Report) error {
	var errs []error
	for _, o := range f.outputs() {
		var data bytes.Buffer
		err := o.render(&data, r)
		if err == nil {
			err = atomicfile.Write(o.path, data.Bytes())
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", o.flag, err))
		}
	}
	return errors.Join(errs...)
}
