// Command prove shows that every contract can fail, and that sound
// implementations fail none. It runs from a clone, and needs Go and Docker.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/mutants"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := command().ExecuteContext(ctx)
	stop()
	if errors.Is(err, mutants.ErrUnproven) {
		os.Exit(1)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "prove:", err)
		os.Exit(2)
	}
}

type options struct {
	only []string
	jobs int
}

func command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "prove mutants|variants",
		Short: "Prove that every contract can fail, or that sound implementations fail none",
		Example: `  prove mutants
  prove mutants --only reaper --only 'close-*'
  prove variants --only api-client`,
		ValidArgs:     []string{"mutants", "variants"},
		Args:          cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	cmd.Flags().StringArrayVar(&o.only, "only", nil,
		"only those whose name matches `GLOB`, or the mutants of such a check, contract or area; repeatable")
	cmd.Flags().IntVar(&o.jobs, "jobs", 3*runtime.GOMAXPROCS(0), "run `N` mutants, or checks of a variant, at once")
	return cmd
}

func (o options) run(ctx context.Context, subject string) error {
	if o.jobs < 1 {
		return fmt.Errorf("--jobs must be at least 1, not %d", o.jobs)
	}
	proof, err := o.choose(subject)
	if err != nil {
		return err
	}
	builder, err := mutants.NewGoBuilder(ctx)
	if err != nil {
		return err
	}
	defer builder.Close()
	return proof(ctx, mutants.Prover{Builder: builder, Jobs: o.jobs, Out: os.Stdout})
}

// choose refuses a bad selection before anything is built.
func (o options) choose(subject string) (func(context.Context, mutants.Prover) error, error) {
	catalogue, err := mutants.Load()
	if err != nil {
		return nil, fmt.Errorf("reading the catalogue: %w", err)
	}
	if subject == "variants" {
		chosen, err := catalogue.SelectVariants(o.only)
		return func(ctx context.Context, p mutants.Prover) error { return p.Variants(ctx, chosen) }, err
	}
	var contracts []string
	if len(o.only) == 0 {
		contracts = mutants.Contracts()
	}
	chosen, err := catalogue.SelectMutants(o.only)
	return func(ctx context.Context, p mutants.Prover) error { return p.Mutants(ctx, chosen, contracts) }, err
}
