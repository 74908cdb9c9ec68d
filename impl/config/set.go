package config

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gofrs/flock"
)

const (
	lockName = ".config.lock"
	lockWait = time.Minute
	private  = 0o600
)

// Set writes a key to config.yaml and mirrors it to .env. Lists and maps are
// JSON text. The rest of both files stays as it is. A bad value, or a file that
// cannot be read, changes nothing. Processes may call it at the same time.
func Set(ctx context.Context, opts Options, name, value string) error {
	return edit(ctx, opts, name, &value)
}

// Unset removes a key from config.yaml and from .env, as carefully as Set
// writes one. An absent key is no error.
func Unset(ctx context.Context, opts Options, name string) error {
	return edit(ctx, opts, name, nil)
}

// stored validates a value and gives it the type that Hermes expects in the
// file. A ~ or ${NAME} in it stays as it was typed.
func stored(k key, dot *dotenvFile, value string) (any, error) {
	value = strings.TrimSpace(value)
	if value == "" && !k.emptyCounts {
		return nil, errors.New("the value is empty; unset the key to get its default")
	}
	if !utf8.ValidString(value) {
		return nil, errors.New("the value is not UTF-8")
	}
	expanded, err := substitute(k, value, dot)
	if err == nil {
		err = k.field.assign(expanded)
	}
	switch kind := k.field.kind; {
	case err != nil:
		return nil, err
	case kind == "list" || kind == "map":
		if raw, err := parseText(value); !isEmpty(raw) {
			return raw, err
		}
	case strings.ContainsAny(value, "\r\n"):
		return nil, errors.New("the value contains a line break")
	case kind == "path" || strings.Contains(value, "${"):
		return value, nil
	}
	return k.field.value(), nil
}

// edit changes one key under the home's lock. A nil text removes it.
func edit(ctx context.Context, opts Options, name string, text *string) error {
	var scratch Config
	k, err := scratch.findKey(name)
	if err != nil {
		return err
	}
	env := environment(opts.Environ)
	home, _, err := locate(opts, env)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return fmt.Errorf("making the Hermes home: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(home, lockName))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer lock.Close()

	yml, err := readYAML(filepath.Join(home, yamlName))
	if err != nil {
		return err
	}
	dot, err := readDotenv(filepath.Join(home, dotenvName), env)
	if err != nil {
		return err
	}
	if text == nil {
		return write(yml, dot, k, nil)
	}
	scratch.lookup = dot.lookup
	value, err := stored(k, dot, *text)
	if err != nil {
		return fmt.Errorf("%s: %w", k.fullName(), err)
	}
	return write(yml, dot, k, value)
}

func write(yml *yamlFile, dot *dotenvFile, k key, value any) error {
	yamlText, err := editedYAML(yml, k, value)
	if err != nil {
		return err
	}
	if k.unmirrored {
		value = nil
	}
	dotText := dot.edited(k.variable(), value)
	if err := errors.Join(yml.checkRewrite(yamlText), dot.checkRewrite(dotText)); err != nil {
		return err
	}
	if yamlText != yml.text {
		if err := yml.replace(yamlText); err != nil {
			return err
		}
	}
	if dotText == dot.text && value == nil {
		return nil
	}
	if err := dot.replace(dotText); err != nil {
		return fmt.Errorf("%s is changed, but not its mirror: %w", yml.path, err)
	}
	return os.Chmod(dot.path, private)
}

func editedYAML(yml *yamlFile, k key, value any) (string, error) {
	if value != nil {
		return yml.edited(k.name, asJSON(value))
	}
	text, err := yml.edited(k.name, "")
	if err != nil || k.alias == "" {
		return text, err
	}
	if yml, err = parseConfig(textFile{path: yml.path, text: text}); err != nil {
		return "", err
	}
	return yml.edited(k.alias, "")
}
