package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/impl/adapter"
)

func adapterCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "adapter",
		Short:   "Answer the conformance suite's requests on stdin",
		Example: "  hermes-conformance run -- hermes-sandbox adapter",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("task") || cmd.Flags().Changed("profile") {
				return errors.New("the adapter takes its task from each request, and its profile from HERMES_HOME")
			}
			return adapter.RunEdition(cmd.Context(), buildVersion(), selectedEdition(cmd), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
}
