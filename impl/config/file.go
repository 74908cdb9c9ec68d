package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	yamlName    = "config.yaml"
	dotenvName  = ".env"
	maxFileSize = 1 << 20
)

var errNotUTF8 = errors.New("the text is not UTF-8; save the file as UTF-8")

// textFile is a file's text, with \n line ends. Bytes that are not UTF-8 stay
// in it, since they matter only where they are used.
type textFile struct {
	path string
	text string
	crlf bool
}

// readText returns an empty file for a missing one.
func readText(path string) (textFile, error) {
	file := textFile{path: path}
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	if err != nil {
		return file, err
	}
	defer f.Close()
	limited := &io.LimitedReader{R: f, N: maxFileSize + 1}
	data, err := io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	if limited.N == 0 {
		return file, fmt.Errorf("%s: the file is over the limit of 1 MiB", path)
	}
	file.crlf = strings.Contains(string(data), "\r\n")
	// Joining two files leaves a byte-order mark at the start of a line.
	file.text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(data))
	file.text = strings.ReplaceAll(strings.TrimLeft(file.text, "\uFEFF"), "\n\uFEFF", "\n")
	if before, _, found := strings.Cut(file.text, "\x00"); found {
		return file, fmt.Errorf("%s: line %d has a NUL byte; save the file as UTF-8", path, 1+strings.Count(before, "\n"))
	}
	return file, err
}

func (f textFile) at(line int) string { return fmt.Sprintf("%s:%d", f.path, line) }

// checkRewrite refuses new text that would lose the old, or not be read again.
func (f textFile) checkRewrite(text string) error {
	if text == f.text {
		return nil
	}
	for i, line := range splitLines(f.text) {
		if !utf8.ValidString(line) {
			return fmt.Errorf("%s: %w", f.at(i+1), errNotUTF8)
		}
	}
	if len(f.encode(text)) > maxFileSize {
		return fmt.Errorf("%s: the file would be over the limit of 1 MiB", f.path)
	}
	return nil
}

// encode gives UTF-8 without a byte-order mark, which is what Hermes reads.
func (f textFile) encode(text string) []byte {
	if f.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text)
}

// replace writes the file atomically. It keeps its mode, and a link to it stays a link.
func (f textFile) replace(text string) error {
	path := resolveLinks(f.path)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("writing %s: not a regular file", f.path)
	}
	return renameio.WriteFile(path, f.encode(text), private, renameio.WithTempDir(filepath.Dir(path)))
}

// splitLines returns the lines without their ends.
func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
