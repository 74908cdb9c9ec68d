package api

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

const (
	defaultDomain = "docker.io"
	officialPath  = "library/"
	lowerAndDigit = "abcdefghijklmnopqrstuvwxyz0123456789"
	letterOrDigit = lowerAndDigit + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// A Reference names an image.
type Reference struct {
	Name string // with its domain: docker.io/library/debian
	Tag  string // a tag or a digest
}

// ParseReference completes an image name as Docker does.
func ParseReference(text string) (Reference, error) {
	name, digest, hasDigest := strings.Cut(text, "@")
	tag := "latest"
	if i := strings.LastIndexByte(name, ':'); i > strings.LastIndexByte(name, '/') {
		name, tag = name[:i], name[i+1:]
	}
	domain, path, found := strings.Cut(name, "/")
	if !found || (!strings.ContainsAny(domain, ".:") && domain != "localhost" && domain == strings.ToLower(domain)) {
		domain, path = defaultDomain, name
	}
	if domain == defaultDomain && !strings.Contains(path, "/") {
		path = officialPath + path
	}
	if path != strings.ToLower(path) {
		return Reference{}, fmt.Errorf("invalid reference format: repository name (%s) must be lowercase", path)
	}
	valid := madeOf(tag, letterOrDigit+"_", "_.-") && (!hasDigest || strings.Contains(digest, ":"))
	for part := range strings.SplitSeq(path, "/") {
		valid = valid && madeOf(part, lowerAndDigit, "_.-") && strings.Contains(lowerAndDigit, part[len(part)-1:])
	}
	if !valid {
		return Reference{}, errors.New("invalid reference format")
	}
	return Reference{Name: domain + "/" + path, Tag: cmp.Or(digest, tag)}, nil
}

// Repository is the short name that Docker prints: debian.
func (r Reference) Repository() string {
	if name, ok := strings.CutPrefix(r.Name, defaultDomain+"/"); ok {
		return strings.TrimPrefix(name, officialPath)
	}
	return r.Name
}

// Suffix is the tag or digest with its separator.
func (r Reference) Suffix() string {
	if strings.Contains(r.Tag, ":") {
		return "@" + r.Tag
	}
	return ":" + r.Tag
}

// String is the short form that Docker prints: debian:latest.
func (r Reference) String() string { return r.Repository() + r.Suffix() }

// ValidName reports whether a container or a volume may have this name.
func ValidName(name string) bool { return len(name) > 1 && madeOf(name, letterOrDigit, "_.-") }

// madeOf reports whether text starts with one of first and goes on with those or with others.
func madeOf(text, first, others string) bool {
	return text != "" && strings.Contains(first, text[:1]) && strings.Trim(text, first+others) == ""
}
