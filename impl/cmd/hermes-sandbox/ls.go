package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

func lsCommand() *cobra.Command {
	var (
		options sandbox.ListOptions
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "ls",
		Short: "List the profile's sandbox containers",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			manager, err := newManager(cmd)
			if err != nil {
				return err
			}
			containers, err := manager.List(cmd.Context(), options)
			if err != nil && len(containers) == 0 {
				return err
			}
			if cmd.Flags().Changed("task") {
				label := selectedTask(cmd).Label()
				containers = slices.DeleteFunc(containers, func(c sandbox.Container) bool { return c.Task != label })
			}
			if asJSON {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetIndent("", "  ")
				return errors.Join(err, encoder.Encode(containers))
			}
			return errors.Join(err, printContainers(cmd.OutOrStdout(), containers))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	cmd.Flags().BoolVar(&options.AllProfiles, "all-profiles", false, "list those of every profile and home")
	return cmd
}

func printContainers(w io.Writer, containers []sandbox.Container) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TASK\tPROFILE\tSTATE\tAGE\tCONTAINER\tIMAGE")
	for _, c := range containers {
		age := "unknown"
		if !c.Created.IsZero() {
			age = strings.ToLower(units.HumanDuration(time.Since(c.Created)))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%.12s\t%s\n", printable(c.Task), printable(c.Profile), c.State, age, c.ID, c.Image)
	}
	return table.Flush()
}

// printable escapes a label that another program may have filled with anything.
func printable(label string) string {
	quoted := strconv.Quote(label)
	return quoted[1 : len(quoted)-1]
}

func completeTask(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var tasks []cobra.Completion
	if manager, err := newManager(cmd); err == nil {
		containers, _ := manager.List(cmd.Context(), sandbox.ListOptions{}) // A failure offers nothing.
		for _, c := range containers {
			tasks = append(tasks, printable(c.Task))
		}
	}
	slices.Sort(tasks)
	return slices.Compact(tasks), cobra.ShellCompDirectiveNoFileComp
}
