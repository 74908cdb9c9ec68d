package render

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/userfile"
)

// Files are the paths to write a report to. An empty one is not written.
type Files struct{ JSON, JUnit, HTML, Markdown string }

type format struct {
	flag, what string
	path       *string
	render     func(io.Writer, *report.Report) error
}

func (f *Files) formats() []format {
	return []format{
		{"json", "the JSON report", &f.JSON, func(w io.Writer, r *report.Report) error { return r.Encode(w) }},
		{"junit", "a JUnit XML report", &f.JUnit, junitXML},
		{"html", "a self-contained HTML report", &f.HTML, page},
		{"markdown", "a Markdown summary", &f.Markdown, markdown},
	}
}

func (f Files) chosen() []format {
	return slices.DeleteFunc(f.formats(), func(o format) bool { return *o.path == "" })
}

// AddFlags declares the flags that fill f.
func (f *Files) AddFlags(flags *pflag.FlagSet) {
	for _, o := range f.formats() {
		flags.StringVar(o.path, o.flag, "", "write "+o.what+" to `FILE`")
	}
}

// Check refuses a path that cannot be written, or that leads to another report
// or to one of the command's inputs. It changes nothing, so it can come before a long run.
func (f Files) Check(inputs ...string) error {
	chosen := f.chosen()
	for i, o := range chosen {
		if err := userfile.CheckWritable(*o.path); err != nil {
			return fmt.Errorf("--%s: %w", o.flag, err)
		}
		overwrites := func(path string) bool { return path != "" && userfile.Overwrites(*o.path, path) }
		if at := slices.IndexFunc(inputs, overwrites); at >= 0 {
			return fmt.Errorf("--%s %s would overwrite the input %s; name another file", o.flag, *o.path, inputs[at])
		}
		if at := slices.IndexFunc(chosen[:i], func(other format) bool { return overwrites(*other.path) }); at >= 0 {
			return fmt.Errorf("--%s and --%s both name %s", chosen[at].flag, o.flag, *o.path)
		}
	}
	return nil
}

// Write writes each file atomically. One that fails does not stop the others.
func (f Files) Write(r *report.Report) (all error) {
	for _, o := range f.formats() {
		all = errors.Join(all, writeFile(o.flag, *o.path, o.render, r))
	}
	return all
}

func writeFile[T any](flag, path string, render func(io.Writer, T) error, value T) error {
	if path == "" {
		return nil
	}
	var data bytes.Buffer
	err := render(&data, value)
	if err == nil {
		err = userfile.Write(path, data.Bytes())
	}
	if err != nil {
		return fmt.Errorf("--%s: %w", flag, err)
	}
	return nil
}
