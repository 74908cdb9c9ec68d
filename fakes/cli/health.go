package cli

import (
	"errors"
	"reflect"

	"github.com/moby/moby/api/types/container"
	"github.com/spf13/pflag"
)

func (c *creation) healthFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.healthCommand, "health-cmd", "", "")
	flags.DurationVar(&c.health.Interval, "health-interval", 0, "")
	flags.DurationVar(&c.health.Timeout, "health-timeout", 0, "")
	flags.DurationVar(&c.health.StartPeriod, "health-start-period", 0, "")
	flags.IntVar(&c.health.Retries, "health-retries", 0, "")
	flags.BoolVar(&c.noHealth, "no-healthcheck", false, "")
}

func (c *creation) finishHealth() error {
	if c.healthCommand != "" {
		c.health.Test = []string{"CMD-SHELL", c.healthCommand}
	}
	switch given := !reflect.ValueOf(c.health).IsZero(); {
	case given && c.noHealth:
		return errors.New("--no-healthcheck conflicts with --health-* options")
	case given:
		c.Healthcheck = &c.health
	case c.noHealth:
		c.Healthcheck = &container.HealthConfig{Test: []string{"NONE"}}
	}
	return nil
}
