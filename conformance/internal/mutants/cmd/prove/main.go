// Command prove shows that every check can fail, and that sound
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
		Short: "Prove that every check can fail, or that sound implementations fail none",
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
	cmd.Flags().IntVar(&o.jobs, "jobs", 3*runtime.GOMAXPROCS(0), "run `N` checks at once")
	return cmd
}

func (o options) run(ctx context.Context, subject string) error {
	if o.jobs < 1 {
		return fmt.Errorf("--jobs must be at least 1, not %d", o.jobs)
	}
	catalogue, err := mutants.Load()
	if err != nil {
		return fmt.Errorf("reading the catalogue: %w", err)
	}
	prover := &mutants.Prover{Catalogue: catalogue, Jobs: o.jobs, Out: os.Stdout}
	programs, proof, err := o.choose(subject, prover)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "hermes-mutants-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binaries, err := mutants.NewBinaries(ctx, dir)
	if err != nil {
		return err
	}
	if err := errors.Join(binaries.BuildAdapters(ctx, catalogue.Base, programs), binaries.BuildSuite(ctx)); err != nil {
		return err
	}
	prover.Judge = binaries.Judge
	return proof(ctx)
}

// choose returns what to build, and the proof to run then.
func (o options) choose(subject string, p *mutants.Prover) (programs []mutants.Program, proof func(context.Context) error, err error) {
	if subject == "variants" {
		chosen, err := p.Catalogue.SelectVariants(o.only)
		for _, v := range chosen {
			programs = append(programs, v.Program)
		}
		return programs, func(ctx context.Context) error { return p.Variants(ctx, chosen) }, err
	}
	chosen, err := p.Catalogue.SelectMutants(o.only)
	for _, m := range chosen {
		programs = append(programs, m.Program)
	}
	return programs, func(ctx context.Context) error { return p.Mutants(ctx, chosen) }, err
}
