"""The hermes-conformance adapter for a Python checkout of Hermes Agent.

Usage: hermes-conformance run -- python3 hermes_adapter.py ./CHECKOUT

It calls what Hermes' own callers call and patches none of the logic under
test. To suit other revisions and forks it calls by keyword and looks for
features, not versions. Where one of its hooks has no effect it answers "fatal",
because neither a pass nor a failure would be true. It is printed and run as
one file, so that a fork can copy and edit it.
"""
