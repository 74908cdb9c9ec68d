// The dashboard's page. Whatever comes from the API is set as text, never as markup.

const pollMilliseconds = 5000;
const token = window.__HERMES_SESSION_TOKEN__;
const byId = (id) => document.getElementById(id);

// A reload can only help a token that once worked. The token of a page that has
// just loaded is as fresh as any, so refusing it cannot start a loop.
let tokenWorked = false;
let refreshing = false;

async function get(path) {
  const headers = token ? { "X-Hermes-Session-Token": token } : {};
  const response = await fetch(document.body.dataset.prefix + path, { headers, signal: AbortSignal.timeout(30000) });
  return { status: response.status, body: await response.json() };
}

function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
  byId(id).hidden = !text;
}

// The token gate answers this probe with 401 by design: it says nothing of the token.
async function showIdentity() {
  const { status, body } = await get("/api/auth/me");
  if (status === 200) say("user", body.email || body.display_name || body.user_id);
}

async function showStatus() {
  const { status, body } = await get("/api/status");
  if (status !== 200) throw new Error(`status ${status}`);
  showDaemon(body.daemon_reachable ? "reachable" : "unreachable");
  say("running", body.daemon_reachable ? String(body.active_sessions) : "unknown");
  say("access", body.auth_required ? "login" : "token");
  say("version", body.version || "unknown");
}

function showDaemon(state) {
  say("daemon", state);
  byId("daemon").dataset.state = state;
}

async function showSandboxes() {
  const { status, body } = await get("/api/sessions?limit=1000");
  if (status === 401) return onRefusal(body);
  tokenWorked = true;
  if (status !== 200) return showProblem(body.detail);

  const rows = document.createElement("tbody");
  rows.append(...body.sessions.map(row));
  // Replacing rows that have not changed would drop the reader's selection.
  const shown = byId("sandboxes").tBodies[0];
  if (!shown.isEqualNode(rows)) shown.replaceWith(rows);
  byId("sandboxes").hidden = body.total === 0;
  byId("empty").hidden = body.total > 0;
  say("more", body.total > body.sessions.length ? `Showing ${body.sessions.length} of ${body.total}.` : "");
  say("problem", "");
}

function row(sandbox) {
  const tr = document.createElement("tr");
  const created = new Date(sandbox.created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const cells = { Task: sandbox.id, State: sandbox.state, Profile: sandbox.profile, Container: sandbox.container.slice(0, 12), Created: created };
  for (const [label, text] of Object.entries(cells)) {
    const td = tr.insertCell();
    td.className = label.toLowerCase();
    td.dataset.label = label;
    td.textContent = text;
  }
  tr.querySelector(".state").dataset.state = sandbox.state;
  return tr;
}

function onRefusal(body) {
  if (body.login_url) {
    location.assign(body.login_url);
  } else if (tokenWorked) {
    tokenWorked = false;
    location.reload();
  } else {
    showProblem("The dashboard refuses this page's token. Reload the page; if that does not help, a proxy may be dropping the token's header.");
  }
}

function showProblem(text) {
  for (const id of ["sandboxes", "empty", "more"]) byId(id).hidden = true;
  say("problem", text);
}

async function refresh() {
  if (refreshing || document.hidden) return;
  refreshing = true;
  const results = await Promise.allSettled([showStatus(), showSandboxes()]);
  if (results.some((result) => result.status === "rejected")) {
    showDaemon("unknown");
    say("running", "unknown");
    showProblem("The dashboard does not answer. This page keeps trying.");
  }
  refreshing = false;
}

byId("refresh").addEventListener("click", refresh);
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, pollMilliseconds);
await Promise.allSettled([showIdentity(), refresh()]);
