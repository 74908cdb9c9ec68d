package dashboard

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

// These answers are public, so they describe the program and never read a
// home's own settings.

func (s *Server) health(v *visit) {
	v.json(http.StatusOK, object{"ok": true, "version": s.options.Version, "auth_required": s.token == ""})
}

func configDefaults(v *visit) {
	sections := map[string]object{}
	for _, key := range config.Keys() {
		section, name, _ := strings.Cut(key.Name, ".")
		if sections[section] == nil {
			sections[section] = object{}
		}
		sections[section][name] = defaultValue(key)
	}
	v.json(http.StatusOK, sections)
}

func configSchema(v *visit) {
	const category = "terminal"
	fields := object{}
	for _, key := range config.Keys() {
		fields[key.Name] = object{
			"type":        key.Type,
			"description": key.Help,
			"category":    category,
			"default":     defaultValue(key),
			"variable":    key.Variable,
		}
	}
	v.json(http.StatusOK, object{"fields": fields, "category_order": []string{category}})
}

// defaultValue gives a default its type: all but texts and paths are written as JSON.
func defaultValue(key config.Key) any {
	if key.Type == "text" || key.Type == "path" {
		return key.Default
	}
	return json.RawMessage(key.Default)
}

func modelInfo(v *visit) {
	v.json(http.StatusOK, object{"model": "", "provider": "", "detail": "hermes-sandbox runs commands and uses no model."})
}

func themes(v *visit) {
	theme := object{"name": "system", "label": "System", "description": "Light or dark, as the browser prefers."}
	v.json(http.StatusOK, object{"themes": []object{theme}, "active": theme["name"]})
}

func plugins(v *visit) { v.json(http.StatusOK, []object{}) }
