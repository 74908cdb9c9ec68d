package idp

import (
	"io"
	"net/http"
	"slices"
)

// visit is a request that the issuer got.
type visit struct{ path, userAgent string }

// controls are for the test, and work during an outage too.
func (p *Provider) controls() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /test/id-token", p.sampleToken)
	mux.HandleFunc("GET /test/user-agents", p.userAgents)
	mux.HandleFunc("POST /test/discovery", func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.discoveryQuirk = r.FormValue("quirk")
		w.WriteHeader(http.StatusNoContent)
	})
	return mux
}

func (p *Provider) sampleToken(w http.ResponseWriter, r *http.Request) {
	token, err := p.idToken(&grant{audience: []string{p.ClientID(), p.PublicClientID()}, quirk: r.FormValue("quirk")})
	if err != nil {
		refuse(w, http.StatusInternalServerError, "server_error", err.Error())
		return
	}
	_, _ = io.WriteString(w, token) // It fails only when the client has gone.
}

func (p *Provider) userAgents(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	visits := slices.Clone(p.visits)
	p.mu.Unlock()
	agents := []string{}
	for _, v := range visits {
		if v.path == r.FormValue("path") {
			agents = append(agents, v.userAgent)
		}
	}
	answer(w, http.StatusOK, agents)
}

// noting keeps a record of each request.
func (p *Provider) noting(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.visits = append(p.visits, visit{r.URL.Path, r.UserAgent()})
		p.mu.Unlock()
		next(w, r)
	}
}
