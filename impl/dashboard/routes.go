package dashboard

import (
	"net/http"
	"strings"
)

// routes maps exact paths to their handlers. It grants no access: a new route
// is gated until isPublic or a gate names it.
type routes map[string]route

type route struct {
	method string
	serve  func(*visit)
}

func get(serve func(*visit)) route { return route{http.MethodGet, serve} }

func (s *Server) commonRoutes() routes {
	return routes{
		"/":                      get(s.homePage),
		assetsPath + "app.js":    get(asset("app.js", "text/javascript; charset=utf-8")),
		assetsPath + "app.css":   get(asset("app.css", "text/css; charset=utf-8")),
		assetsPath + "icon.svg":  get(asset("icon.svg", "image/svg+xml")),
		"/api/status":            get(s.status),
		"/api/config/defaults":   get(configDefaults),
		"/api/config/schema":     get(configSchema),
		"/api/model/info":        get(modelInfo),
		"/api/dashboard/themes":  get(themes),
		"/api/dashboard/plugins": get(plugins),
		"/api/sessions":          get(s.sessions),
		"/api/auth/me":           get(identity),
	}
}

// Routes returns each path that the server has, with its method.
func (s *Server) Routes() map[string]string {
	methods := map[string]string{}
	for path, route := range s.routes {
		methods[path] = route.method
	}
	return methods
}

func (table routes) dispatch(v *visit, path string) {
	route, found := table[path]
	switch {
	case !found:
		v.problem(http.StatusNotFound, "There is nothing at this address.")
	case v.r.Method == route.method, v.r.Method == http.MethodHead && route.method == http.MethodGet:
		route.serve(v)
	default:
		v.w.Header().Set("Allow", strings.Replace(route.method, "GET", "GET, HEAD", 1))
		v.problem(http.StatusMethodNotAllowed, "This address takes "+route.method+".")
	}
}
