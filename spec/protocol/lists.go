package protocol

// The optional features of listing what the implementation has.
const (
	// FeatureSettings is OpSettings.
	FeatureSettings = "settings"
	// FeatureRoutes is OpRoutes.
	FeatureRoutes = "routes"
)

// SettingsResult has each terminal setting but the backend.
type SettingsResult struct {
	Settings []Setting `json:"settings"`
}

// Setting is a key that the implementation knows.
type Setting struct {
	// Key is as for ConfigGetParams, and Variable its name in the environment.
	Key      string `json:"key"`
	Variable string `json:"variable"`
	// Default is null if the implementation states none.
	Default any `json:"default"`
}

// RoutesParams follows a serve. The adapter replaces every handler that could do
// real work by a stub that answers 2xx, and keeps the middleware and the checks
// before it. The suite may then request any route.
type RoutesParams struct {
	// Keep has the paths of public routes, as in Route, whose handlers stay.
	Keep []string `json:"keep,omitempty"`
}

// RoutesResult has each HTTP route of the dashboard.
type RoutesResult struct {
	Routes []Route `json:"routes"`
}

// Route is a path, with {name} for each parameter, and its methods.
type Route struct {
	Path    string   `json:"path"`
	Methods []string `json:"methods"`
}
