package hermes_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

var _ = It("lists the settings of the defaults and of each bridge, without the backend", func() {
	s := newStandIn()
	s.write("hermes_cli/config.py", `DEFAULT_CONFIG = {"terminal": {"backend": "local", "timeout": 180, "odd": []}}
def save():
    sync = {"terminal.odd": "TERMINAL_IRREGULAR", "terminal.backend": "TERMINAL_ENV"}`)
	s.write("cli.py", `bridge = {"env_type": "TERMINAL_ENV", 'only_here': 'TERMINAL_ONLY_HERE', "model": "MODEL"}`)

	var listed protocol.SettingsResult
	Expect(s.launch().call(protocol.OpSettings, nil, &listed)).To(Succeed())

	Expect(listed.Settings).To(ConsistOf(
		protocol.Setting{Key: "terminal.odd", Variable: "TERMINAL_IRREGULAR", Default: []any{}},
		protocol.Setting{Key: "terminal.only_here", Variable: "TERMINAL_ONLY_HERE"},
		protocol.Setting{Key: "terminal.timeout", Variable: "TERMINAL_TIMEOUT", Default: 180.0},
	))
})

const serverWithRoutes = `
import os, uvicorn
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Response
from starlette.routing import BaseRoute, Match
from witness import note

app, router, inner = FastAPI(openapi_url=None), APIRouter(), FastAPI(openapi_url=None)

def harm(name: str = ""): note("HARM")
async def harm_later(request): note("HARM")
def refuse(): raise HTTPException(403)
def guarded(_=Depends(refuse)): note("HARM")

@app.middleware("http")
async def gate(request, proceed):
    return Response(status_code=401) if request.url.path == "/gated" else await proceed(request)

app.get("/public")(lambda: Response(status_code=418))
app.get("/gated")(harm)
app.get("/guarded")(guarded)
app.add_route("/plain", harm_later, methods=["PUT"])
app.websocket("/socket")(harm)
router.api_route("/{name:path}", methods=["POST", "DELETE"])(harm)
app.include_router(router, prefix="/open")
app.include_router(router, prefix="/closed", dependencies=[Depends(refuse)])
inner.get("/inner")(harm)
app.mount("/mounted", inner)
app.mount("/files", harm)

class Odd(BaseRoute):
    def matches(self, scope): return Match.NONE, {}

if os.environ.get("ODD"):
    app.routes.append(Odd())

def start_server(host, port, **_): uvicorn.run(app, host=host, port=port)
`

var _ = Describe("the list of routes", func() {
	var s *standIn
	BeforeEach(func() {
		if exec.Command(python(), "-c", "import fastapi, uvicorn").Run() != nil {
			lacking(python() + " lacks FastAPI or uvicorn")
		}
		s = newStandIn()
		for _, imitation := range []string{"fastapi.py", "uvicorn.py"} {
			Expect(os.Remove(filepath.Join(s.checkout, imitation))).To(Succeed())
		}
		s.write("hermes_cli/web_server.py", serverWithRoutes)
	})

	It("leaves the middleware, the dependencies and the kept handlers, and no other handler", func() {
		a := s.launch()
		var served protocol.ServeResult
		var listed protocol.RoutesResult
		Expect(a.call(protocol.OpServe, protocol.ServeParams{Host: "127.0.0.1"}, &served)).To(Succeed())
		Expect(a.call(protocol.OpRoutes, protocol.RoutesParams{Keep: []string{"/public"}}, &listed)).To(Succeed())

		statuses := map[string]int{}
		for _, route := range listed.Routes {
			for _, method := range route.Methods {
				request, err := http.NewRequest(method, served.URL+strings.NewReplacer("{", "", "}", "").Replace(route.Path), nil)
				Expect(err).NotTo(HaveOccurred())
				response, err := http.DefaultClient.Do(request)
				Expect(err).NotTo(HaveOccurred())
				response.Body.Close()
				statuses[method+" "+route.Path] = response.StatusCode
			}
		}
		Expect(statuses).To(Equal(map[string]int{
			"GET /public": 418, "GET /gated": 401, "GET /guarded": 403, "POST /closed/{name}": 403, "DELETE /closed/{name}": 403,
			"PUT /plain": 204, "POST /open/{name}": 204, "DELETE /open/{name}": 204, "GET /mounted/inner": 204, "GET /files/{path}": 204,
		}))
		Expect(s.notes()).NotTo(showHarm())
	})

	It("is withheld if a route is of a kind that cannot be made harmless", func() {
		a := s.launch("ODD=1")
		Expect(a.serve("127.0.0.1")).To(Succeed())
		Expect(a.call(protocol.OpRoutes, nil, nil)).To(MatchError(ContainSubstring("cannot replace the handlers of the route type Odd")))
	})
})
