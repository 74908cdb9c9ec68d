// Package userfile reads and writes the files that a user names: baselines and reports.
package userfile

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// badBytes stands for bytes that are not UTF-8. It is not U+FFFD, which a good
// file may hold, but a character for private use.
const badBytes = "\U0010FFFD"

// Read returns the text of a file in UTF-8, or in UTF-16 with a byte-order
// mark. Bad bytes do no harm until [CheckText] is asked about them.
func Read(path string, limitMiB int) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	limited := &io.LimitedReader{R: f, N: int64(limitMiB)<<20 + 1}
	data, err := io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	if limited.N == 0 {
		return "", fmt.Errorf("%s: the file is over the limit of %d MiB", path, limitMiB)
	}
	return strings.ToValidUTF8(string(data), badBytes), err
}

// CheckText refuses text from [Read] that had bad bytes. It begins on firstLine of its file.
func CheckText(text string, firstLine int) error {
	if before, _, bad := strings.Cut(text, badBytes); bad {
		return fmt.Errorf("line %d: this is not UTF-8; save the file as UTF-8", firstLine+strings.Count(before, "\n"))
	}
	return nil
}
