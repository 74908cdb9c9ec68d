package hermes

import (
	"embed"
	"maps"
	"regexp"
	"slices"
	"strings"
)

//go:embed adapter/*.py
var modules embed.FS

// Adapter returns the modules of adapter/ as one script, each after those that
// it imports. They share one namespace there, so no two may define a name.
func Adapter() string {
	importLine := regexp.MustCompile(`(?m)^(?:import \S+|from (\.?)(\S+) import (\([^)]*\)|.*))\n`)
	imports, joined := map[string]bool{}, map[string]bool{}
	var bodies strings.Builder
	var join func(module string)
	join = func(module string) {
		if joined[module] {
			return
		}
		joined[module] = true
		source := readModule(module)
		for _, match := range importLine.FindAllStringSubmatch(source, -1) {
			switch own, from, names := match[1] != "", match[2], match[3]; {
			case own:
				join(from)
			case from == "":
				imports[match[0]] = true
			case from != "__future__":
				for name := range strings.SplitSeq(names, ",") {
					imports["from "+from+" import "+strings.TrimSpace(name)+"\n"] = true
				}
			}
		}
		summary, body, _ := strings.Cut(strings.TrimPrefix(source, `"""`), `"""`)
		bodies.WriteString("\n\n# ---- " + strings.ReplaceAll(strings.TrimSpace(summary), "\n", "\n# ") + "\n\n\n")
		bodies.WriteString(strings.TrimLeft(importLine.ReplaceAllString(body, ""), "\n"))
	}
	join("server")
	return readModule("__init__") + "\nfrom __future__ import annotations\n\n" +
		strings.Join(slices.Sorted(maps.Keys(imports)), "") + bodies.String()
}

func readModule(name string) string {
	source, err := modules.ReadFile("adapter/" + name + ".py")
	if err != nil {
		panic(err) // An import of a module that is not there, which any test would meet.
	}
	return string(source)
}
