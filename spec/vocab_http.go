package spec

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"
)

const maxBody = 8 * megabyte

// Headers are those of a request.
type Headers map[string]string

// Reply is an HTTP response, read whole.
type Reply struct {
	Status int
	Header http.Header
	Body   string

	request string
}

func (r Reply) String() string {
	text := fmt.Sprintf("%s: %d", r.request, r.Status)
	if location := r.location(); location != "" {
		return text + " to " + location
	}
	return text + " " + r.Body
}

func (r Reply) location() string { return r.Header.Get("Location") }

func (r Reply) redirectsTo(path string) bool {
	target, err := url.Parse(r.location())
	return err == nil && r.Status/100 == 3 && target.Path == path
}

// redirect returns where the reply leads.
func (r Reply) redirect() *url.URL {
	target, err := url.Parse(r.location())
	if err != nil || r.Status/100 != 3 {
		violated("a redirect", brief(r))
	}
	return target
}

// turnedAway holds for a redirect to the login page, and for one straight to a lone provider.
func (r Reply) turnedAway() bool {
	return r.Status == http.StatusUnauthorized || r.redirectsTo("/login") || r.redirectsTo("/auth/login")
}

// object returns the body as a JSON object.
func (r Reply) object() map[string]any {
	var object map[string]any
	if json.Unmarshal([]byte(r.Body), &object) != nil {
		violated("a JSON object", brief(r))
	}
	return object
}

// roundTrip writes the request itself, because net/http would mend or refuse
// the odd ones.
func (w *World) roundTrip(address, method, target string, h Headers, content string) (Reply, error) {
	conn, err := new(net.Dialer).DialContext(w.ctx, "tcp", address)
	if err != nil {
		return Reply{}, err
	}
	defer conn.Close()
	must(conn.SetDeadline(time.Now().Add(w.scaled(replyWait))))

	request := fmt.Sprintf("%s %s HTTP/1.1\r\n", method, target)
	if h["Connection"] == "" {
		request += "Connection: close\r\n"
	}
	if method != http.MethodGet {
		request += fmt.Sprintf("Content-Length: %d\r\n", len(content))
	}
	for _, name := range slices.Sorted(maps.Keys(h)) {
		request += name + ": " + h[name] + "\r\n"
	}
	if _, err := io.WriteString(conn, request+"\r\n"+content); err != nil {
		return Reply{}, err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), &http.Request{Method: method})
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBody))
	path, _, _ := strings.Cut(target, "?")
	return Reply{response.StatusCode, response.Header, string(body), method + " " + path}, err
}

// field returns a member of the body's JSON object as text, or "" if there is none.
func (r Reply) field(name string) string {
	if value := r.object()[name]; value != nil {
		return textOf(value)
	}
	return ""
}

func beReply(expected string, holds func(Reply) bool) OmegaMatcher {
	return Be(expected, Satisfy(holds))
}

// HaveStatus matches a [Reply] by its status.
func HaveStatus(status int) OmegaMatcher {
	return beReply(fmt.Sprintf("the status %d", status), func(r Reply) bool { return r.Status == status })
}

// BeGated matches a [Reply] that is 401, or a redirect to the login.
func BeGated() OmegaMatcher { return beReply("401 or a redirect to the login", Reply.turnedAway) }

func bePublic() OmegaMatcher {
	return beReply("neither 401, 403 nor a redirect to the login", func(r Reply) bool {
		return !r.turnedAway() && r.Status != http.StatusForbidden
	})
}

func redirectTo(path string) OmegaMatcher {
	return beReply("a redirect to "+path, func(r Reply) bool { return r.redirectsTo(path) })
}

func setCookie(name string) OmegaMatcher {
	return beReply("an answer that sets the cookie "+name, func(r Reply) bool { return r.cookies()[name].value != "" })
}

func setNoCookie() OmegaMatcher {
	return beReply("an answer that sets no cookie", func(r Reply) bool { return len(r.cookies()) == 0 })
}

func beRefused() OmegaMatcher {
	return beReply("an error status", func(r Reply) bool { return r.Status >= http.StatusBadRequest })
}

func clearCookie(name string) OmegaMatcher {
	return beReply("an answer that clears "+name+" with Max-Age=0", func(r Reply) bool { return r.allCookies()[name].cleared() })
}
