package dashboard

import (
	"crypto/rand"
	"embed"
	"html/template"
	"net/http"
	"sync"
)

const assetsPath = "/assets/"

// contentPolicy lets a page use our own files and API, and nothing else.
const contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

//go:embed web
var web embed.FS

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(web, "web/pages.html"))
})

// pageData holds the fields of every template in web/pages.html.
type pageData struct {
	Title, Prefix            string
	Nonce, Token             string // home
	Provider, LoginURL, Next string // login
	Password                 bool
	Detail                   string // problem
}

func setSafetyHeaders(h http.Header) {
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
	// A stored page would hold a stale token, and a stored answer gated data.
	h.Set("Cache-Control", "no-store")
}

func (v *visit) page(status int, name string, data pageData) {
	data.Prefix = v.prefix
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_ = pages().ExecuteTemplate(v.w, name, data) // It fails only when the client has gone.
}

// homePage is the only answer that may run scripts.
func (s *Server) homePage(v *visit) {
	nonce := rand.Text()
	v.w.Header().Set("Content-Security-Policy", contentPolicy+"; script-src 'nonce-"+nonce+"'")
	v.page(http.StatusOK, "home", pageData{Title: "Sandboxes", Nonce: nonce, Token: s.token})
}

func asset(name, contentType string) func(*visit) {
	return func(v *visit) {
		v.w.Header().Set("Content-Type", contentType)
		http.ServeFileFS(v.w, v.r, web, "web"+assetsPath+name)
	}
}
