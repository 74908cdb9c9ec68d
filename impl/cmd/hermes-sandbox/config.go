package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

func configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Read and change the terminal settings",
		Long: `Read and change the terminal settings of the Hermes home.

The environment beats config.yaml, which beats .env. From --edition 0.20.0,
config.yaml beats both. A key may be given without its "terminal." prefix.`,
		// Without these two, cobra answers a mistyped subcommand with status 0.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(configGetCommand(), configSetCommand(), configUnsetCommand(), configShowCommand())
	return cmd
}

func configGetCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "get KEY",
		Short:             "Print the value that a sandbox would use",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeConfigKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := loadSettings(cmd)
			if err != nil {
				return err
			}
			setting, err := cfg.Get(args[0])
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), setting.Text())
			return err
		},
	}
}

func configSetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "set KEY VALUE",
		Short: "Write a value to config.yaml, and mirror it to .env",
		Example: `  hermes-sandbox config set terminal.timeout 600
  hermes-sandbox config set terminal.docker_volumes '["~/src:/src:ro"]'`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: completeConfigKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			return reportEdit(cmd, "Set", args[0], config.Set(cmd.Context(), configOptions(cmd), args[0], args[1]))
		},
	}
}

func configUnsetCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "unset KEY",
		Short:             "Remove a key from config.yaml and .env",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeConfigKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			return reportEdit(cmd, "Unset", args[0], config.Unset(cmd.Context(), configOptions(cmd), args[0]))
		},
	}
}

func configShowCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show",
		Short: "Print every setting, and where its value came from",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := loadSettings(cmd)
			if err != nil {
				return err
			}
			if asJSON {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetIndent("", "  ")
				return encoder.Encode(map[string]any{"home": cfg.Home, "profile": cfg.Profile, "settings": cfg.Settings()})
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintf(table, "Profile %s, in %s\n\nKEY\tSOURCE\tVALUE\n", cfg.Profile, cfg.Home)
			for _, s := range cfg.Settings() {
				source, value := strings.TrimPrefix(s.Source.String(), cfg.Home+string(os.PathSeparator)), s.Text()
				if strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsGraphic(r) }) {
					value = strconv.Quote(value)
				}
				fmt.Fprintf(table, "%s\t%s\t%s\n", s.Key, source, value)
			}
			return table.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func configOptions(cmd *cobra.Command) config.Options {
	return config.Options{Profile: cmd.Flag("profile").Value.String(), Edition: selectedEdition(cmd)}
}

func loadSettings(cmd *cobra.Command) (config.Config, error) {
	cfg, err := config.Load(configOptions(cmd))
	for _, warning := range cfg.Warnings {
		cmd.PrintErrln("warning:", warning)
	}
	return cfg, err
}

// reportEdit confirms an edit, unless it failed, and says what would keep it from taking effect.
func reportEdit(cmd *cobra.Command, verb, key string, failure error) error {
	if failure != nil {
		return failure
	}
	cfg, err := loadSettings(cmd)
	if err != nil {
		fmt.Fprintf(cmd.OutOrStdout(), "%s %s.\n", verb, key)
		cmd.PrintErrln("warning: the settings still have an error:", err)
		return nil
	}
	setting, _ := cfg.Get(key) // The edit has checked the key.
	fmt.Fprintf(cmd.OutOrStdout(), "%s %s in %s.\n", verb, setting.Key, cfg.Home)
	if source := setting.Source; source.File == "" && source.Variable != "" {
		cmd.PrintErrf("warning: %s is set in the environment, and that value is used\n", source.Variable)
	}
	return nil
}

func completeConfigKey(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var completions []cobra.Completion
	if len(args) == 0 {
		for _, key := range config.Keys() {
			completions = append(completions, cobra.CompletionWithDesc(key.Name, strings.ReplaceAll(key.Help, "`", "")))
		}
	}
	return completions, cobra.ShellCompDirectiveNoFileComp
}
