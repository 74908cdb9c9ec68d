package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/adapter"
	reference "github.com/hermes-conformance/hermes-conformance/impl/adapter"
)

const (
	// agentArgument makes this program an agent.
	agentArgument = "agent"
	// An agent answers each byte on the first descriptor with its usage on the second.
	askDescriptor, answerDescriptor = 3, 4
	// askUsage and askLeak are those bytes. The second is for sabotage.
	askUsage, askLeak = 'u', 'l'
)

// usage is what an agent holds at one moment.
type usage struct {
	Goroutines, Descriptors, MemoryKiB float64
}

// serveAgent is the reference's adapter, with a side channel for its usage.
func serveAgent() error {
	syscall.CloseOnExec(askDescriptor)
	syscall.CloseOnExec(answerDescriptor)
	go func() {
		asks, answers := os.NewFile(askDescriptor, "asks"), json.NewEncoder(os.NewFile(answerDescriptor, "answers"))
		for ask := make([]byte, 1); ; {
			if _, err := asks.Read(ask); err != nil {
				return
			}
			if ask[0] == askLeak {
				leak()
			}
			_ = answers.Encode(measure()) // The asker reports an answer that does not come.
		}
	}()
	return reference.Run(context.Background(), "soak", os.Stdin, os.Stdout, os.Stderr)
}

func measure() usage {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	descriptors, _ := filepath.Glob("/dev/fd/*")
	return usage{float64(runtime.NumGoroutine()), float64(len(descriptors)), float64(memory.HeapAlloc+memory.StackInuse) / 1024}
}

// agent is the soak's handle on an agent process.
type agent struct {
	*adapter.Process
	asks, answers *os.File
}

func startAgent(env []string, log *os.File) (*agent, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	theirAsks, asks, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirAsks.Close()
	answers, theirAnswers, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirAnswers.Close()
	cmd := exec.Command(self, agentArgument)
	cmd.Env, cmd.Stderr, cmd.ExtraFiles = env, log, []*os.File{theirAsks, theirAnswers}
	process, err := adapter.Start(cmd)
	return &agent{process, asks, answers}, err
}

func (a *agent) usage(ask byte, limit time.Duration) (u usage, err error) {
	_ = a.answers.SetReadDeadline(time.Now().Add(limit))
	if _, err = a.asks.Write([]byte{ask}); err == nil {
		err = json.NewDecoder(a.answers).Decode(&u)
	}
	if err != nil {
		return u, fmt.Errorf("asking for an agent's usage: %w", err)
	}
	return u, nil
}

func (a *agent) exit(ctx context.Context) error {
	defer a.asks.Close()
	defer a.answers.Close()
	return a.Exit(ctx)
}
