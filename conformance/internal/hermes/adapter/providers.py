"""The dashboard's login providers."""

from __future__ import annotations

import base64
import hashlib
import importlib.util
import json
import os
import secrets
import time
import urllib.error
import urllib.parse
from typing import Any

from .checkout import Json, checkout, find, load

PROVIDER = "conformance"
AUTH_PLUGINS = "plugins/dashboard_auth"


class Issuer:
    """A thin client of the suite's issuer, for a checkout that has no OpenID Connect provider."""

    def __init__(self, provider: Json) -> None:
        self.auth = load("hermes_cli.dashboard_auth")
        self.client = {"client_id": provider["client_id"], "client_secret": provider["client_secret"]}
        self.endpoints = self.fetch(provider["issuer"] + "/.well-known/openid-configuration")

    def fetch(self, url: str, form: Json | None = None, token: str = "") -> Json:
        """Returns {} for what the issuer rejects."""
        request = load("urllib.request")
        data = urllib.parse.urlencode({**self.client, **form}).encode() if form else None
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        try:
            opener = request.build_opener(request.ProxyHandler({}))
            with opener.open(request.Request(url, data, headers), timeout=30) as response:
                return dict(json.loads(response.read() or "{}"))
        except OSError as error:
            if isinstance(error, urllib.error.HTTPError) and error.code < 500:
                return {}
            raise self.auth.ProviderError(str(error)) from error

    def start_login(self, *, redirect_uri: str) -> Any:
        state, verifier = secrets.token_urlsafe(16), secrets.token_urlsafe(48)
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=")
        query = urllib.parse.urlencode({
            "response_type": "code", "scope": "openid email", "client_id": self.client["client_id"],
            "redirect_uri": redirect_uri, "state": state,
            "code_challenge": challenge, "code_challenge_method": "S256",
        })
        return self.auth.LoginStart(
            f"{self.endpoints['authorization_endpoint']}?{query}",
            {"hermes_session_pkce": f"state={state};verifier={verifier}"},
        )

    def complete_login(self, *, code: str, state: str, code_verifier: str, redirect_uri: str) -> Any:
        return self.exchange(
            self.auth.InvalidCodeError,
            grant_type="authorization_code", code=code, code_verifier=code_verifier, redirect_uri=redirect_uri,
        )

    def refresh_session(self, *, refresh_token: str) -> Any:
        return self.exchange(self.auth.RefreshExpiredError, grant_type="refresh_token", refresh_token=refresh_token)

    def exchange(self, rejection: type[Exception], **form: str) -> Any:
        tokens = self.fetch(self.endpoints["token_endpoint"], form)
        if not tokens:
            raise rejection("the issuer rejected the grant")
        return self.session(tokens["access_token"], tokens.get("refresh_token", ""))

    def verify_session(self, *, access_token: str) -> Any:
        return self.session(access_token, "")

    def session(self, access_token: str, refresh_token: str) -> Any:
        user = self.fetch(self.endpoints["userinfo_endpoint"], token=access_token)
        if not user:
            return None
        return self.auth.Session(
            user_id=user["sub"], email=user["email"], display_name=user["email"], org_id="",
            provider=PROVIDER, expires_at=int(time.time()) + 3600,
            access_token=access_token, refresh_token=refresh_token,
        )

    def revoke_session(self, *, refresh_token: str) -> None:
        self.fetch(self.endpoints["revocation_endpoint"], {"token": refresh_token})


def register_provider(provider: Json) -> None:
    base = find("hermes_cli.dashboard_auth", "DashboardAuthProvider")
    provider_class = type("Provider", (Issuer, base), {"name": PROVIDER, "display_name": "Conformance"})
    find("hermes_cli.dashboard_auth", "register_provider")(provider_class(provider))


def load_providers(provider: Json | None) -> str:
    """Loads Hermes' own providers as its dashboard command does, and returns the name of the one for the issuer."""
    own = checkout() / AUTH_PLUGINS / "self_hosted" / "__init__.py"
    if own.is_file():
        # The provider imports these at the first login, where their lack would pass for a fault of Hermes.
        for package in ("jwt", "cryptography"):
            if not importlib.util.find_spec(package):
                load(package)
        if provider:
            settings = {"ISSUER": provider["issuer"], "CLIENT_ID": provider["public_client_id"]}
            if "OIDC_CLIENT_SECRET" in own.read_text(encoding="utf-8"):
                settings.update(CLIENT_ID=provider["client_id"], CLIENT_SECRET=provider["client_secret"])
            os.environ.update({f"HERMES_DASHBOARD_OIDC_{name}": value for name, value in settings.items()})
    elif provider:
        register_provider(provider)
    if (checkout() / AUTH_PLUGINS).is_dir():
        find("hermes_cli.plugins", "discover_plugins")()
    return "self-hosted" if own.is_file() else PROVIDER
