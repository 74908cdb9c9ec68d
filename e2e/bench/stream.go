package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const megabyte = 1_000_000

// streamRow sends zeros through the two commands, from the same container.
func (b *bench) streamRow(ctx context.Context) error {
	h, err := b.newHome(ctx, b.subjects[0])
	if err != nil {
		return err
	}
	l := newLine(fmt.Sprintf("Stream %d MB of output", b.megabytes))
	err = interleave(b.rounds, b.subjects[:2], func(s subject, _ int) error {
		return l.time(s.name, func() error { return b.stream(ctx, s, h, nil) })
	})
	// The kernel's figure for a child that has ended includes the peak of the
	// process that started it, so memory is read from live ones, in a pass of its own.
	var own, children float64
	if err == nil {
		err = b.stream(ctx, b.subjects[0], h, func(pid int) { own, children = peakMemory(pid) })
	}
	if err == nil && own == 0 {
		err = errors.New("the command ended before its memory was read: raise --megabytes")
	}
	if err == nil {
		err = b.checkKept(ctx, h)
	}
	return b.results.keep(err, []*line{l},
		atMost(l.title, l.median(reference)/l.median(plainDocker), 1.5, "× docker exec"),
		atMost(fmt.Sprintf("Its peak memory (its docker children: %.0f MB)", children), own, 40, " MB"))
}

// stream calls nearEnd, if given, while the last tenth is still to come.
func (b *bench) stream(ctx context.Context, s subject, h home, nearEnd func(pid int)) (err error) {
	size := b.megabytes * megabyte
	args := []string{"docker", "exec", h.container}
	if s.name == reference {
		args = []string{b.sandbox, "--task", task, "exec", "--"}
	}
	ctx, cancel := context.WithTimeout(ctx, sessionLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, args[0], append(args[1:], "head", "-c", strconv.Itoa(size), "/dev/zero")...)
	if cmd.Env, err = b.environ(h.profile); err != nil {
		return err
	}
	var stderr bytes.Buffer
	out := &zeros{mark: size / 10 * 9}
	if nearEnd != nil {
		out.atMark = func() { nearEnd(cmd.Process.Pid) }
	}
	cmd.Stdout, cmd.Stderr = out, &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%w: %s", err, &stderr)
	}
	return out.check(size)
}

// zeros counts what is written to it, and calls atMark once on reaching mark.
type zeros struct {
	good, bad, mark int
	atMark          func()
}

func (z *zeros) Write(p []byte) (int, error) {
	good := bytes.Count(p, []byte{0})
	z.good, z.bad = z.good+good, z.bad+len(p)-good
	if z.atMark != nil && z.good >= z.mark {
		z.atMark()
		z.atMark = nil
	}
	return len(p), nil
}

func (z *zeros) check(size int) error {
	if z.good != size || z.bad != 0 {
		return fmt.Errorf("got %d zeros and %d other bytes, not %d zeros", z.good, z.bad, size)
	}
	return nil
}

// peakMemory returns the resident peak of a process and the sum of its children's, in MB.
func peakMemory(pid int) (own, children float64) {
	files, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, file := range files {
		status, _ := os.ReadFile(file) // A process may end meanwhile.
		peak := float64(statusField(string(status), "VmHWM")) * 1024 / megabyte
		switch pid {
		case statusField(string(status), "Pid"):
			own = peak
		case statusField(string(status), "PPid"):
			children += peak
		}
	}
	return own, children
}

// statusField returns a number from /proc/PID/status, or 0 if it is absent.
func statusField(status, name string) (value int) {
	_, rest, _ := strings.Cut(status, "\n"+name+":")
	_, _ = fmt.Sscan(rest, &value)
	return value
}
