package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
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
	private  = fs.FileMode(0o600)
)

// Set writes a key to config.yaml and mirrors it to .env. Lists and maps are
// JSON text. The rest of both files stays as it is. A bad value, or a file that
// cannot be read, changes nothing. Processes may call it at the same time.
func Set(ctx context.Context, opts Options, name, value string) error {
	return edit(ctx, opts, name, func(k key, c Config) (any, error) { return stored(k, c, value) })
}

// Unset removes a key from config.yaml and from .env, as carefully as Set
// writes one. An absent key is no error.
func Unset(ctx context.Context, opts Options, name string) error {
	return edit(ctx, opts, name, func(key, Config) (any, error) { return nil, nil })
}

// stored validates a value and gives it the type that Hermes expects in the
// file. A ~ or ${NAME} in it stays as it was typed.
func stored(k key, c Config, value string) (any, error) {
	value = strings.TrimSpace(value)
	if value == "" && !k.emptyCounts {
		return nil, errors.New("the value is empty; unset the key to get its default")
	}
	if !utf8.ValidString(value) {
		return nil, errors.New("the value is not UTF-8")
	}
	expanded, err := substitute(k, value, c.LookupEnv)
	if err == nil {
		err = k.field.assign(&c, expanded)
	}
	switch kind := k.field.kind; {
	case err != nil:
		return nil, err
	case kind == "list" || kind == "map":
		raw, err := parseText(value)
		return withTextLeaves(raw, k.field.value(&c)), err
	case strings.ContainsAny(value, "\r\n"):
		return nil, errors.New("the value contains a line break")
	case kind == "path" || strings.Contains(value, "${"):
		return value, nil
	}
	return k.field.value(&c), nil
}

// withTextLeaves makes strings of the numbers and booleans in a valid list or
// map, since Hermes skips or respells those.
func withTextLeaves(raw, empty any) any {
	if isEmpty(raw) {
		return empty
	}
	switch v := raw.(type) {
	case []any:
		items := []string{}
		for _, item := range v {
			if item != nil {
				items = append(items, fmt.Sprint(item))
			}
		}
		return items
	case map[string]any:
		items := map[string]string{}
		for name, item := range v {
			if item != nil {
				items[name] = fmt.Sprint(item)
			}
		}
		return items
	}
	return raw
}

// edit changes one key under the home's lock. A nil value removes it.
func edit(ctx context.Context, opts Options, name string, newValue func(key, Config) (any, error)) error {
	k, err := findKey(name)
	if err != nil {
		return err
	}
	env := environment(opts.Environ)
	home, profile, err := locate(opts, env)
	if err != nil {
		return err
	}
	unlock, err := lock(ctx, home)
	if err != nil {
		return err
	}
	defer unlock()

	yml, err := readYAML(filepath.Join(home, yamlName))
	if err != nil {
		return err
	}
	dot, err := readDotenv(filepath.Join(home, dotenvName), env)
	if err != nil {
		return err
	}
	c := defaults(home, profile)
	c.lookup = dot.lookup
	value, err := newValue(k, c)
	if err != nil {
		return fmt.Errorf("%s: %w", k.fullName(), err)
	}
	return write(yml, dot, k, value)
}

func lock(ctx context.Context, home string) (unlock func(), err error) {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, fmt.Errorf("making the Hermes home: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	file := flock.New(filepath.Join(home, lockName))
	if _, err := file.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", file.Path(), err)
	}
	return func() { _ = file.Close() }, nil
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
	mode := private
	if info, err := os.Stat(yml.path); err == nil {
		mode = info.Mode().Perm()
	}
	if yamlText != yml.text {
		if err := yml.replace(yamlText, mode); err != nil {
			return err
		}
	}
	if dotText == dot.text && value == nil {
		return nil
	}
	if err := dot.replace(dotText, private); err != nil {
		return fmt.Errorf("%s is changed, but not its mirror: %w", yml.path, err)
	}
	return nil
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
