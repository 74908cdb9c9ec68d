package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

func rmCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rm [TASK]",
		Short: "Stop and remove a task's container",
		Long: `Stop and remove a task's container, so that its next command gets a fresh one.

The task's folders on the host, which hold /root and /workspace, stay.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeTask,
		RunE: func(cmd *cobra.Command, args []string) error {
			task := selectedTask(cmd)
			if len(args) == 1 {
				if cmd.Flags().Changed("task") {
					return errors.New("name the task once: as an argument, or with --task")
				}
				task.ID = args[0]
			}
			cfg, err := loadSettings(cmd)
			if err != nil {
				return err
			}
			// This process has no container of its own: those of persist mode are meant.
			cfg.PersistAcrossProcesses = true
			removed, err := sandbox.New(cfg, managerOptions(cmd)).Remove(cmd.Context(), task)
			if err == nil || removed > 0 {
				fmt.Fprintf(cmd.OutOrStdout(), "Removed %s of task %q.\n", countContainers(removed), task.ID)
			}
			return err
		},
	}
}

func countContainers(n int) string {
	if n == 1 {
		return "1 container"
	}
	return fmt.Sprintf("%d containers", n)
}
