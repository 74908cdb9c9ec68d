# make build     both commands, in bin/
# make test      everything that needs Go alone
# make e2e       the tests and the specs on real Docker; ADAPTER='…' or HERMES=DIR judges that instead
# make e2e-engines  the suite and the fidelity corpus on newer Docker and Podman, as root; see docs/engines.md
# make lint      golangci-lint, actionlint, flake8 and mypy
# make dist      release archives and checksums, in dist/
# make mutants   proves that every check can fail
# make variants  proves that sound implementations do not
# make fuzz      each fuzz target for 30 s; FUZZ=5m lengthens that
# make soak      ten minutes of abuse on a private daemon; SOAK=2m shortens it
# make bench     the speed of the reference; HERMES=DIR or ADAPTER='…' adds a column

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
COMMANDS := ./conformance/cmd/hermes-conformance ./impl/cmd/hermes-sandbox
BUILD := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# The adapter is checked as modules, and as the one script that they are joined into.
ADAPTER_SOURCES := conformance/internal/hermes/adapter conformance/internal/hermes/forkserver.py bin/hermes_adapter.py
DIST := dist
SOAK ?= 10m
FUZZ ?= 30s

# What to judge or measure in place of, or beside, the reference.
TARGET := $(if $(HERMES),--hermes '$(HERMES)' $(if $(PYTHON),--python '$(PYTHON)'),$(if $(ADAPTER),-- $(ADAPTER)))

.PHONY: build test e2e e2e-engines lint dist mutants variants fuzz soak bench clean

build:
	$(BUILD) -o bin/ $(COMMANDS)

test:
	go test -timeout 20m $(TESTFLAGS) ./...

e2e: build
	@go run ./e2e/internal/runall bin/hermes-conformance $(TARGET)

e2e-engines: build
	@go run ./e2e/engines $(if $(ENGINES),-engines '$(ENGINES)') $(if $(STEPS),-steps '$(STEPS)') \
		$(if $(ENGINES_DIR),-dir '$(ENGINES_DIR)') $(if $(MIRROR),-mirror '$(MIRROR)') $(if $(REPORTS),-reports '$(REPORTS)') \
		bin/hermes-conformance $(foreach glob,$(CHECKS),--only '$(glob)') $(RUNFLAGS) $(TARGET)

lint:
	go vet -tags e2e ./...
	golangci-lint run --build-tags e2e ./...
	actionlint
	mkdir -p bin && go run ./conformance/cmd/hermes-conformance print-adapter >bin/hermes_adapter.py
	flake8 --max-line-length 120 $(ADAPTER_SOURCES) docs/examples
	mypy --strict $(ADAPTER_SOURCES)
	mypy --strict docs/examples

dist:
	rm -rf $(DIST)
	set -e; for platform in $(PLATFORMS); do \
		name=hermes-conformance_$(VERSION)_$${platform%/*}_$${platform#*/}; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(BUILD) -o $(DIST)/$$name/ $(COMMANDS); \
		cp -R README.md LICENSE docs $(DIST)/$$name/; \
		tar -C $(DIST) -czf $(DIST)/$$name.tar.gz $$name; \
		rm -r $(DIST)/$$name; \
	done
	cd $(DIST) && $$(command -v sha256sum || echo shasum -a 256) *.tar.gz >SHA256SUMS

mutants variants:
	go run ./conformance/internal/mutants/cmd/prove $@

fuzz:
	set -e; for file in $$(find . -name fuzz_test.go); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' $$file); do \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZ) $${file%/*}; \
		done; \
	done

soak:
	go run ./e2e/soak -duration $(SOAK)

bench: build
	go run ./e2e/bench --sandbox bin/hermes-sandbox --conformance bin/hermes-conformance $(TARGET)

clean:
	rm -rf bin dist
