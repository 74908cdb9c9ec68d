package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const (
	yamlName    = "config.yaml"
	dotenvName  = ".env"
	maxFileSize = 1 << 20
)

// textFile is a file as UTF-8 with \n line ends, however it was saved.
type textFile struct {
	path string
	text string
	crlf bool
	// guessedAt is the first line that is not Unicode, in a file that was
	// therefore read as Windows-1252.
	guessedAt int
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
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if err != nil {
		return file, err
	}
	if len(data) > maxFileSize {
		return file, fmt.Errorf("%s: the file is over the limit of 1 MiB", path)
	}
	if err := file.decode(data); err != nil {
		return file, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

func (f *textFile) decode(data []byte) (err error) {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), len(data) > 1 && data[0] != 0 && data[1] == 0:
		data, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), len(data) > 1 && data[0] == 0 && data[1] != 0:
		data, err = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Bytes(data)
	case !utf8.Valid(data):
		for line := range bytes.Lines(data) {
			if f.guessedAt++; !utf8.Valid(line) {
				break
			}
		}
		data, err = charmap.Windows1252.NewDecoder().Bytes(bytes.TrimPrefix(data, []byte("\uFEFF")))
	}
	if err != nil {
		return err
	}
	f.crlf = bytes.Contains(data, []byte("\r\n"))
	// Joining two files leaves a byte-order mark at the start of a line.
	f.text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(data))
	f.text = strings.ReplaceAll(strings.TrimLeft(f.text, "\uFEFF"), "\n\uFEFF", "\n")
	if before, _, found := strings.Cut(f.text, "\x00"); found {
		return fmt.Errorf("line %d has a NUL byte; save the file as UTF-8 text", 1+strings.Count(before, "\n"))
	}
	return nil
}

func (f textFile) at(line int) string { return fmt.Sprintf("%s:%d", f.path, line) }

func (f textFile) encodingWarnings() []string {
	if f.guessedAt == 0 {
		return nil
	}
	return []string{f.at(f.guessedAt) + ": the text is not UTF-8, so it was read as Windows-1252"}
}

// checkRewrite refuses new text that would lose the old, or not be read again.
func (f textFile) checkRewrite(text string) error {
	switch {
	case text == f.text:
		return nil
	case f.guessedAt > 0:
		return fmt.Errorf("%s: the text is not UTF-8, and rewriting it could garble it; save it as UTF-8 first", f.at(f.guessedAt))
	case len(f.encode(text)) > maxFileSize:
		return fmt.Errorf("%s: the file would be over the limit of 1 MiB", f.path)
	}
	return nil
}

// encode gives UTF-8 without a byte-order mark, which is what Hermes reads.
func (f textFile) encode(text string) string {
	if f.crlf {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// replace writes the file atomically. A link to it stays a link.
func (f textFile) replace(text string, mode fs.FileMode) error {
	path := resolveLinks(f.path)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("writing %s: not a regular file", f.path)
	}
	tmp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("writing %s: %w", f.path, err)
	}
	defer os.Remove(tmp.Name())
	_, err = tmp.WriteString(f.encode(text))
	if err = errors.Join(err, tmp.Chmod(mode), tmp.Sync(), tmp.Close()); err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", f.path, err)
	}
	return nil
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
