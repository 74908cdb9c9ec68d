package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

type settings struct {
	home, profile, image string
	volumes              []string
	memoryMB             int64
	lifetime             time.Duration
	// shared containers outlive the process, and bound ones have host folders.
	shared, bound, reaper, hostUser bool
}

func (s settings) user() string {
	if !s.hostUser {
		return ""
	}
	return fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid())
}

func readSettings() (settings, error) {
	s := settings{
		home: os.Getenv("HERMES_HOME"), profile: "default", image: os.Getenv("TERMINAL_DOCKER_IMAGE"),
		memoryMB: 5120, shared: true, bound: true, reaper: true,
	}
	if s.home == "" || s.image == "" {
		return s, errors.New("HERMES_HOME and TERMINAL_DOCKER_IMAGE must be set")
	}
	if filepath.Base(filepath.Dir(s.home)) == "profiles" {
		s.profile = filepath.Base(s.home)
	}
	seconds := 300
	for name, field := range map[string]any{
		"TERMINAL_DOCKER_VOLUMES":                  &s.volumes,
		"TERMINAL_CONTAINER_MEMORY":                &s.memoryMB,
		"TERMINAL_LIFETIME_SECONDS":                &seconds,
		"TERMINAL_DOCKER_PERSIST_ACROSS_PROCESSES": &s.shared,
		"TERMINAL_CONTAINER_PERSISTENT":            &s.bound,
		"TERMINAL_DOCKER_ORPHAN_REAPER":            &s.reaper,
		"TERMINAL_DOCKER_RUN_AS_HOST_USER":         &s.hostUser,
	} {
		if text := os.Getenv(name); text != "" {
			if err := json.Unmarshal([]byte(text), field); err != nil {
				return s, fmt.Errorf("reading %s as JSON: %w", name, err)
			}
		}
	}
	s.lifetime = time.Duration(seconds) * time.Second
	return s, nil
}
