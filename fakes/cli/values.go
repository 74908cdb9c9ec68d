package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"strconv"
	"strings"

	"github.com/docker/go-units"

	"github.com/hermes-conformance/hermes-conformance/fakes/internal/api"
)

// setTo, appendTo and putIn say where a flag's value goes.

func setTo[T any](target *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*target, err = parse(text)
		return err
	}
}

func appendTo[T any](target *[]T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		*target = append(*target, value)
		return err
	}
}

func putIn(target *map[string]string, separator string) func(string) error {
	return func(text string) error {
		if *target == nil {
			*target = map[string]string{}
		}
		key, value, _ := strings.Cut(text, separator)
		(*target)[key] = value
		return nil
	}
}

func optional[T any](parse func(string) (T, error)) func(string) (*T, error) {
	return func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}
}

func asIs(text string) (string, error) { return text, nil }

func checkLabel(text string) (string, error) {
	key, _, _ := strings.Cut(text, "=")
	if key = strings.TrimLeft(key, " \t"); key == "" {
		return "", fmt.Errorf("invalid label '%s': empty name", text)
	}
	if strings.ContainsAny(key, " \t") {
		return "", fmt.Errorf("label '%s' contains whitespaces", key)
	}
	return text, nil
}

func checkIP(text string) (string, error) {
	if _, err := netip.ParseAddr(text); err != nil {
		return "", fmt.Errorf("IP address is not correctly formatted: %s", text)
	}
	return text, nil
}

func parseHost(text string) (string, error) {
	name, address, ok := strings.Cut(text, "=")
	if !ok {
		name, address, ok = strings.Cut(text, ":")
	}
	if !ok || name == "" || strings.Contains(name, ":") {
		return "", fmt.Errorf("bad format for add-host: %q", text)
	}
	address = strings.TrimSuffix(strings.TrimPrefix(address, "["), "]")
	if _, err := checkIP(address); err != nil && address != "host-gateway" {
		return "", fmt.Errorf("invalid IP address in add-host: %q", address)
	}
	return name + ":" + address, nil
}

func parseCPUs(text string) (int64, error) {
	cpus, ok := new(big.Rat).SetString(text)
	if !ok {
		return 0, fmt.Errorf("failed to parse %v as a rational number", text)
	}
	if !cpus.Mul(cpus, big.NewRat(1e9, 1)).IsInt() {
		return 0, errors.New("value is too precise")
	}
	return cpus.Num().Int64(), nil
}

func parseSwap(text string) (int64, error) {
	if text == "-1" {
		return -1, nil
	}
	return units.RAMInBytes(text)
}

func (s *session) parseGPUs(text string) (api.DeviceRequest, error) {
	request := api.DeviceRequest{Count: 1, Capabilities: [][]string{{"gpu"}}}
	fields, err := csv.NewReader(strings.NewReader(text)).Read()
	if err != nil {
		return request, err
	}
	counted := false
	for _, field := range fields {
		key, value, hasValue := strings.Cut(field, "=")
		if !hasValue {
			key, value = "count", key
		}
		switch key {
		case "count":
			counted = true
			if value == "all" {
				request.Count = -1
			} else if request.Count, err = strconv.Atoi(value); err != nil {
				return request, fmt.Errorf(`invalid count (%s): value must be either "all" or an integer: %w`, value, errors.Unwrap(err))
			}
		case "driver":
			request.Driver = value
		case "device":
			request.DeviceIDs = strings.Split(value, ",")
		case "capabilities":
			request.Capabilities = [][]string{append(strings.Split(value, ","), "gpu")}
		default:
			return request, s.unmodelled(s.name + " --gpus " + key)
		}
	}
	if !counted && request.DeviceIDs != nil {
		request.Count = 0
	}
	return request, nil
}
