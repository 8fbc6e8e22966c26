# The short way in. Plain CMake works too: see docs/building.md.
JOBS ?= $(shell nproc)

.PHONY: demo planner build test test-sanitized test-integrations packages lint format bench golden refit clean

demo: planner
	build/bin/meshplan plan examples/llama-8b.yaml

# There are few sources and they are long, so one more job keeps the cores busy to the end.
planner:
	@tools/install planner
	cmake --preset planner
	cmake --build --preset planner -j $$(($(JOBS) + 1))

build:
	@tools/install planner gui tests
	cmake --preset all
	cmake --build --preset all -j $(JOBS)

test: build
	ctest --preset all -j $(JOBS)

# The C++ tests of the core under ASan and UBSan, with Clang, which builds them faster.
test-sanitized:
	@tools/install planner tests fuzz
	cmake --preset asan
	cmake --build --preset asan -j $(JOBS)
	HF_HUB_OFFLINE=1 RC_PARAMS="seed=20261225 max_success=100" build-asan/bin/meshplan-tests --gtest_brief=1

packages: build
	@tools/install packages
	cpack --config build/CPackConfig.cmake

# Trains from exported files under the real tools, which it installs: several GB more.
test-integrations: build
	@tools/install integrations packages
	.deps/tests/bin/python -B -m pytest -q -rs -p no:cacheprovider tests/integrations

lint: build
	@tools/install lint
	tools/lint

format:
	@tools/install lint
	tools/lint --fix

bench: build
	@tools/install bench
	.deps/bench/bin/python bench/speed.py
	build/bin/meshplan-gui-bench
	.deps/tests/bin/python bench/worker.py
	.deps/tests/bin/python bench/dry_run.py
	.deps/tests/bin/python bench/calibration.py

# Records tests/golden and docs/keys.md again, after a change of behaviour that is meant.
golden: planner
	python3 -B tests/golden/recording.py
	python3 tools/key_reference.py build/bin/meshplan > docs/keys.md

# Fits every constant to the reference data, and writes the profiles.
refit: build
	build/bin/meshplan-refit "$${MESHPLAN_REFERENCE:?names the folder of the reference data}" .
	$(MAKE) build
	build/bin/meshplan-refit "$$MESHPLAN_REFERENCE" . --accelerators
	python3 tools/refit/sample_runs.py "$$MESHPLAN_REFERENCE" .

clean:
	rm -rf build build-asan build-tsan build-fuzz
