package hermes_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const pluginLoader = `
import os
from witness import note
def discover_plugins():
    note(" ".join(os.environ.get("HERMES_DASHBOARD_OIDC_" + name, "none") for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")))
`

var _ = DescribeTable("The adapter gives the issuer to Hermes' own provider before the server starts", func(source, settings string) {
	s := newStandIn()
	s.write("plugins/dashboard_auth/self_hosted/__init__.py", source)
	s.write("hermes_cli/plugins.py", pluginLoader)
	s.write("jwt.py", "")
	s.write("cryptography.py", "")
	provider := &protocol.Provider{Issuer: "issuer", ClientID: "private", ClientSecret: "secret", PublicClientID: "public"}
	var served protocol.ServeResult

	Expect(s.launch().call(protocol.OpServe, protocol.ServeParams{Host: "0.0.0.0", Provider: provider}, &served)).To(Succeed())

	Expect(served.Provider).To(Equal("self-hosted"))
	Expect(s.notes()).To(Equal([]string{settings, "start_server 0.0.0.0 allow_public=False"}))
},
	Entry("as a public client, where that takes no secret", "", "issuer public none"),
	Entry("with the secret, where it does", `VARIABLE = "HERMES_DASHBOARD_OIDC_CLIENT_SECRET"`, "issuer private secret"),
)

var _ = It("The adapter never loads the chat behind a WebSocket", func() {
	s := newStandIn()
	s.write("tui_gateway/ws.py", "raise SystemExit('the real chat')")
	s.write("hermes_cli/web_server.py", "from tui_gateway.ws import handle_ws\nraise SystemExit('a stand-in')")

	Expect(s.launch().serve("127.0.0.1")).To(MatchError("a stand-in"))
})
