// Command hermes-sandbox runs programs in a task's long-lived container, and
// manages those containers and their settings.
package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/impl/internal/edition"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

// exitError ends the program with a status. A nil err prints nothing.
type exitError struct {
	status int
	err    error
}

func (e exitError) Error() string { return "status " + strconv.Itoa(e.status) }

func main() {
	root := rootCommand()
	err := root.Execute()
	exit := exitError{err: err}
	if err != nil && !errors.As(err, &exit) {
		exit.status = 1
	}
	if exit.err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", root.Name(), exit.err)
	}
	os.Exit(exit.status)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "hermes-sandbox",
		Short: "Run programs in a long-lived container for each task",
		Long: `Run programs in a long-lived container for each task.

The settings, folders and containers are those of the Hermes home: HERMES_HOME,
or else ~/.hermes. Nothing is ever run on the host.`,
		Example: `  hermes-sandbox exec -- make test
  hermes-sandbox --task review shell`,
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			_, err := edition.Parse(selectedEdition(cmd))
			return err
		},
	}
	root.PersistentFlags().String("task", sandbox.DefaultTask, "the task whose sandbox is meant")
	root.PersistentFlags().String("profile", "", "the Hermes profile (default: that of the home)")
	root.PersistentFlags().String("edition", "", "the Hermes release to behave as, such as 0.18.1, 0.18 or latest (default 0.15.1)")
	_ = root.RegisterFlagCompletionFunc("task", completeTask) // The flag exists.
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	root.AddCommand(
		execCommand(),
		shellCommand(),
		lsCommand(),
		rmCommand(),
		reapCommand(),
		configCommand(),
		dashboardCommand(),
		adapterCommand(),
		versionCommand(),
	)
	return root
}

func selectedTask(cmd *cobra.Command) sandbox.Task {
	return sandbox.Task{ID: cmd.Flag("task").Value.String()}
}

func selectedEdition(cmd *cobra.Command) string { return cmd.Flag("edition").Value.String() }

// newManager loads the settings of the selected profile.
func newManager(cmd *cobra.Command) (*sandbox.Manager, error) {
	cfg, err := loadSettings(cmd)
	if err != nil {
		return nil, err
	}
	return sandbox.New(cfg, managerOptions(cmd)), nil
}

func managerOptions(cmd *cobra.Command) sandbox.Options {
	launchDir, _ := os.Getwd() // A folder that has gone is not mounted.
	timeless := func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return attr
	}
	handler := slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: timeless})
	return sandbox.Options{Logger: slog.New(handler), Progress: cmd.ErrOrStderr(), LaunchDir: launchDir, Edition: selectedEdition(cmd)}
}
