//go:build !linux

package harness

import "errors"

func dropModeOverrides() error { return errors.ErrUnsupported }
