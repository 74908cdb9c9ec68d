package dashboard

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	maxPrefixBytes = 256
	maxNextBytes   = 1024
)

// visit is one request, with what is known of how the browser made it.
type visit struct {
	w http.ResponseWriter
	r *http.Request

	https  bool
	prefix string // where a proxy mounts the dashboard: "" or "/a/b"
	user   *user  // set by the OAuth gate
}

// object is a JSON object.
type object = map[string]any

// readForwarding takes the proxy's headers from any sender: they shape only
// that sender's own links and cookies, and never decide access.
func (v *visit) readForwarding() error {
	// In a chain of proxies the first entry is the browser's side.
	proto, _, _ := strings.Cut(v.r.Header.Get("X-Forwarded-Proto"), ",")
	switch strings.ToLower(strings.TrimSpace(proto)) {
	case "https":
		v.https = true
	case "", "http":
		v.https = v.r.TLS != nil
	default:
		return errors.New("X-Forwarded-Proto must be http or https")
	}
	prefix := strings.TrimSuffix(v.r.Header.Get("X-Forwarded-Prefix"), "/")
	if prefix != "" && !isPlainPrefix(prefix) {
		return fmt.Errorf("X-Forwarded-Prefix must be a path such as /hermes, of letters, digits and -._~, up to %d bytes", maxPrefixBytes)
	}
	v.prefix = prefix
	return nil
}

func isPlainPrefix(prefix string) bool {
	const plain = "/-._~0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	return len(prefix) <= maxPrefixBytes && strings.Trim(prefix, plain) == "" &&
		!strings.HasSuffix(prefix, "/") && staysOnSite(prefix)
}

// staysOnSite says whether a browser would take a decoded path as it stands:
// not as another host, and not as a way up and out of a prefix.
func staysOnSite(path string) bool {
	// Browsers read a backslash as a slash, and skip tabs and line breaks.
	misread := func(r rune) bool { return r == '\\' || r < ' ' }
	return strings.HasPrefix(path, "/") && !strings.Contains(path, "//") && !strings.ContainsFunc(path, misread) &&
		!strings.Contains(path+"/", "/../") && !strings.Contains(path+"/", "/./")
}

// landing is where a login that asked for next ends, without the prefix.
func landing(next string) string {
	target, err := url.Parse(next)
	if err != nil || len(next) > maxNextBytes || !strings.HasPrefix(next, "/") || target.Host != "" || !staysOnSite(target.Path) {
		return "/"
	}
	if target.Path == loginPath || strings.HasPrefix(target.Path, "/auth/") {
		return "/" // It would start the login again.
	}
	return target.String()
}

// link is the address by which the browser reaches one of our paths.
func (v *visit) link(path string) string { return v.prefix + path }

func (v *visit) absoluteLink(path string) string {
	if v.https {
		return "https://" + v.r.Host + v.link(path)
	}
	return "http://" + v.r.Host + v.link(path)
}

func (v *visit) redirect(location string) { http.Redirect(v.w, v.r, location, http.StatusFound) }

func (v *visit) isAPI() bool { return strings.HasPrefix(v.r.URL.Path, "/api/") }

func (v *visit) sentJSON() bool {
	return strings.HasPrefix(v.r.Header.Get("Content-Type"), "application/json")
}

func (v *visit) json(status int, body any) {
	v.w.Header().Set("Content-Type", "application/json")
	v.w.WriteHeader(status)
	_ = json.NewEncoder(v.w).Encode(body) // It fails only when the client has gone.
}

// problem answers with an error: as JSON in the API or to JSON, and elsewhere as a page.
func (v *visit) problem(status int, detail string) {
	if v.isAPI() || v.sentJSON() {
		v.json(status, object{"detail": detail})
		return
	}
	data := pageData{Title: http.StatusText(status), Detail: detail}
	if status == http.StatusServiceUnavailable { // The provider may fail on this one session for good.
		data.LoginURL = v.link(loginPath)
	}
	v.page(status, "problem", data)
}

// cookieName adds the name prefix with which a browser refuses the cookie from
// plain HTTP and, at the root of a site, from other subdomains.
func (v *visit) cookieName(name string) string {
	switch {
	case !v.https:
		return name
	case v.prefix == "":
		return "__Host-" + name
	default:
		return "__Secure-" + name
	}
}

func (v *visit) cookie(name string) string {
	cookie, err := v.r.Cookie(v.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (v *visit) setCookie(name, value string, life time.Duration) {
	path := v.prefix
	if path == "" {
		path = "/"
	}
	http.SetCookie(v.w, &http.Cookie{
		Name:     v.cookieName(name),
		Value:    value,
		Path:     path,
		MaxAge:   int(life.Seconds()),
		HttpOnly: true,
		Secure:   v.https,
		// Strict would withhold the cookie on the way back from the provider.
		SameSite: http.SameSiteLaxMode,
	})
}

func (v *visit) clearCookies(names ...string) {
	for _, name := range names {
		v.setCookie(name, "", -time.Second)
	}
}
