package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

func listCommand() *cobra.Command {
	var o runner.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the checks, with their levels, editions and needs",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checks, err := runner.Select(o)
			if err != nil {
				return err
			}
			if asJSON {
				return listJSON(cmd.OutOrStdout(), checks)
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, c := range checks {
				fmt.Fprintln(table, strings.TrimSpace(c.ID+"\t"+string(c.Level)+"\t"+runner.Editions(c)+"\t"+strings.Join(needsOf(c), ", ")))
			}
			return table.Flush()
		},
	}
	addSelectionFlags(cmd, &o)
	cmd.Flags().StringVar(&o.Edition, "edition", "", "only the checks of the Hermes `RELEASE`, such as 0.18.1, 0.18 or latest")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return cmd
}

func listJSON(out io.Writer, checks []spec.Check) error {
	var entries []map[string]any
	for _, c := range checks {
		entry := map[string]any{
			"id": c.ID, "contract": c.Contract, "area": c.Area, "level": c.Level,
			"statement": c.Statement, "source": c.Source, "needs": needsOf(c),
			"location": c.Location, "since": c.Since, "from": c.From, "features": append([]string{}, runner.Features(c)...),
		}
		if c.Until != "" {
			entry["until"], entry["successor"] = c.Until, c.Successor
		}
		entries = append(entries, entry)
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(entries)
}

func needsOf(c spec.Check) []string {
	needs := []string{}
	add := func(needed bool, words string) {
		if needed {
			needs = append(needs, words)
		}
	}
	add(c.Needs.Shell, "real Docker")
	add(c.Needs.Fake, "the fake engine in either mode")
	add(c.Needs.CLI, "the docker command")
	add(c.Needs.EntryPoint != "", "entry point "+c.Needs.EntryPoint)
	add(c.Needs.Tool != "", "tool "+c.Needs.Tool)
	add(c.Needs.CloseWay != "", "close way "+c.Needs.CloseWay)
	add(c.Needs.Feature != "", "feature "+c.Needs.Feature)
	return needs
}

func explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "explain ID",
		Short:   "State the contract behind a check, a contract id or an area",
		Example: "  hermes-conformance explain cleanup.persist-noop\n  hermes-conformance explain reaper",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			checks, err := runner.Select(runner.Options{Only: args})
			if err != nil {
				return err
			}
			explain(cmd.OutOrStdout(), checks)
			return nil
		},
	}
}

func explain(out io.Writer, checks []spec.Check) {
	for i, c := range checks {
		if !slices.ContainsFunc(checks[:i], func(earlier spec.Check) bool { return earlier.Contract == c.Contract }) {
			if i > 0 {
				fmt.Fprintln(out)
			}
			fmt.Fprintf(out, "%s (%s)\n  %s\n  source  %s\n  spec    %s\n", c.Contract, c.Level, c.Statement, c.Source, c.Location)
		}
		fmt.Fprintf(out, "  check   %s, %s", c.ID, runner.Editions(c))
		if c.Successor != "" {
			fmt.Fprintf(out, ", then %s", c.Successor)
		}
		if needs := needsOf(c); len(needs) > 0 {
			fmt.Fprintf(out, " (needs %s)", strings.Join(needs, ", "))
		}
		fmt.Fprintln(out)
	}
}
