package spec

import "slices"

const firstEdition = "0.15.1"

// Editions returns the Hermes releases that the suite knows, oldest first.
func Editions() []string {
	return []string{
		firstEdition, "0.16.0", "0.17.0", "0.18.0", "0.18.1", "0.18.2",
		"0.19.0", "0.19.1", "0.20.0", "0.20.1", "0.20.2", "0.20.3",
	}
}

// In reports whether the check is part of an edition, one of [Editions].
func (c Check) In(edition string) bool {
	editions := Editions()
	at := slices.Index(editions, edition)
	return at >= slices.Index(editions, c.From) && (c.Until == "" || at < slices.Index(editions, c.Until))
}
