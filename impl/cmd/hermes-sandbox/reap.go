package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

func reapCommand() *cobra.Command {
	var options sandbox.ReapOptions
	cmd := &cobra.Command{
		Use:   "reap",
		Short: "Remove the containers that exited long ago",
		Long: `Remove the profile's sandbox containers that exited long ago.

A container that is running or paused is never touched: use rm for that.`,
		Example: "  hermes-sandbox reap --dry-run --older-than 24h --all-profiles",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("task") {
				return errors.New("reap covers every task: to remove one task's container, use rm")
			}
			if options.OlderThan == 0 && cmd.Flags().Changed("older-than") {
				options.OlderThan = time.Nanosecond
			}
			manager, err := newManager(cmd)
			if err != nil {
				return err
			}
			orphans, err := manager.Reap(cmd.Context(), options)
			if len(orphans) > 0 {
				err = errors.Join(err, printContainers(cmd.OutOrStdout(), orphans))
			} else if err != nil {
				return err
			}
			verb := "Removed"
			if options.DryRun {
				verb = "Would remove"
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s %s.\n", verb, countContainers(len(orphans)))
			return err
		},
	}
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "only show what would be removed")
	cmd.Flags().DurationVar(&options.OlderThan, "older-than", 0, "how long ago they must have exited, such as 90m (default: twice terminal.lifetime_seconds)")
	cmd.Flags().BoolVar(&options.AllProfiles, "all-profiles", false, "include those of every profile and home")
	return cmd
}
