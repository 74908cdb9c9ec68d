package cli

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// A record stands in for one of the real command's structs: templates see Go's
// field names, and its JSON has the API's.
type record map[string]any

// renamed pairs each API name with the Go name that differs from it.
const renamed = "Id=ID NanoCpus=NanoCPUs CpuShares=CPUShares CpuPeriod=CPUPeriod CpuQuota=CPUQuota Dns=DNS ApiVersion=APIVersion"

// MarshalJSON restores the API's names.
func (r record) MarshalJSON() ([]byte, error) {
	plain := maps.Clone(map[string]any(r))
	for pair := range strings.FieldsSeq(renamed) {
		apiName, goName, _ := strings.Cut(pair, "=")
		move(plain, goName, apiName)
	}
	text, err := toJSON(plain)
	return []byte(text), err
}

func move(fields map[string]any, from, to string) {
	if value, ok := fields[from]; ok {
		delete(fields, from)
		fields[to] = value
	}
}

// typed gives decoded JSON the types that templates expect of the field key,
// so that index, join, len and eq work on it.
func typed(key string, value any) any {
	switch key {
	case "Labels", "Tmpfs", "StorageOpt", "Sysctls":
		return convert[map[string]string](value)
	case "Args", "Binds", "CapAdd", "CapDrop", "Cmd", "Dns", "Entrypoint", "Env", "ExecIDs", "ExtraHosts", "GroupAdd",
		"RepoDigests", "RepoTags", "SecurityOpt", "SecurityOptions":
		return convert[[]string](value)
	}
	switch value := value.(type) {
	case json.Number:
		if n, err := value.Int64(); err == nil {
			return n
		}
	case []any:
		list := slices.Clone(value)
		for i, item := range list {
			list[i] = typed("", item)
		}
		return list
	case map[string]any:
		return newRecord(value)
	}
	return value
}

func newRecord(fields map[string]any) record {
	r := record{}
	for key, value := range fields {
		r[key] = typed(key, value)
	}
	for pair := range strings.FieldsSeq(renamed) {
		apiName, goName, _ := strings.Cut(pair, "=")
		move(r, apiName, goName)
	}
	return r
}

// convert leaves a value that does not fit T as it is.
func convert[T any](value any) any {
	var result T
	if text, err := json.Marshal(value); err != nil || json.Unmarshal(text, &result) != nil {
		return value
	}
	return result
}
